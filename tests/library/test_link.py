import pytest

from linkdiver import BaseUrlNotExists, create_link
from tests.library.sample import BASE, MAIL


def content_types(link):
    kinds = ("image", "audio", "video", "stylesheet", "javascript", "html")
    return " ".join(kind for kind in kinds if getattr(link, f"is_{kind}")())


@pytest.mark.parametrize(
    ("tag", "options", "expected"),
    [
        ("img", {"type": " Video/MP4; codecs=avc1", "rel_attr": "stylesheet"}, "video"),
        ("link", {"type": "text/less", "rel_attr": "stylesheet"}, ""),
        ("link", {"type": "", "rel_attr": "Alternate StyleSheet"}, "stylesheet"),
        ("link", {"rel_attr": "stylesheet/less"}, ""),
        ("a", {"type": "text/html"}, "html"),
        ("a", {"type": "text/css"}, ""),
        ("a", {"type": "text/javascript"}, ""),
        *(("script", {"type": t}, "javascript") for t in ("module", "text/javascript", "application/javascript", None)),
        ("script", {"type": "application/ecmascript"}, "javascript"),
        ("IMG", {}, "image"),
        ("audio", {}, "audio"),
        ("video", {}, "video"),
        ("iframe", {}, "html"),
        ("a", {}, ""),
    ],
)
def test_strict_goes_by_type_then_rel_then_element(tag, options, expected):
    assert content_types(create_link("x.mp3", tag, "src", strict=True, **options)) == expected


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("A.PNG?v=1.css#x.js", "image"),
        ("//cdn.test/a.webp", "image"),
        ("ftp://files.test/a.mp3", "audio"),
        ("a.webm", "video"),
        ("a.css", "stylesheet"),
        ("a.js", "javascript"),
        *((url, "html") for url in ("a", "a.unheard", "a.php", "a.pl", "a.aspx", "a.png/", "?a.png", "https://a.zip")),
        *(
            (url, "")
            for url in ("a.pdf", "a.rst", MAIL, "TEL:1", "mailto:a@a.png", "app://open/a", "http://[oops/a.png")
        ),
    ],
)
def test_otherwise_the_extension_of_the_path_decides(url, expected):
    assert content_types(create_link(url, "a", "href")) == expected


def test_the_element_outranks_the_extension():
    assert content_types(create_link("a.mp3", "video", "src")) == "video"


def test_a_link_knows_its_url_as_written_and_resolved():
    link = create_link("/theme", "LINK", "href", base_link=BASE)
    assert link.link == link.get_link() == str(link) == "/theme"
    assert link.absolute_link == link.get_absolute_link() == "https://bakery.test/theme"
    assert (link.is_valid(), link.is_valid(strict=False), link.is_linked()) == (False, True, True)
    resolved = create_link("/theme", "a", "href", base_link=BASE, make_absolute=True)
    assert (resolved.link, resolved.is_valid(), resolved.is_linked()) == ("https://bakery.test/theme", True, False)
    assert not create_link("#top", "a", "href").is_valid(strict=False)


def test_resolving_a_link_needs_a_base():
    with pytest.raises(BaseUrlNotExists):
        create_link("a", "a", "href", make_absolute=True)
    with pytest.raises(BaseUrlNotExists):
        create_link("a", "a", "href").get_absolute_link()


@pytest.mark.parametrize("name", ["url", "tag_name", "tag_attr", "base_link", "type", "rel_attr"])
def test_an_argument_of_the_wrong_type_is_named(name):
    with pytest.raises(TypeError, match=f"^{name} must be str"):
        create_link(**{"url": "a", "tag_name": "a", "tag_attr": "href", name: 7})
