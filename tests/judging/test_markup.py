"""What a link's markup and address tell, whatever a request for it would give."""

import pytest

from linkdiver.detect.big_hosts import oembed_of
from linkdiver.detect.misspelling import fault_of
from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver
from tests.net.certificates import context
from tests.server import Reply, links, redirect

BASE = ("--base-url", "https://bakery.test/")
UPGRADE = "upgrade-insecure-requests"
PREVIEW = """<a href=/>Home</a> <a href=http://localhost:9/menu>Menu</a> <img src=http://127.0.0.1:9/rye.png>
    <script src=//app.localhost:9/app.js></script> <a href=http://localhost:9/>Open <code>localhost:9</code></a>
    <link rel=canonical href=http://localhost:9/home>"""


@pytest.mark.parametrize(
    ("url", "reason", "suggestion"),
    [
        ("htps://mill.test/a#b", "bad-scheme", "https://mill.test/a#b"),
        ("ttps://mill.test/", "bad-scheme", "https://mill.test/"),
        ("htp:/mill.test", "bad-scheme", "http://mill.test/"),
        ("httphttps://mill.test/", "bad-scheme", "https://mill.test/"),
        ("mailito:hi@mill.test", "bad-scheme", "mailto:hi@mill.test"),
        ("mailito:mill", "bad-scheme", None),
        ("phone:+100", "bad-scheme", "tel:+100"),
        ("www.mill.test:8080/a", "bad-scheme", None),
        ("file:///home/a.pdf", "local-file", None),
        ("c:\\Users\\a.pdf", "local-file", None),
        ("mailto:", "bad-mailto", None),
        ("mailto:a@mill.test,mill.test", "bad-mailto", None),
        ("mailto:https://mill.test/@ann", "bad-mailto", None),
        ("mailto:mailto:a@mill.test", "bad-mailto", "mailto:a@mill.test"),
        ("mailto:a@mill.test&subject=Rye", "bad-mailto", "mailto:a@mill.test?subject=Rye"),
        ("tel:%20", "empty-address", None),
    ],
)
def test_an_address_that_nobody_can_follow(url, reason, suggestion):
    assert fault_of(url)[1:] == (reason, suggestion)


def test_real_schemes_and_mail_addresses_are_left_alone():
    schemes = """irc ftp ftps sftp tftp smtp ntp nntp rtsp rtmp mqtt ssh sms sip maps tg itms matrix magnet market data
        about javascript whatsapp ms-teams mattermost x-safari-https git+https shttp hxxp ipfs com.mill.app geo tel"""
    recipients = """?subject=Rye ?to=a@mill.test ?body= a@mill.test;b@mill.test, %20o'neil+x@mill.test?cc=b@mill.test
        a%40mill.test root@localhost j%C3%BC@m%C3%BChle.test %22Doe,%20Ann%22%20%3Ca@mill.test%3E a@mill.test%20(Ann)"""
    urls = [f"{scheme}://mill.test/" for scheme in schemes.split()] + [f"mailto:{to}" for to in recipients.split()]
    assert [url for url in (*urls, "sms:?body=Rye", "tel:12345") if fault_of(url)] == []


@pytest.mark.parametrize(
    "markup",
    [
        "<li class='nav-item nav-item-this'><a href=''>Rye</a>",
        "<a href='' aria-current=page>Rye</a>",
        "<a href='' onclick='return go()'>Go</a>",
        "<a href='' id=rye></a>",
        "<img src='' :src=photo>",
        "<link rel=canonical href=''>",
        "<form action=''>",
        "<img usemap=''>",
    ],
)
def test_an_address_that_is_meant_to_be_empty_is_no_link(markup):
    assert list(read_page(markup, "https://a.test/", None, Resolver()).links) == []


def test_a_built_site_is_judged_by_its_markup(build, check):
    home = """<link rel=EditURI href=rsd><link rel=canonical href=draft><meta property=og:url content=/soon>
        <link rel=icon href=icon><script src=/_vercel/insights/script.js></script><img usemap=#plan><a href=''>Menu</a>
        <div data-proofer-ignore><a href=#gone>x</a><p style='background: url(bg)' id=in></div><a href=#in>In</a>
        <iframe data-linkdiver-ignore srcdoc='<a href=htps://x.test>x</a>'></iframe><p onclick="location='file:///a'">"""
    expected = {
        **dict.fromkeys(("rsd", "draft", "/soon"), "warning not-found"),
        "icon": "broken not-found",
        "/_vercel/insights/script.js": "skipped host-path",
        "#plan": "warning missing-map",
        "": "warning empty-address",
        **dict.fromkeys(("#gone", "bg", "htps://x.test"), "skipped set-aside"),
        "#in": "ok ok",
        "file:///a": "skipped scheme",
        "htps://mill.test/": "broken bad-scheme",
        "C:\\a.pdf": "broken local-file",
        "irc://mill.test/": "skipped scheme",
    }
    other = "<img src=''>" + links("", "htps://mill.test/", "C:\\a.pdf", "irc://mill.test/")
    checked = check(build({"index.html": home, "deep/other.html": other}), *BASE, "--no-external")
    assert checked.findings == expected
    assert checked.link("htps://mill.test/")["suggestion"] == "https://mill.test/"
    assert checked.stdout.count("(empty-address)") == 1


@pytest.mark.parametrize("options", [(), (*BASE, "--no-external")])
def test_a_published_site_cannot_use_localhost(build, check, options):
    assert list(check(build({"index.html": PREVIEW}), *options).findings.values()) == [
        "ok ok",
        "warning localhost-link",
        "broken localhost",
        "broken localhost",
        "skipped private-address",
        "warning localhost-link",
    ]


def test_a_site_on_this_machine_can(build, check, serve):
    folder = build({"index.html": PREVIEW})
    for arguments in [(serve({"/": PREVIEW}).url,), (folder, "--base-url", "http://localhost:8/")]:
        assert set(check(*arguments, "--no-external").findings.values()) == {"ok ok", "skipped external"}


def test_what_is_set_aside_or_the_host_s_is_not_requested(serve, check):
    home = "<nav data-linkdiver-ignore><a href=aside>x</a><a href=both>x</a></nav><a href=./both>x</a>"
    site = serve({"/": home + links("/", "/cdn-cgi/l/email-protection#1078")})
    assert check(site.url).findings == {
        "aside": "skipped set-aside",
        "both": "skipped set-aside",
        "./both": "broken not-found",
        "/": "ok ok",
        "/cdn-cgi/l/email-protection#1078": "skipped host-path",
    }
    assert not [target for target in site.hits if "aside" in target or "cdn-cgi" in target]


@pytest.mark.parametrize(("head", "font"), [("", "broken mixed-content"), (UPGRADE, "ok ok")])
def test_a_stylesheet_loads_under_the_policy_of_its_page(build, check, head, font):
    files = {
        "index.html": links("/", "page.html") + "<link rel=stylesheet href=a.css>",
        "page.html": f"<meta http-equiv=content-security-policy content={head}><link rel=stylesheet href=a.css>",
        "a.css": "@import 'b.css';",
        "b.css": "@font-face { src: url(http://bakery.test/f.woff) } p { background: url(http://bakery.test/i.png) }",
        "f.woff": "wOFF",
    }
    findings = check(build(files), *BASE, "--no-external").findings
    assert (findings["http://bakery.test/f.woff"], findings["http://bakery.test/i.png"]) == (font, "broken not-found")


def test_a_rendered_page_keeps_its_policy_and_its_marks(serve, check, authority):
    drawn = """<a href=/>Home</a><div data-proofer-ignore><a href=aside>x</a><img src=lost></div>
        <iframe src=http://mill.test/map></iframe>"""
    shell = (
        "<div id=app></div><script>fetch('/.netlify/page').then(r => r.text()).then(t => app.innerHTML = t)</script>"
    )
    routes = {"/": Reply(shell, headers={"Content-Security-Policy": UPGRADE}), "/.netlify/page": drawn}
    site = serve(routes, tls=context(authority.issue_cert("127.0.0.1")))
    checked = check(site.url, "--no-external", env=authority.env)
    assert checked.findings == {
        "/": "ok ok",
        "aside": "skipped set-aside",
        "lost": "skipped set-aside",
        "http://mill.test/map": "skipped external",
    }
    assert checked.link("http://mill.test/map")["url"] == "https://mill.test/map"


def test_a_video_is_judged_by_what_its_host_says_of_it(serve, check):
    statuses = {"playing____": 200, "removed____": 404, "no-embeds__": 401, "private____": 403}
    youtube = serve({"*": lambda request: Reply("{}", statuses[request.target[-11:]], "application/json")}, "127.0.0.2")
    expected = {
        "https://www.youtube.com/watch?app=m&v=playing____#t=5": "ok ok",
        "https://youtu.be/removed____?t=5": "broken not-found",
        "https://www.youtube-nocookie.com/embed/removed____": "broken not-found",
        "/short": "broken not-found",
        "https://m.youtube.com/watch?v=no-embeds__": "ok ok",
        "https://www.youtube.com/embed/no-embeds__": "unverified forbidden",
        "https://youtu.be/private____": "unverified forbidden",
    }
    site = serve({"/": links(*expected), "/short": redirect("https://youtube.com/shorts/removed____")})
    # Should a video's own page be requested after all, the proxy keeps that request on this machine.
    proxy = serve({"*": Reply(status=502)})
    remap = rf"^https://www\.youtube\.com/(?=oembed) {youtube.url}"
    checked = check(site.url, "--remap", remap, env={"https_proxy": proxy.url})
    assert (checked.findings, proxy.requests) == (expected, [])
    assert [link["url"] for link in checked.links if link["href"] != "/short"] == [u for u in expected if u != "/short"]


def test_only_a_video_has_an_oembed_address():
    paths = "embed/videoseries?list=PL1", "embed/live_stream?channel=UC1", "@bakery_test", "watch?v=short", "playlist"
    assert not any(oembed_of(f"https://www.youtube.com/{path}") for path in paths)
    assert not oembed_of("https://youtu.be.mill.test/playing____")
