import pytest

from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver, TooLarge
from linkdiver.model import limits
from linkdiver.model.document import Need, Role

PAGE = "https://a.test/d/page"
SCRIPT = "<script src=app.js></script>"


def read(markup, url=PAGE, charset=None):
    return read_page(markup, url, charset, Resolver())


@pytest.mark.parametrize(
    ("markup", "tag", "attribute", "type"),
    [
        ("<A HREF=x>", "a", "href", None),
        ('<a rel="NoFollow  noopener" href=x>', "a/nofollow noopener", "href", None),
        ("<map><area href=x></map>", "area", "href", None),
        ("<img src=x>", "img", "src", "image"),
        ('<img srcset="x 2x">', "img", "srcset", "image"),
        ("<picture><source srcset=x></picture>", "source", "srcset", "image"),
        ("<audio><source src=x></audio>", "source", "src", "audio"),
        ("<video src=x></video>", "video", "src", "video"),
        ("<video poster=x></video>", "video", "poster", "image"),
        ("<video><track src=x></video>", "track", "src", "other"),
        ("<script src=x></script>", "script", "src", "script"),
        ("<link rel=StyleSheet href=x>", "link/stylesheet", "href", "stylesheet"),
        ('<link rel="shortcut icon" href=x>', "link/shortcut icon", "href", "image"),
        ("<link rel=preload as=font href=x>", "link/preload", "href", "font"),
        ("<link rel=canonical href=x>", "link/canonical", "href", None),
        ("<iframe src=x></iframe>", "iframe", "src", "frame"),
        ("<frameset><frame src=x></frameset>", "frame", "src", "frame"),
        ("<object data=x></object>", "object", "data", None),
        ("<embed src=x>", "embed", "src", None),
        ("<form action=x></form>", "form", "action", "form"),
        ("<form><button formaction=x></button></form>", "button", "formaction", "form"),
        ("<input type=IMAGE src=x>", "input", "src", "image"),
        ("<meta property=og:image content=x>", "meta", "content", "image"),
        ("""<meta http-equiv=Refresh content="5; URL='x'">""", "meta", "content", "page"),
        ("<svg><image xlink:href=x /></svg>", "image", "xlink:href", "image"),
        ("<svg><a xlink:href=x></a></svg>", "a", "xlink:href", None),
        ("<svg><filter><feImage href=x /></filter></svg>", "feImage", "href", "image"),
        ("<table background=x></table>", "table", "background", "image"),
        ("""<p style="background: URL('x')">""", "p", "style", "image"),
        ("<style>@font-face { src: url(x) }</style>", "css", "url", "font"),
        ("""<div onclick="window.location.href = 'x'">""", "div", "onclick", None),
        ('<iframe srcdoc="<img src=x>" src=unused></iframe>', "img", "src", "image"),
        ("<div><template shadowrootmode=open><a href=x></template></div>", "a", "href", None),
        ("</body></html>\0" + "<div>" * 5000 + "<a href=x>", "a", "href", None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_url_is_found_and_tagged(markup, tag, attribute, type):
    [(_, url, element, _, _)] = read(markup).links.rows()
    assert (url, element.tag, element.attribute, element.type) == ("https://a.test/d/x", tag, attribute, type)


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- <a href=x> -->",
        "<script>'<a href=x>'</script>",
        "<textarea><a href=x></textarea>",
        "<template><a href={{url}}></template>",
        "<p>https://a.test/x</p>",
        "<svg><use href=#icon /></svg>",
        "<picture><source src=x></picture>",
        "<input src=x>",
        "<div href=x src=x background=x>",
        "<meta http-equiv=refresh content=300>",
        "<meta name=description content=x>",
    ],
)
def test_what_a_browser_would_not_request_is_no_link(markup):
    assert list(read(markup).links) == []


@pytest.mark.parametrize(
    ("markup", "role"),
    [
        ("<form method=POST action=x>", Role.NOT_A_GET),
        ("<form method=post><button formaction=x>", Role.NOT_A_GET),
        ("<form method=post><button formmethod=get formaction=x>", Role.PLAIN),
        ("<link rel=preconnect href=x>", Role.NOT_A_GET),
        ("<link rel=pingback href=x>", Role.NOT_A_GET),
        ("<a ping=x>", Role.NOT_A_GET),
        ("<link rev=made href=x>", Role.GUESS),
        ("<link rel=canonical href=x>", Role.GUESS),
        ("<link rel=prefetch href=x>", Role.PLAIN),
        ('<a href="  ">', Role.EMPTY),
        ("<img src=''>", Role.EMPTY),
        ("<img data-src=x>", Role.GUESS),
        ('<img data-srcset="x 1x">', Role.GUESS),
        ("<script type=text/template src=x></script>", Role.GUESS),
        ("<script src=http://b.test/x></script>", Role.MIXED),
        ("<img src=http://b.test/x>", Role.PLAIN),
    ],
)
def test_an_element_says_how_far_its_link_is_followed(markup, role):
    document = read(markup)
    assert [element.role for _, _, element, _, _ in document.links.rows()] == [role]
    assert bool(document.outlinks) == (role not in (Role.NOT_A_GET, Role.EMPTY))


def test_links_come_in_document_order_with_their_line_and_text():
    page = """<a href=1> Read\n <b>more</b></a>
        <p onclick="location='2'">Go</p><a href=3><img src=4 alt=Logo></a>
        <style>
          p { background: url(5) }</style>"""
    found = [(link.href, link.line, link.text) for link in read(page).links]
    assert found == [("1", 1, "Read more"), ("2", 3, "Go"), ("3", 3, "Logo"), ("4", 3, "Logo"), ("5", 5, "")]


def test_only_markup_that_hides_an_element_makes_it_invisible():
    page = """<head><link rel=next href=no></head><p hidden><a href=no></a></p><a href=no style="DISPLAY: none"></a>
        <noscript><img src=no></noscript><a href=yes style="visibility:hidden"></a><a href=yes></a>"""
    assert [link.visible for link in read(page).links] == [False] * 4 + [True] * 2


def test_the_first_base_counts_wherever_it_stands():
    [link] = read("<a href=x></a><template><base href=/no/></template><base><base href=/v2/><base href=/v3/>").links
    assert link.url == "https://a.test/v2/x"


@pytest.mark.parametrize(
    ("body", "charset", "url"),
    [
        ("<a href=é?é#é>".encode("cp1252"), "windows-1252", "%C3%A9?%E9#%C3%A9"),
        ("<meta charset=shift_jis><a href=表?表>".encode("shift_jis"), None, "%E8%A1%A8?%95%5C"),
        ("<a href=?&#x65E5;>".encode("cp1252"), "latin1", "page?%26%2326085%3B"),
        ("\ufeff<a href=é?é>".encode("utf-16-le"), "windows-1252", "%C3%A9?%C3%A9"),
        ("<a href=é>".encode(), "no-such-charset", "%C3%A9"),
        ("<meta charset=latin1><a href=?é>".encode("cp1252"), "utf-32", "page?%E9"),
        ("<a href=é?é>", "windows-1252", "%C3%A9?%E9"),
        ("<a href=é?é>", "UTF-16LE", "%C3%A9?%C3%A9"),
    ],
)
def test_the_page_encoding_spells_the_query_alone(body, charset, url):
    assert [link.url for link in read(body, charset=charset).links] == ["https://a.test/d/" + url]


def test_anchors_are_ids_and_names_of_a_elements():
    page = "<p id=one><a name=two></a><input name=no><!-- <p id=no> --><template><p id=no></template>"
    assert read(page).anchors == ["one", "two"]


def test_a_target_is_led_to_once_with_all_that_its_links_need():
    outlinks = read("<a href=p>1</a><a href=p#s>2</a><img src=i#s><link rel=stylesheet href=s>").outlinks
    assert outlinks == {
        "https://a.test/d/p": Need.PAGE | Need.ANCHORS,
        "https://a.test/d/i": Need.LOADED,
        "https://a.test/d/s": Need.STYLESHEET | Need.LOADED,
    }


@pytest.mark.parametrize(
    ("content", "refresh"),
    [("0; url=new", "https://a.test/d/new"), ("0.5,new", "https://a.test/d/new"), ("05; url=new", None), ("0", None)],
)
def test_only_an_instant_refresh_makes_a_stub(content, refresh):
    assert read(f'<meta http-equiv=refresh content="{content}">').refresh == refresh


@pytest.mark.parametrize(
    ("markup", "is_shell"),
    [
        ("<div id=app></div><script src=app.js></script><noscript><a href=/help>Turn on scripts</a></noscript>", True),
        (f"<a href=#main>Skip</a><script>{'go() ' * 99}</script>", True),
        ("<a href=/about>About</a><script src=app.js></script>", False),
        (f"<p>{'word ' * 50}<script src=app.js></script>", False),
        ("<script type=application/ld+json>{}</script>", False),
        ("<a href=MAILTO:a@a.test>Mail</a><a href=tel:1>Call</a><a href=javascript:go()>Go</a>" + SCRIPT, True),
        ("<a href=/>Home</a><div id=root>Loading, please wait</div>" + SCRIPT, True),
        ("<iframe src=/blank hidden></iframe><app-root></app-root><footer>" + "word " * 200 + SCRIPT, True),
        ("<a href=/>Home</a><div id=root></div>" + "今日は天気です。" * 20 + SCRIPT, False),
        (
            "<a href=/>Home</a><template data-dgst=BAILOUT_TO_CLIENT_SIDE_RENDERING></template>" + "w " * 9 + SCRIPT,
            False,
        ),
        ("<noscript>Turn on <a href=/help>scripts</a></noscript><div id=__next></div>" + SCRIPT, True),
        ("<a href=/>Home</a><template data-dgst=BAILOUT_TO_CLIENT_SIDE_RENDERING></template>" + SCRIPT, True),
        ("<a href=/>Home</a><div id=root></div>", False),
        ("<a href=/>Home</a><div id=root></div>" + "word " * 30 + SCRIPT, False),
        ("<div id=root><a href=/>Home</a></div>" + SCRIPT, False),
        ("<a href=/>Home</a><div id=app>" + "word " * 20 + "</div>" + SCRIPT, False),
        ("<a href=/>Home</a><div id=app><input></div>" + SCRIPT, False),
        ("<a href=/>Home</a><h2 id=app>App</h2><div id=menu></div><template></template>" + SCRIPT, False),
    ],
)
def test_a_shell_has_scripts_and_little_else(markup, is_shell):
    assert read(markup).is_shell is is_shell


@pytest.mark.parametrize(
    ("markup", "is_login"),
    [
        ("<input name=user><input type=PASSWORD>", True),
        ("<title>Sign in</title><input type=password>" + "word " * 100, True),
        ("<title>Rye</title><input type=password>" + "word " * 100, False),
        ("<input type=password name=old><input type=password name=new>", False),
        ("<input type=password>" + "今日は天気です。" * 40, False),
        ("<title>Sign in</title>", False),
    ],
)
def test_a_login_page_asks_for_one_password_and_is_there_for_little_else(markup, is_login):
    assert read(markup).is_login is is_login


def test_passwords_and_data_payloads_are_not_kept():
    document = read(f"<a href=//ann:salt@b.test/#s></a><a href='http://ann:salt@[x'></a><img src=data:,{'x' * 9999}>")
    assert "salt" not in str(list(document.links))
    assert max(len(link.url + link.href) for link in document.links) < 300
    assert document.logins == {"https://b.test/": "Basic YW5uOnNhbHQ="}


def test_too_many_links_are_refused():
    with pytest.raises(TooLarge):
        read("<a href=x></a>" * (limits.LINKS_PER_PAGE + 1))
