"""The engine against a naive reading of the language, on random runs."""

import re
from operator import attrgetter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance.Levenshtein import distance

from linkdiver.query import LinkRecord, Order, PageRecord, PageResults, Results, parse
from linkdiver.query.fields import BY_KEY, BY_MODIFIER, MEASURES, PAGE_ROWS
from linkdiver.query.pages import page_records
from tests.query.stored import BROKEN, SITE, UNCHECKED, link, store, store_pages

FILTERS = {
    "regexp:/[0-9]": lambda link: re.search("/[0-9]", link.url),
    "regexp:a$": lambda link: link.url.endswith("a"),
    f"url:{SITE}a": lambda link: link.url in (f"{SITE}a", f"{SITE}a#a", f"{SITE}a#b/1"),
    f"url:{SITE}a#a": lambda link: link.url == f"{SITE}a#a",
    "url:HTTPS://X.test:443/a": lambda link: link.url == "https://x.test/a",
    "url:/a": lambda link: link.url.startswith(f"{SITE}a"),
    "url:/": lambda link: link.url == SITE,
    "final_url:/end$": lambda link: link.chain,
    "redirects:0": lambda link: link.status_code is not None and not link.chain,
    "redirects:>1": lambda link: len(link.chain or ()) == 2,
    "health:redirect-chain": lambda link: health_of(link) == "redirect-chain",
    "health:own-redirect,sitemap-redirect": lambda link: health_of(link) == "own-redirect",
    "host:^b": lambda link: (link.host or "").startswith("b"),
    "page:[13]": lambda link: "1" in link.page or "3" in link.page,
    "text:é": lambda link: "é" in link.text.lower(),
    "text:MORE": lambda link: "more" in link.text.lower(),
    "tag:a": lambda link: link.tag in ("a", "a/me next"),
    "tag:img,a/next": lambda link: link.tag in ("img", "a/me next"),
    "type:image": lambda link: link.type == "image",
    "visible:t": lambda link: link.visible,
    "internal:0": lambda link: not link.internal,
    "depth:>0": lambda link: link.depth,
    "status_code:0,4xx": lambda link: link.status_code in (0, 404),
    "status_ok:false": lambda link: link.status_code not in (200, None),
    "content_type:html": lambda link: "html" in (link.content_type or ""),
    "verdict:broken": lambda link: link.verdict == "broken",
    "verdict:broken,skipped": lambda link: link.verdict != "ok",
    "reason:ok": lambda link: link.reason == "ok",
    "state:fixed,new": lambda link: link.state in ("fixed", "new"),
    "owner:web": lambda link: link.owner == "Web",
}
PAGE_FILTERS = {
    "regexp:1$": lambda page: page.url.endswith("1"),
    f"url:{SITE}1": lambda page: page.url == f"{SITE}1",
    "url:/10": lambda page: page.url == f"{SITE}10",
    "file:^1": lambda page: (page.file or "").startswith("1"),
    "title:éC": lambda page: page.title == "Éclair",
    "depth:<2": lambda page: page.depth in (0, 1),
    "inlinks:>1": lambda page: page.inlinks > 1,
    "outlinks:<=1": lambda page: page.outlinks <= 1,
    "broken:0": lambda page: not page.broken,
    "orphan:true": lambda page: page.orphan,
    "noindex:false": lambda page: not page.noindex,
    "canonical:/far": lambda page: page.canonical == f"{SITE}far",
    "in_sitemap:false": lambda page: page.in_sitemap is False,
    "size:>=1.5kB": lambda page: page.size in (1500, 2_000_000),
    "size:1500": lambda page: page.size == 1500,
    "time:>300ms": lambda page: page.time == 2.5,
    "time:0.3": lambda page: page.time == 0.3,
    "owner:WEB": lambda page: page.owner == "Web",
    "health:sitemap-noindex": lambda page: page.in_sitemap and page.noindex,
    "health:sitemap-canonical,one-way-hreflang": lambda page: page.in_sitemap and page.canonical,
}
ORDERS = {
    None: list,
    Order.DOM: list,
    Order.DOM_REVERSE: lambda links: links[::-1],
    Order.A_Z: lambda links: sorted(links, key=attrgetter("url")),
    Order.Z_A: lambda links: sorted(links, key=attrgetter("url"), reverse=True),
}
SORTS = {
    "": lambda group: 0,
    "sort:lex-asc": lambda group: group[0],
    "sort:lex-desc": lambda group: [-ord(character) for character in group[0]] + [1],
    "sort:size-asc": lambda group: len(group[1]),
    "sort:size-desc": lambda group: -len(group[1]),
}
REGEXP = "regexp:t/(.*)"
MOVED = {"reason": "moved", "final_url": f"{SITE}end", "chain": ((301, f"{SITE}end"),)}
CHAINED = MOVED | {"reason": "redirected", "chain": ((302, f"{SITE}middle"), (301, f"{SITE}end"))}


def health_of(link):
    if link.chain and link.internal and link.state not in ("ignored", "fixed"):
        return "redirect-chain" if link.chain[1:] else "own-redirect"
    return None


def random_links(random, pages, **fixed):
    for number in range(pages):
        page = {"page": f"{SITE}{number}", "depth": random.choice([0, 1, 10, 2, None])}
        page["owner"] = random.choice([None, "Web", "api"])
        for line in range(random.randint(1, 12)):
            no_reply = {**BROKEN, "status_code": 0, "content_type": None}
            fields = random.choice([{}, {}, BROKEN, UNCHECKED, no_reply, MOVED, CHAINED])
            fields = fields | random.choice([{}, {}, {"tag": "img", "type": "image"}, {"tag": "a/me next"}])
            fields |= {"state": random.choice([None, None, "new", "ignored"]), "visible": random.random() < 0.9}
            url = random.choice(
                ["/a", "/a#a", "/a#b/1", "/9", "/10", "/09", "/", "/😀", "/\uffee", "https://x.test/a", "tel:1"]
            )
            text = random.choice(["", "More", "É", "7", "a\0more", '"'])
            yield link(url, line=line, text=text, **page, **fields | fixed)


def page_health_of(page):
    """The random pages with one title are translations of each other, so no title counts as a duplicate."""
    found = {"sitemap-noindex": page.noindex, "sitemap-canonical": page.canonical}
    return ",".join(name for name in found if found[name] and page.in_sitemap)


def random_pages(random, count):
    """The pages, and the URLs that each links to. Those with `/old/` in them redirect to a page."""
    titles = {"Éclair": ["en/e", "fr/e", "de/e"], "7": ["en/7", "fr/7"], "": ["x", "y"]}
    named = {SITE + path: title for title, paths in titles.items() for path in paths}
    urls = [f"{SITE}0", *random.sample([*named, *(f"{SITE}{number}" for number in range(1, 12))], count)]
    others = [f"{SITE}dead", f"{SITE}dead2", "https://x.test/"]
    choices = [*urls, *(url.replace(SITE, f"{SITE}old/") for url in urls), *others]
    links = {url: random.choices(choices, k=random.randint(0, 6)) for url in urls}
    ends = {url: {each.replace("/old/", "/") for each in links[url]} for url in urls}
    pages = [
        PageRecord(
            *(url, random.choice([None, url.removeprefix(SITE)]), named.get(url)),
            depth := random.choice([0, 1, 2, 10, None]),
            inlinks=sum(url in ends[other] for other in urls if other != url),
            outlinks=len(set(links[url]) - {url}),
            broken=sum("dead" in each for each in links[url]),
            orphan=depth is None,
            noindex=url != urls[0] and random.random() < 0.3,
            canonical=random.choice([None, None, f"{SITE}far"]),
            in_sitemap=random.random() < 0.6 if count % 2 else None,
            size=random.choice([None, 9, 1500, 2_000_000]),
            time=random.choice([None, 0.001, 0.3, 2.5]),
            owner=random.choice([None, "Web", "api"]),
        )
        for url in urls
    ]
    return pages, links


@pytest.fixture(scope="module")
def page_runs(tmp_path_factory):
    sites = [random_pages(Random(count), count) for count in (17, 15, 12, 7, 2, 0)]
    return [(store_pages(tmp_path_factory.mktemp("out"), pages, links), pages) for pages, links in sites]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    sites = [
        (list(random_links(Random(n), n)), list(random_links(Random(-n), n // 3, state="fixed"))) for n in range(8)
    ]
    return [(store(tmp_path_factory.mktemp("out"), links, gone), links, gone) for links, gone in sites]


@pytest.fixture(scope="module", autouse=True)
def small_batches():
    """So that small runs cross every boundary that large ones do."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("selection.IDS_AT_A_TIME", "selection.DOCUMENTS_AT_A_TIME", "record.FIRST_CHUNK"):
            patch.setattr(f"linkdiver.query.{name}", 3)
        patch.setattr("linkdiver.query.page_selection.RECORDS_AT_A_TIME", 3)
        yield


def key_of(link, key):
    if key == REGEXP:
        match = re.search("t/(.*)", link.url)
        return match and match[1]
    if key in ("status_code", "status_ok", "content_type") and link.status_code is None:
        return "(unchecked)"
    if key == "health":
        return (health_of(link) if isinstance(link, LinkRecord) else page_health_of(link)) or "(none)"
    value = link.status_code == 200 if key == "status_ok" else getattr(link, key)
    return "(none)" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def naive_groups(links, key, sort, least):
    groups = {}
    for record in links:
        if (name := key_of(record, key)) is not None:
            groups.setdefault(name, []).append(record._replace(group=name))
    integers = sorted((name for name in groups if name.isdigit() and str(int(name)) == name), key=int)
    ordered = sorted((dict.fromkeys(integers) | groups).items(), key=SORTS[sort])
    return [(name, members) for name, members in ordered if len(members) >= (least or 0)]


def test_every_field_is_compared():
    assert {text.partition(":")[0] for text in FILTERS} == set(BY_MODIFIER)
    assert {text.partition(":")[0] for text in PAGE_FILTERS} == set(PAGE_ROWS.by_modifier)


def questions(filters, keys, orders):
    return st.fixed_dictionaries(
        {
            "filters": st.lists(st.tuples(st.sampled_from(["", "not:"]), st.sampled_from(list(filters))), max_size=3),
            "key": st.none() | st.sampled_from([*keys, REGEXP]),
            "sort": st.sampled_from(list(SORTS)),
            "least": st.none() | st.integers(0, 4),
            "order": st.sampled_from(orders),
            "approx": st.booleans(),
            "limit": st.none() | st.integers(0, 30),
            "offset": st.just(0) | st.integers(0, 30),
        }
    )


def compare(answer, rows_for, tests, filters, key, sort, least, order, approx, limit, offset):
    text = " ".join(map("".join, filters)) + f" approx:{SITE}10" * approx
    if key:
        text += f" {{ {key} {sort} {'rewrite:$1' * (key == REGEXP)} {'' if least is None else f'min:{least}'} }}"
    results = answer(text, order, limit, offset)

    kept = [record for record in rows_for(text) if all(bool(tests[f](record)) != bool(no) for no, f in filters)]
    if order in ORDERS:
        kept = ORDERS[order](kept)
    else:
        kept.sort(key=lambda page: 1 if getattr(page, order) is None else -getattr(page, order))
    if approx and not order:
        kept.sort(key=lambda record: distance(record.url, SITE + "10"))
    groups = naive_groups(kept, key, sort, least) if key else []
    kept = [record for _, members in groups for record in members] if key else kept

    assert list(results) == kept[offset:][:limit]
    assert results.count == len(kept)
    assert list(results.groups()) == [(name, len(members), len(members) / len(kept)) for name, members in groups]
    assert [(group.key, first) for group, first in results.samples(5, 2)] == [(k, v[:2]) for k, v in groups[:5]]
    urls = dict(results.run.db.execute("SELECT documents.id, url FROM documents JOIN targets ON targets.id = target"))
    assert {urls[id] for id in results.documents()} == {getattr(record, "page", record.url) for record in kept}


@settings(max_examples=800)
@given(site=st.integers(0, 7), ignored=st.booleans(), question=questions(FILTERS, BY_KEY, [*ORDERS]))
def test_the_engine_agrees_with_a_naive_filter(runs, site, ignored, question):
    run, links, gone = runs[7 - site]
    compare(
        lambda text, *window: Results(run, parse(text), *window, ignored),
        lambda text: [record for record in links + gone * ("state" in text) if ignored or record.state != "ignored"],
        FILTERS,
        **question,
    )


@settings(max_examples=500)
@given(site=st.integers(0, 5), question=questions(PAGE_FILTERS, PAGE_ROWS.by_key, [*ORDERS, *MEASURES]))
def test_pages_agree_with_a_naive_filter(page_runs, site, question):
    run, pages = page_runs[site]
    compare(
        lambda text, *window: PageResults(run, parse(text, PAGE_ROWS), *window),
        lambda _: pages,
        PAGE_FILTERS,
        **question,
    )


def test_all_pages_come_in_document_order(page_runs):
    assert [list(page_records(run)) for run, _ in page_runs] == [pages for _, pages in page_runs]
