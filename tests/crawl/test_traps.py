"""Each endless site ends, names its cure, and the cure works. Real sites that look alike are crawled whole."""

import itertools
import random
import re
import shlex
import uuid
from datetime import date, timedelta
from urllib.parse import parse_qsl, quote

import pytest

from tests.images import PNG
from tests.server import Reply, links


def nesting(*hrefs):
    return lambda path, query: links(*hrefs)


def varying_nesting(path, query):
    return f"<title>{path}</title>" + links("more/")


def with_adverts(page):
    """No two pages have the same text, so none is known to be a copy."""
    return lambda path, query: page(path, query) + " ".join(random.choices(["rye", "oat", "spelt"], k=30))


def sessions_in_path(path, query):
    name = path.rpartition("/")[2]
    hrefs = (f"/t/(S({uuid.uuid4().hex}))/{each}" for each in ("a", "b", *"c" * (name == "b")))
    return f"<title>{name}</title>" + links(*hrefs, *["/deep-fault"] * (name == "c"))


def sessions(name, separator="?"):
    def page(path, query):
        deeper = {"/t/a": ["b"], "/t/b": ["c"], "/t/c": ["d"], "/t/d": ["/deep-fault"]}.get(path.partition(";")[0], [])
        return links(*(f"{href}{separator}{name}={uuid.uuid4().hex}" for href in ["/t/", "/t/a", *deeper]))

    return page


def sessions_with_a_logo(path, query):
    logo = f'<img src="/t/logo.png;jsessionid={uuid.uuid4().hex}">'
    return logo + sessions("jsessionid", ";")(path, query)


def facets(path, query):
    chosen = dict(parse_qsl(query))
    options = (chosen | {name: value} for name in "abcdefgh" if name not in chosen for value in "12")
    return links(*("?" + "&".join(f"{name}={value}" for name, value in option.items()) for option in options))


def sorted_table(path, query):
    """Each order of the columns leads to more, and to a form that would lead back to it."""
    order = re.findall("[0-9]", dict(parse_qsl(query)).get("o", ""))
    orders = (".".join([column, *order]) for column in "1234567" if column not in order)
    return links(*(f"?o={each}" for each in orders), f"add?back={quote(query)}") if path == "/t/" else ""


def calendar(path, query):
    year, month = map(int, re.findall("[0-9]+", path) or (2027, 1))
    months = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
    return links(*(f"/t/{year}-{month + 1:02}" for year, month in months))


def site_with(serve, page):
    def route(request):
        path, _, query = request.target.partition("?")
        return page(path, query) if path.startswith("/t/") else Reply(status=404)

    return serve({"/": links("/t/"), "*": route})


@pytest.mark.parametrize(
    ("page", "status", "most_requests"),
    [
        (nesting("more/"), 0, 10),
        (nesting(*(f"{name}/" for name in "abcdefgh")), 0, 1000),
        (varying_nesting, 0, 10),
        (sessions("sid"), 1, 200),
        (sessions("visit"), 1, 200),
        (sessions("jsessionid", ";"), 1, 200),
        (sessions_with_a_logo, 1, 400),
        (sessions_in_path, 1, 200),
        (with_adverts(nesting("more/")), 3, 30),
        (with_adverts(nesting(*(f"{name}/" for name in "abc"))), 3, 5000),
        (with_adverts(sessions("sid")), 1, 5000),
        (facets, 3, 6000),
        (sorted_table, 3, 7000),
        (calendar, 3, 4000),
    ],
)
def test_a_trap_ends_and_names_a_cure_that_works(serve, check, page, status, most_requests):
    site = site_with(serve, page)
    checked = check(site.url)
    assert (checked.status, len(site.requests) < most_requests) == (status, True)
    assert "warning trap" in checked.findings.values()
    cure = shlex.split(re.search("A trap: .* Pass (--[a-z-]+ ('.*'|[a-z]+))", checked.stdout + checked.stderr)[1])
    cured = check(site.url, *cure)
    assert (cured.status, "warning trap" in cured.findings.values()) == (status % 3, False)


def test_a_limit_of_the_users_own_crawls_a_calendar_as_far_as_it_says(serve, check):
    checked = check(site_with(serve, calendar).url, "--max-pages", 700)
    assert (checked.status, len(checked.pages)) == (0, 700)


def test_large_but_finite_series_are_no_traps(serve, check):
    articles = {f"/article?sid={n}": f"<title>{n}</title>" + links(f"?sid={(n + 1) % 40}") for n in range(40)}
    topics = {f"/topic?t={t}&start={s}": links("/") for t, s in itertools.product(range(25), range(25))}
    archive = {f"/{year}/{month:02}/": links("/") for year in range(1900, 1910) for month in range(1, 13)}
    numbered = {"/" + "0/" * depth: links("0/" if depth < 6 else "/") for depth in range(1, 7)}
    routes = articles | topics | archive | numbered
    checked = check(serve(routes | {"/": links("/article?sid=0", *topics, *archive, "/0/")}).url)
    assert (checked.status, len(checked.pages), set(checked.findings.values())) == (0, len(routes) + 1, {"ok ok"})


def gallery():
    """Only the id of the image tells the pages apart, and the last one is missing."""
    ids = range(20240001, 20240401)
    pages = {f"/photo?id={n}": f'<img src="/image?id={n}">' + links(f"?id={min(n + 1, ids[-1])}") for n in ids}
    return pages | {f"/image?id={n}": Reply(PNG, type="image/png") for n in ids[:-1]}


def old_archive():
    """It is deeper than the default limit too."""
    days = [f"/{date(1975, 3, 1) + timedelta(n):%Y/%m/%d}" for n in range(1100)]
    return {path: links(following) for path, following in itertools.pairwise([*days, "/missing"])}


def few_filters():
    """Each view is found from the one before."""
    views = [f"/list?size={size}&colour={colour}" for size in range(20) for colour in range(20)]
    return {path: links(following) for path, following in itertools.pairwise([*views, "/missing"])}


@pytest.mark.parametrize("make", [gallery, old_archive, few_filters])
def test_a_finite_series_that_looks_endless_is_crawled_to_its_end(serve, check, make):
    routes = make()
    checked = check(serve(routes | {"/": links(next(iter(routes)))}).url)
    assert [finding for finding in checked.findings.values() if finding != "ok ok"] == ["broken not-found"]
    assert "not fully checked" not in checked.stderr


def test_suspects_are_crawled_after_all_other_pages(serve, check):
    days = [f"/{date(1975, 3, 1) + timedelta(n):%Y/%m/%d}" for n in range(60)]
    others = [f"/p{n}" for n in range(120)]
    ways = [*itertools.pairwise([*days, "/"]), *itertools.pairwise([*others, "/"])]
    site = serve({path: links(following) for path, following in ways} | {"/": links(days[0], others[0])})
    assert check(site.url).status == 0
    assert site.requests[-1].target == days[-1]


def chapters():
    """They share a title, and differ only in a parameter that is as long as a session id."""
    return {f"/?page=chapter-{n:02}": f"Chapter {n}" + links(f"?page=chapter-{(n + 1) % 40:02}") for n in range(40)}


def decision_tree():
    paths = ["/t/" + "".join(way) for depth in range(5) for way in itertools.product(["yes/", "no/"], repeat=depth)]
    return {path: f"Question {n}" + links("yes/", "no/") * (path.count("/") < 6) for n, path in enumerate(paths)}


def nested_schema():
    paths = list(itertools.accumulate(f"/{name}/properties" for name in ("spec", "pod", "box", "port", "name")))
    return {path: f"Field {n}" + links(*paths) for n, path in enumerate(paths)}


@pytest.mark.parametrize("pages", [chapters(), decision_tree(), nested_schema()], ids=["chapters", "tree", "schema"])
def test_real_pages_that_look_like_a_trap_are_crawled_night_after_night(serve, check, pages):
    def route(request):
        is_unchanged = "if-none-match" in request.headers
        return Reply(status=304) if is_unchanged else Reply(pages[request.target], headers={"ETag": '"v1"'})

    site = serve(dict.fromkeys(pages, route) | {"/": links(next(iter(pages)))})
    for _ in range(2):
        checked = check(site.url)
        assert (checked.status, set(checked.findings.values())) == (0, {"ok ok"})
        assert {site.origin + path for path in pages} <= {link["url"] for link in checked.links}


def test_a_trap_of_unchanged_pages_ends_where_it_did_the_night_before(serve, check):
    def page(request):
        if "/t/" not in request.target:
            return Reply(status=404)
        is_unchanged = "if-none-match" in request.headers
        return Reply(status=304) if is_unchanged else Reply(links("more/"), headers={"ETag": '"v1"'})

    site = serve({"/": links("t/"), "*": page})
    first, second = check(site.url).pages, check(site.url)
    assert (second.status, second.pages) == (0, first)
