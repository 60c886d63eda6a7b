import signal

import pytest

from linkdiver.query import Results, parse
from tests.query.stored import BROKEN, SITE, UNCHECKED, link, store

SHOP = {"page": SITE + "shop", "depth": 1, "owner": "Équipe"}
ORPHAN = {"page": SITE + "old", "depth": None}
PRODUCT = "https://www.ecommerce.com/product-id-"
# Each link is known by its line.
LINKS = [
    link("https://www.google.com/maps", line=1, text="Read MORE"),
    link("https://www.google.com/x.png", line=2, tag="img", type="image", visible=False, content_type="image/png"),
    link("https://www.google.com/gone", line=3, visible=False, state="new", **BROKEN),
    link("https://github.com/?to=https://www.google.com", line=4, tag="a/nofollow noopener", text='say "hi"'),
    link("/logo.svg", line=5, tag="link/icon", type="image", content_type="image/svg+xml"),
    link(PRODUCT + "0123456789/arg=ab3De&x", line=6, tag="area", text="Straße", status_code=503, **SHOP),
    link(PRODUCT + "123/arg=ab3De", line=7, **UNCHECKED, **SHOP),
    link(PRODUCT + "0123456789/arg=ab3De&y", line=8, status_code=0, content_type=None, state="ignored", **SHOP),
    link("https://example.com:8443/product/12346", line=9, text="a,b", content_type="none", **SHOP),
    link("mailto:hi@bakery.test", line=10, type="contact", **UNCHECKED, **ORPHAN),
    link("https://www.google.com/maps", line=11, **ORPHAN),
]
REMOVED = link("/removed", line=12, state="fixed", **BROKEN)
ALL = list(range(1, 12))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return store(tmp_path_factory.mktemp("out"), LINKS, gone=[REMOVED])


def lines(run, text, **options):
    return [record.line for record in Results(run, parse(text), **options)]


def without(*excluded):
    return [line for line in ALL if line not in excluded]


def test_a_record_has_every_field_as_stored(run):
    assert list(Results(run, parse("not:state:still"))) == [*LINKS, REMOVED]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ALL),
        ("{ none } ", ALL),
        ("regexp:^https://www[.]google[.]com", [1, 2, 3, 11]),
        ("regexp:^https://www[.]google[.]com visible:false status_ok:true", [2]),
        ("tag:A", [1, 3, 4, 7, 8, 9, 10, 11]),
        ("not:tag:a", [2, 5, 6]),
        ("content_type:image", [2, 5]),
        ("content_type:image/png", [2]),
        ("not:regexp:github[.]com", without(4)),
        ("approx:https://example.com/product/12345", [9, 3, 1, 2, 11, 5, 7, 10, 4, 6, 8]),
        ("not:google", [5, 6, 7, 8, 9, 10]),
        ("not:not:github", [4]),
        ("GitHub", []),
        ("(?<site>github)", [4]),
        ("[0-9]{10}", [6, 8]),
        ("host:google", [1, 2, 3, 11]),
        ("host::8443$", [9]),
        ("not:host:.", [10]),
        ("visible:F", [2, 3]),
        ("internal:1", [5]),
        ("tag:a/NOOPENER", [4]),
        ('tag:"a/nofollow noopener"', [4]),
        ("tag:a/no", []),
        ("not:tag:a,img", [5, 6]),
        ("status_code:404,5xx", [3, 6]),
        ("status_code:0", [8]),
        ("status_ok:false", [3, 6, 8]),
        ("not:status_ok:true not:status_ok:false", [7, 10]),
        ("not:status_code:200", [3, 6, 7, 8, 10]),
        ("not:content_type:/", [7, 8, 9, 10]),
        ("content_type:none", [9]),
        ("page:shop$", [6, 7, 8, 9]),
        ('text:"read more"', [1]),
        (r'text:"\"hi\""', [4]),
        (r'"\d{5}$"', [9]),
        ("text:STRASSE", [6]),
        ("text:a,b", [9]),
        ("text:%", []),
        ("text:');--", []),
        ("depth:1", [6, 7, 8, 9]),
        ("depth:>0", [6, 7, 8, 9]),
        ("depth:<1", [1, 2, 3, 4, 5]),
        ("depth:>=0 depth:<=0", [1, 2, 3, 4, 5]),
        ("not:depth:>=0", [10, 11]),
        ("type:Image,contact", [2, 5, 10]),
        ("verdict:BROKEN", [3]),
        ("reason:not-found,external", [3, 7, 10]),
        ("owner:éQUIPE", [6, 7, 8, 9]),
        ("state:new,ignored", [3, 8]),
        ("state:fixed", [12]),
        ("removed", []),
    ],
)
def test_filters_keep_exactly_these_links(run, text, expected):
    assert lines(run, text) == expected
    assert Results(run, parse(text)).count == len(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "status_code:200 { host }",
            {"www.google.com": [1, 2, 11], "github.com": [4], "bakery.test": [5], "example.com:8443": [9]},
        ),
        (
            "{ tag sort:size-desc }",
            {"a": [1, 3, 7, 8, 9, 10, 11], "img": [2], "a/nofollow noopener": [4], "link/icon": [5], "area": [6]},
        ),
        (f"{{ regexp:{PRODUCT}[0-9]{{10}}/arg=[A-Za-z0-9]{{5}} }}", {PRODUCT + "0123456789/arg=ab3De": [6, 8]}),
        (
            f"{{ regexp:{PRODUCT}([0-9]{{10}})/arg=([A-Za-z0-9]{{5}}) rewrite:productId=$1-arg=$2 }}",
            {"productId=0123456789-arg=ab3De": [6, 8]},
        ),
        ("{host regexp:[0-9]{5}}", {"12346": [9], "01234": [6, 8]}),
        ('{regexp:(x)?(git)[^{] rewrite:"$1$2 $$ $& $3}"}', {"git $ gith $3}": [4]}),
        ("page:shop {status_code}", {"0": [8], "200": [9], "503": [6], "(unchecked)": [7]}),
        ("page:shop {status_ok}", {"false": [6, 8], "(unchecked)": [7], "true": [9]}),
        ("page:shop {content_type}", {"text/html": [6], "(unchecked)": [7], "(none)": [8], "none": [9]}),
        ("google {visible sort:asc}", {"false": [2, 3], "true": [1, 4, 11]}),
        ("maps {depth}", {"0": [1], "(none)": [11]}),
        ("maps {page sort:lexico-desc}", {SITE + "old": [11], SITE: [1]}),
        ("google {text sort:size}", {"Read MORE": [1], 'say "hi"': [4], "": [2, 3, 11]}),
        ("verdict:broken {state}", {"new": [3], "fixed": [12]}),
        ("google approx:https://www.google.com/x.png {type}", {"image": [2], "page": [1, 3, 11, 4]}),
        ("google approx:https://www.google.com/x.png {type sort:desc}", {"page": [1, 3, 11, 4], "image": [2]}),
    ],
)
def test_groupings_make_exactly_these_groups(run, text, expected):
    sections = Results(run, parse(text)).sections()
    assert [(group.key, [record.line for record in links]) for group, links in sections] == list(expected.items())


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("DOM", [1, 2, 3, 4, 11]),
        ("DOM (Reverse)", [11, 4, 3, 2, 1]),
        ("A-Z", [4, 3, 1, 11, 2]),
        ("Z-A", [2, 1, 11, 3, 4]),
    ],
)
def test_a_chosen_order_is_stable_and_ends_approx(run, order, expected):
    assert lines(run, "google approx:https://www.google.com/gone", order=order) == expected


@pytest.mark.parametrize(
    ("text", "header", "summaries"),
    [
        ("", "11 URLs", []),
        ("github", "1 URL", []),
        ("github {host}", "1 Group, 1 URL", ["1 Match (100.00%)"]),
        ("nothing {host}", "0 Groups, 0 URLs", []),
        ("ecommerce {tag}", "2 Groups, 3 URLs", ["1 Match (33.33%)", "2 Matches (66.67%)"]),
    ],
)
def test_counts_speak_of_all_matches_whatever_the_limit(run, text, header, summaries):
    results = Results(run, parse(text), limit=1)
    assert (results.header, [group.summary for group in results.groups()]) == (header, summaries)


def test_ignored_links_can_be_left_out(run):
    assert lines(run, "page:shop", ignored=False) == [6, 7, 9]
    assert Results(run, parse("state:ignored"), ignored=False).count == 0


def test_the_documents_with_a_match_are_known(run):
    pages = dict(run.db.execute("SELECT documents.id, url FROM documents JOIN targets ON targets.id = target"))
    assert {pages[document] for document in Results(run, parse("maps")).documents()} == {SITE, SITE + "old"}


def test_several_results_of_one_run_can_be_read_in_turn(run):
    google, shop = Results(run, parse("host:google")), Results(run, parse("page:shop {tag}"))
    assert [(a.line, b.line) for a, b in zip(google, shop, strict=True)] == [(1, 6), (2, 7), (3, 8), (11, 9)]


def test_a_negative_window_is_refused(run):
    with pytest.raises(ValueError, match="negative"):
        Results(run, parse(""), offset=-1)


def test_ctrl_c_stops_a_regexp_that_would_never_end(run):
    handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.2)
            lines(run, "((.*)*)*!")
    finally:
        signal.signal(signal.SIGVTALRM, handler)
