"""The engine against a naive reading of the language, on random runs."""

import re
from operator import attrgetter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance.Levenshtein import distance

from linkdiver.query import Order, Results, parse
from linkdiver.query.fields import BY_KEY, BY_MODIFIER
from tests.query.stored import BROKEN, SITE, UNCHECKED, link, store

FILTERS = {
    "regexp:/[0-9]": lambda link: re.search("/[0-9]", link.url),
    "regexp:a$": lambda link: link.url.endswith("a"),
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


def random_links(random, pages, **fixed):
    for number in range(pages):
        page = {"page": f"{SITE}{number}", "depth": random.choice([0, 1, 10, 2, None])}
        page["owner"] = random.choice([None, "Web", "api"])
        for line in range(random.randint(1, 12)):
            fields = random.choice([{}, {}, BROKEN, UNCHECKED, {**BROKEN, "status_code": 0, "content_type": None}])
            fields = fields | random.choice([{}, {}, {"tag": "img", "type": "image"}, {"tag": "a/me next"}])
            fields |= {"state": random.choice([None, None, "new", "ignored"]), "visible": random.random() < 0.9}
            url = random.choice(
                ["/a", "/a#a", "/a#b/1", "/9", "/10", "/09", "/", "/😀", "/\uffee", "https://x.test/a", "tel:1"]
            )
            text = random.choice(["", "More", "É", "7", "a\0more", '"'])
            yield link(url, line=line, text=text, **page, **fields | fixed)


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
        yield


def key_of(link, key):
    if key == REGEXP:
        match = re.search("t/(.*)", link.url)
        return match and match[1]
    if key in ("status_code", "status_ok", "content_type") and link.status_code is None:
        return "(unchecked)"
    value = link.status_code == 200 if key == "status_ok" else getattr(link, key)
    return "(none)" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def naive_groups(links, key, sort):
    groups = {}
    for record in links:
        if (name := key_of(record, key)) is not None:
            groups.setdefault(name, []).append(record._replace(group=name))
    integers = sorted((name for name in groups if name.isdigit() and str(int(name)) == name), key=int)
    return sorted((dict.fromkeys(integers) | groups).items(), key=SORTS[sort])


def test_every_field_is_compared():
    assert {text.partition(":")[0] for text in FILTERS} == set(BY_MODIFIER)


@settings(max_examples=800)
@given(
    site=st.integers(0, 7).map(lambda number: 7 - number),
    filters=st.lists(st.tuples(st.sampled_from(["", "not:"]), st.sampled_from(list(FILTERS))), max_size=3),
    key=st.none() | st.sampled_from([*BY_KEY, REGEXP]),
    sort=st.sampled_from(list(SORTS)),
    order=st.sampled_from(list(ORDERS)),
    approx=st.booleans(),
    ignored=st.booleans(),
    limit=st.none() | st.integers(0, 30),
    offset=st.just(0) | st.integers(0, 30),
)
def test_the_engine_agrees_with_a_naive_filter(runs, site, filters, key, sort, order, approx, ignored, limit, offset):
    run, links, gone = runs[site]
    text = " ".join(map("".join, filters)) + f" approx:{SITE}10" * approx
    text += f" {{ {key} {sort} {'rewrite:$1' * (key == REGEXP)} }}" if key else ""
    results = Results(run, parse(text), order, limit, offset, ignored)

    kept = [record for record in links + gone * ("state" in text) if ignored or record.state != "ignored"]
    kept = ORDERS[order]([record for record in kept if all(bool(FILTERS[f](record)) != bool(no) for no, f in filters)])
    if approx and not order:
        kept.sort(key=lambda record: distance(record.url, SITE + "10"))
    groups = naive_groups(kept, key, sort) if key else []
    kept = [record for _, members in groups for record in members] if key else kept

    assert list(results) == kept[offset:][:limit]
    assert results.count == len(kept)
    assert list(results.groups()) == [(name, len(members), len(members) / len(kept)) for name, members in groups]
    assert [(group.key, first) for group, first in results.samples(5, 2)] == [(k, v[:2]) for k, v in groups[:5]]
