"""Addresses in a query, in each of their spellings, and the hints for those who paste or guess."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.model import urls
from linkdiver.model.readable import readable
from linkdiver.query import Results, parse
from linkdiver.query.addresses import address_filter
from linkdiver.query.fields import LINK_ROWS
from linkdiver.query.hints import hints_for, read_pasted
from tests.command import linkdiver
from tests.query.stored import BROKEN, SITE, link, store

CAFE, BOOKS = "/caf%C3%A9.html", "https://xn--bcher-kva.test/old"
OWN = (
    "/ /old /old#top /old#caf%C3%A9 /old-but-fine /item.php?id=7 /item.php?id=70 /c++/intro /c%2B%2B/intro /a/b /a%2Fb"
)
URLS = [*OWN.split(), CAFE, "/caf%c3%a9.html", "/my%20file.pdf", "/s?q=a+b", "/s?q=a%2Bb", "/v1", "/contact", BOOKS]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    odd = link("verdict:broken"), link("javascript:"), link('http://[a "b"', **BROKEN)
    return store(tmp_path_factory.mktemp("out"), [*map(link, URLS), *odd, link("/", page=SITE + CAFE[1:])])


def found(run, text):
    return [record.url.removeprefix(SITE[:-1]) for record in Results(run, parse(text))]


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("/old", ["/old", "/old#top", "/old#caf%C3%A9"]),
        (" /old#café\n", ["/old#caf%C3%A9"]),
        ("HTTPS://ann:salt@Bakery.test:443/old#top", ["/old#top"]),
        ("//bakery.test/item.php?id=7", ["/item.php?id=7"]),
        ("bakery.test/item.php?id=7", ["/item.php?id=7"]),
        ("/c++/intro", ["/c++/intro", "/c%2B%2B/intro"]),
        ("/a%2fb", ["/a%2Fb"]),
        ("/café.html", [CAFE, "/caf%c3%a9.html"]),
        (CAFE, [CAFE, "/caf%c3%a9.html"]),
        ("/my file.pdf", ["/my%20file.pdf"]),
        ("/s?q=a b", ["/s?q=a+b"]),
        ("/s?q=a%2Bb", ["/s?q=a%2Bb"]),
        ("https://bücher.test/old", [BOOKS]),
        ('http://[a "b"', ['http://[a "b"']),
    ],
)
def test_a_pasted_address_finds_exactly_the_links_to_it(run, pasted, expected):
    text, _ = read_pasted(pasted, run, LINK_ROWS)
    assert (found(run, text), parse(text).grouping.field.key) == (expected, "page")
    assert "salt" not in text


@pytest.mark.parametrize(
    "text",
    ["", "old", "/ol", r"/v\d", r"/\w", "/.", "/old$", "/old { page }", "/old#.*", "verdict:broken", "javascript:"],
)
def test_whatever_is_not_a_known_address_stays_a_query(run, text):
    assert read_pasted(text, run, LINK_ROWS)[0] == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("café.h", [CAFE, "/caf%c3%a9.html"]),
        ("%C3%A9.h", [CAFE]),
        ("host:^bücher", [BOOKS]),
        ("page:café", ["/"]),
        ("{ regexp:é$ }", ["/old#caf%C3%A9"]),
        ("/old not:café not:url:/old#top not:url:/old-but-fine", ["/old", BOOKS]),
    ],
)
def test_a_regexp_finds_either_spelling(run, text, expected):
    assert found(run, text) == expected


@pytest.mark.parametrize(
    ("text", "offers"),
    [
        ("Broken { page }", ["verdict:broken { page }"]),
        ("404 images", ["status_code:404 images", "404 type:image"]),
        ("/item.php?id=7 tag:a", ["url:/item.php?id=7 tag:a"]),
        ("item.php?id=7", ["url:/item.php?id=7"]),
        ("c++/intro", ["url:/c++/intro"]),
        ("regexp:broken { page }", []),
        ("/old tag:a", []),
        ("contact", []),
    ],
)
def test_a_bare_word_draws_the_filter_that_it_may_mean(run, text, offers):
    assert [hint.query for hint in hints_for(Results(run, parse(text)))] == offers


def test_the_command_gives_that_hint_when_nothing_matches(run):
    result = linkdiver("query", run.path, "/item.php?id=7")
    assert (result.stdout, result.stderr.endswith("You may mean: url:/item.php?id=7\n")) == ("0 URLs\n", True)


@given(st.text('a/?#&=+%2Fé "\\{}[|.\xa0', max_size=12))
def test_the_filter_for_a_url_keeps_it_however_it_is_spelled(rest):
    url = urls.join(SITE, SITE + rest)
    for spelling in url, readable(url):
        query = parse(address_filter(spelling))
        assert (query.keeps_address(url, True), query.keeps_address(url.replace("test/", "test/x", 1), True)) == (
            True,
            False,
        )
