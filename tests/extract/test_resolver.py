import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkdiver.extract.resolver import Resolver
from linkdiver.model import urls
from linkdiver.model.document import Document, Element, Kind, Role

PIECES = [
    "a",
    "b/",
    "../",
    "../",
    "./",
    "/",
    "//",
    "?",
    "#",
    "q=1",
    " ",
    "\t",
    "é",
    "%2e",
    "\\",
    "http:",
    "https:",
    "`",
    "<",
]
hrefs = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
pages = st.builds(
    "{}{}{}".format,
    st.sampled_from(["http://s.test/", "http://s.test/", "https://s.test/", "http://t.test/"]),
    st.sampled_from(["", "d/", "d/", "d/e/", "d/f/", "g/e/", "d//"]),
    st.sampled_from(["", "a", "ab", "a?x/y", "b/", "?q"]),
)


@settings(max_examples=400)
@given(st.lists(pages, min_size=2, max_size=6), st.lists(hrefs, min_size=1, max_size=8))
def test_remembering_addresses_never_changes_what_they_mean(bases, written):
    resolver = Resolver()
    for base in bases:
        document = Document(Kind.PAGE)
        resolver.fill(document, [(href, Element("a", "href"), 1, "") for href in written], base, base, "UTF-8")
        resolved = [link.url for link in document.links]
        assert resolved == [urls.join(base, href) or href for href in written]
        assert set(document.outlinks) == {url.partition("#")[0] for url in resolved}


@pytest.mark.parametrize("href", ["/menu/", "../menu/", "../../../menu/", "https://t.test/", "//t.test/"])
def test_pages_in_folders_of_their_own_share_the_links_that_leave_them(href):
    resolver, document, resolved = Resolver(), Document(Kind.PAGE), []
    for name in "abc":
        page = f"https://s.test/docs/{name}/"
        resolver.fill(document, [(href, Element("a", "href"), 1, "Menu")], page, page, "UTF-8")
        resolved += document.links.ref_urls
    assert resolved[0] == urls.join(page, href)
    assert resolved[0] is resolved[1] is resolved[2]


def test_only_plain_hyperlinks_to_the_own_site_share_a_ref_among_their_fragments():
    plain, acting, page = Element("a", "href"), Element("a", "href", role=Role.ACTION), "https://s.test/"
    written = [("a#b", plain), ("a#c", plain), ("a#d e", plain), ("a#f", acting), ("//t.test/#g", plain)]
    Resolver().fill(document := Document(Kind.PAGE), [(*each, 1, "") for each in written], page, page, "UTF-8")
    assert document.links.ref_urls == [f"{page}a#", f"{page}a#d%20e", f"{page}a#f", "https://t.test/#g"]
    assert [link.url for link in document.links] == [urls.join(page, href) for href, _ in written]
