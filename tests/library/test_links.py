import pytest

from linkdiver import create_document, create_link, create_links, get_urls_from_links
from tests.library.sample import BASE, KINDS, MAIL, MAP, SAMPLE, URLS, urls_of


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_a_getter(kind, strict):
    document = create_document(SAMPLE, strict=strict)
    assert get_urls_from_links(getattr(document, f"get_{kind}s")()) == urls_of(kind, strict)


def test_links_are_a_sequence_even_when_made_from_an_iterator():
    first, second = (create_link(url, "a", "href", base_link=BASE) for url in ("a", "/b"))
    links = create_links(iter([first, second]))
    assert links.get_links() == list(links) == [first, second]
    assert (len(links), links[-1], links[:1], first in links) == (2, second, [first], True)
    assert links.get_raw_links() == get_urls_from_links(links) == ["a", "/b"]
    assert links.get_absolute_links() == links.get_absoulute_links() == [f"{BASE}a", "https://bakery.test/b"]
    assert repr(links) == "<Links ['a', '/b']>"


def test_a_document_picks_valid_and_linked_links():
    document = create_document(SAMPLE)
    assert get_urls_from_links(document.get_valid_links()) == [BASE, MAP, MAIL]
    assert get_urls_from_links(document.get_valid_links(strict=False)) == URLS
    assert get_urls_from_links(document.get_linked()) == ["/theme", "fav.png", "fr.html"]


def test_a_document_knows_its_base():
    assert create_document(SAMPLE).get_base_link().get_link() == BASE
    assert create_document(SAMPLE, base_url=MAP).get_base_link().link == MAP
    assert create_document("<a href=x>").get_base_link() is None


def test_a_document_takes_the_options_of_the_functions():
    markup = "<img data-x=out><p><a data-x=in></a><img data-x=./in>"
    options = {"base_url": BASE, "attrs": ["data-x"], "start_tag": "p", "unique": True, "make_absolute": True}
    assert [(link.link, link.tag_name) for link in create_document(markup, **options)] == [(f"{BASE}in", "a")]


@pytest.mark.parametrize("function", [create_links, get_urls_from_links])
@pytest.mark.parametrize("links", [None, "a", ["a"]])
def test_anything_but_links_is_refused(function, links):
    with pytest.raises(TypeError, match=r"links must be .*Link"):
        function(links)
