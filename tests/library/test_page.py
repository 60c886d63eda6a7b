import pytest

from linkdiver import BaseUrlNotExists, InputError, PageLink, extract_links
from linkdiver.model import limits
from tests.library.sample import BASE, MAIL
from tests.server import links


def test_records_hold_all_that_the_crawler_sees():
    page = f"""<style>p {{ background: url(crumbs.png) }}</style>
        <img srcset="a.png 1x, b.png 2x" alt=Rye>
        <a href="/menu.pdf#page=2"> Our <b>menu</b> </a>
        <p hidden><a href={MAIL}>Write</a>"""
    assert extract_links(page, base_url=BASE) == [
        PageLink("crumbs.png", f"{BASE}crumbs.png", "css", "url", "image", 1, "", True),
        PageLink("a.png", f"{BASE}a.png", "img", "srcset", "image", 2, "Rye", True),
        PageLink("b.png", f"{BASE}b.png", "img", "srcset", "image", 2, "Rye", True),
        PageLink(
            "/menu.pdf#page=2", "https://bakery.test/menu.pdf#page=2", "a", "href", "document", 3, "Our menu", True
        ),
        PageLink(MAIL, MAIL, "a", "href", "contact", 4, "Write", False),
    ]


@pytest.mark.parametrize(
    ("page", "base_url", "url"),
    [
        ("<base href=/docs/><a href=a>", BASE, "https://bakery.test/docs/a"),
        (f"<base href={BASE}><a href=a>", None, f"{BASE}a"),
        ("<a href=#top>", "HTTPS://ann:secret@Bakery.test#x", "https://bakery.test/#top"),
        ("<a href=a>", "file:///site/index.html", "file:///site/a"),
        ("<a href=\udce9>", BASE, f"{BASE}%EF%BF%BD"),
        (b"<meta charset=latin1><a href=?\xe9>", BASE, f"{BASE}?%E9"),
    ],
)
def test_urls_are_resolved_as_in_a_browser(page, base_url, url):
    assert [link.url for link in extract_links(page, base_url)] == [url]


@pytest.mark.parametrize(("page", "base_url"), [("<a href=a>", None), ("<base href=/>", None), ("", "bakery.test")])
def test_a_base_is_needed(page, base_url):
    with pytest.raises(BaseUrlNotExists, match="pass base_url"):
        extract_links(page, base_url=base_url)


@pytest.mark.parametrize(("page", "base_url", "name"), [(None, BASE, "html"), ("", 0, "base_url")])
def test_an_argument_of_the_wrong_type_is_named(page, base_url, name):
    with pytest.raises(TypeError, match=f"^{name} must be str"):
        extract_links(page, base_url)


def test_a_page_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINKS_PER_PAGE", 2)
    with pytest.raises(InputError, match="the page has more than 2 links"):
        extract_links(links("a", "b", "c"), BASE)
