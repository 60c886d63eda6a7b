"""A second run downloads only what has changed, and gives the result of a fresh one."""

import hashlib
import random
import sqlite3
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.server import Reply, links, redirect


class Files:
    """Serves `content` with ETags, and notes what is downloaded."""

    def __init__(self, content):
        self.content, self.downloads = content, []

    def __call__(self, request):
        body = self.content.get(request.target, Reply(status=404))
        if isinstance(body, Reply):
            return body
        etag = f'"{hashlib.sha256(body.encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == etag:
            return Reply(status=304, type=None)
        self.downloads.append(request.target)
        return Reply(body, type="text/css" if request.target.endswith(".css") else "text/html", headers={"ETag": etag})


def result(checked):
    return checked.status, [link | {"state": None, "first_seen": None} for link in checked.links]


@pytest.mark.parametrize("seed", range(4))
def test_an_incremental_run_equals_a_fresh_one_on_a_randomly_edited_site(serve, check, seed):
    dice = random.Random(seed)
    names = [f"/in/{number}" for number in range(10)] + ["/outside"]

    def page():
        hrefs = [dice.choice(names) + dice.choice(["", "", "#a", "#b"]) for _ in range(4)]
        return f"<p id={dice.choice('ab')}>" + dice.choice(["", "<link rel=stylesheet href=s.css>"]) + links(*hrefs)

    def anything():
        stub = f"<meta http-equiv=refresh content=0;url={dice.choice(names)}>"
        return dice.choice([page(), page(), page(), stub, Reply(status=404), redirect(dice.choice(names), 301)])

    files = Files({"/in/": page(), **{name: page() for name in names}})
    site = serve({"*": files})
    for _ in range(4):
        files.content["/in/s.css"] = f"p {{ background: url({dice.choice(names[:2])}) }}"
        limit = dice.choice([(), (), ("--max-depth", 1), ("--max-pages", 4)])
        assert result(check(site.url + "in/", *limit)) == result(
            check(site.url + "in/", *limit, "--fresh", out="fresh")
        )
        files.content |= {name: anything() for name in dice.sample(names, 3)}


def test_only_changed_pages_are_downloaded_and_carried_links_are_judged_afresh(serve, check):
    files = Files({"/": links("a#s", "b"), "/a": "<p id=s>", "/b": links("c"), "/c": "Fine"})
    site = serve({"*": files})
    assert check(site.url).status == 0
    files.content |= {"/a": "<p id=t>", "/c": Reply(status=404)}
    files.downloads.clear()
    assert check(site.url).findings == {"a#s": "broken missing-anchor", "b": "ok ok", "c": "broken not-found"}
    # One more page may be downloaded, as the canary before the second look at the 404.
    assert (files.downloads[0], len(files.downloads) <= 2, site.hits["/c"]) == ("/a", True, 3)
    assert sum(site.hits.values()) - 2 * len(site.hits) == len(files.downloads)


@pytest.mark.parametrize("why", ["a week", "other options", "another version", "fresh"])
def test_everything_is_downloaded_again_after(serve, check, why):
    files = Files({"/": links("a"), "/a": "Fine"})
    site = serve({"*": files})
    edits = {
        "a week": "UPDATE outcomes SET fetched = fetched - 7 * 86400",
        "another version": "UPDATE info SET value = json_set(value, '$.version', '0.0') WHERE key = 'crawl'",
    }
    with closing(sqlite3.connect(OutputDir(check(site.url).out).files()[0])) as db, db:
        db.execute(edits.get(why, "SELECT 1"))
    check(site.url, *{"other options": ["--strip-param", "x"], "fresh": ["--fresh"]}.get(why, []))
    assert files.downloads == ["/", "/a"] * 2


@pytest.mark.parametrize(
    ("modified", "trusted"),
    [(lambda: 1_700_000_001, True), (lambda: 1, False), (lambda: 315_532_800, False), (time.time, False)],
)
def test_a_date_is_trusted_only_if_it_can_tell_versions_apart(serve, check, modified, trusted):
    def dated(request):
        return Reply(
            "Fine", headers={"Last-Modified": formatdate(modified(), usegmt=True), "Date": formatdate(usegmt=True)}
        )

    site = serve({"/": links(*range(5))} | {f"/{number}": dated for number in range(5)})
    check(site.url)
    check(site.url)
    assert any("if-modified-since" in request.headers for request in site.requests) is trusted


class DatedPages:
    """Serves a start page and 30 others with a date alone, and notes what is downloaded."""

    def __init__(self):
        self.content = {"/": links(*range(30))} | {f"/{number}": "<p id=top>" + links("/#") for number in range(30)}
        self.dates, self.downloads = {}, []

    def __call__(self, request):
        if request.target not in self.content:
            return Reply(status=404)
        date = formatdate(self.dates.get(request.target, 1_700_000_001), usegmt=True)
        if request.headers.get("if-modified-since") == date:
            return Reply(status=304, type=None)
        self.downloads.append(request.target)
        return Reply(f"{self.content[request.target]}<p>Served at {time.time()}", headers={"Last-Modified": date})


@pytest.mark.parametrize("change", [links("/typo"), "<p id=new>"], ids=["link", "anchor"])
def test_a_host_whose_dates_miss_a_change_is_downloaded_whole(serve, check, change):
    site = serve({"*": (pages := DatedPages())})
    check(site.url)
    pages.content |= {f"/{number}": pages.content[f"/{number}"] + change for number in range(30)}
    pages.downloads.clear()
    checked = check(site.url, "--concurrency", 1)
    assert set(pages.downloads) == set(pages.content) and len(pages.downloads) <= len(pages.content) + 1  # A canary.
    assert result(checked) == result(check(site.url, out="fresh"))


def test_a_timestamp_or_an_honest_change_costs_a_host_no_trust(serve, check):
    site = serve({"*": (pages := DatedPages())})
    check(site.url)
    pages.content["/"] += links("/typo")
    pages.dates["/"] = 1_700_000_099
    pages.downloads.clear()
    assert check(site.url).status == 1
    assert (pages.downloads[0], len(pages.downloads)) == ("/", 6)


def test_a_resumed_run_downloads_what_it_had_taken_on_trust_in_a_date(serve, check):
    site = serve({"*": (pages := DatedPages())})
    check(site.url)
    with closing(sqlite3.connect(OutputDir(check(site.url).out).files()[0])) as db, db:
        db.execute("UPDATE info SET value = 'true' WHERE key = 'resumable'")
        db.execute("UPDATE outcomes SET fetched = fetched - 3600")
    pages.content["/7"] += links("/typo")
    assert check(site.url, "--resume").status == 1


def test_trust_ok_skips_only_external_links_that_worked(serve, check):
    other = serve({"/ok": "Fine", "/old": redirect("/gone"), "/anchor": "Fine"})
    site = serve({"/": links(*(other.url + name for name in ("ok", "old", "anchor#s")))})
    first = check(site.url, "--trust-ok", "7d").findings
    assert check(site.url, "--trust-ok", "7d").findings == first
    assert other.hits == {"/ok": 1, "/old": 2, "/gone": 2, "/anchor": 2}
    check(site.url, "--trust-ok", "0.001s")
    check(site.url)
    assert other.hits["/ok"] == 3
