from hypothesis import given, settings
from hypothesis import strategies as st

from linkdiver import urls
from linkdiver.document import Document, Element, Kind
from linkdiver.extract.resolver import Resolver

PIECES = ["a", "b/", "../", "./", "/", "//", "?", "#", "q=1", " ", "\t", "é", "%2e", "\\", "http:", "https:", "`", "<"]
hrefs = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
pages = st.sampled_from(["http://s.test/d/" + end for end in ("", "a", "ab", "a?x/y", "b/", "?q")])


@settings(max_examples=400)
@given(st.lists(pages, min_size=2, max_size=4), st.lists(hrefs, min_size=1, max_size=8))
def test_remembering_addresses_never_changes_what_they_mean(bases, written):
    resolver = Resolver()
    for base in bases:
        document = Document(Kind.PAGE)
        resolver.fill(document, [(href, Element("a", "href"), 1, "") for href in written], base, base, "UTF-8")
        resolved = [link.url for link in document.links]
        assert resolved == [urls.join(base, href) or href for href in written]
        assert set(document.leads) == {url.partition("#")[0] for url in resolved}
