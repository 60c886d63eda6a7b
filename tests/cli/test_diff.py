"""`linkdiver diff`"""

import csv
import gzip
import json

import pytest

from tests import command
from tests.command import ROOT, linkdiver
from tests.server import Reply, Server, links, redirect

HOSTILE = "=<img src=x onerror=alert(1)>\x1b[2J|"
NOINDEX = '<meta name="robots" content="noindex">'


def page(title, *hrefs, canonical=None, head=""):
    head += f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return f"<title>{title.replace('<', '&lt;')}</title>{head}{links(*hrefs)}"


def changes(*outs):
    result = linkdiver("diff", *outs, "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    rows = map(json.loads, result.stdout.splitlines())
    return {(row["path"], row["change"]): (row["old"], row["new"]) for row in rows}


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """A published site, and its next version below a base path on another host."""
    folder = tmp_path_factory.mktemp("diff")
    old, new = Server({}), Server({})
    both = "own", "published", "other", "hidden", "title", "lost", "moved", "alias", "menu.pdf", "hub", "twice/"
    old.routes |= {
        "/": page("Home", *both, "dropped", "caf%c3%a9"),
        **{f"/{name}": page(name, canonical=f"{old.url}{name}") for name in ("own", "published", "other")},
        **{f"/{name}": page(name) for name in ("hidden", "title", "moved", "dropped", "twice/", "below", "orphaned")},
        "/caf%c3%a9": page("Café"),
        "/lost": page("lost", "orphaned"),
        "/alias": redirect("/own", 301),
        "/menu.pdf": Reply("menu", type="text/plain"),
        "/hub": page("hub", "below"),
    }
    routes = {
        "": page("Home", *both, "fresh", "café", "twice/index.html"),
        "own": page("own", canonical=f"{new.url}pr/7/own"),
        "published": page("published", canonical=f"{old.url}published"),
        "other": page("other", canonical="own"),
        "hidden": page("hidden", head=NOINDEX),
        "title": page(HOSTILE),
        "caf%C3%A9": page("Café"),
        "moved": redirect("fresh", 301),
        "alias": redirect("own", 301),
        "fresh": page("fresh"),
        "twice/": page("twice/"),
        "twice/index.html": page("twice/"),
        "hub": Reply(status=400),
    }
    new.routes |= {f"/pr/7/{path}": reply for path, reply in routes.items()}
    for name, start in ("old", old.url), ("new", new.url + "pr/7/"):
        command.check(start, "--no-external", out=folder / name, cwd=folder)
    old.stop(), new.stop()
    return folder / "old", folder / "new", old.url, new.url + "pr/7/"


def test_runs_are_compared_by_path(moved):
    old, new, old_url, new_url = moved
    assert changes(old, new) == {
        ("/below", "unreached"): ("below", "not read: a page that led here was not read"),
        ("/dropped", "removed"): ("dropped", None),
        ("/fresh", "added"): (None, "fresh"),
        ("/hidden", "noindex"): (False, True),
        ("/hub", "status"): ("200", "400"),
        ("/lost", "status"): ("200", "404"),
        ("/menu.pdf", "status"): ("200", "404"),
        ("/moved", "status"): ("200", "301 to /fresh"),
        ("/orphaned", "removed"): ("orphaned", None),
        ("/other", "canonical"): (f"{old_url}other", f"{new_url}own"),
        ("/title", "title"): ("title", HOSTILE),
    }


def test_the_other_way_round_gives_the_opposite(moved):
    opposite = {"added": "removed", "removed": "added"}
    forth, back = changes(*moved[:2]), changes(moved[1], moved[0])
    assert back == {(path, opposite.get(change, change)): values[::-1] for (path, change), values in forth.items()}


def test_a_site_s_text_stays_text_in_each_format(moved):
    said = {
        name: linkdiver("diff", *moved[:2], "--format", name).stdout for name in ("text", "json", "csv", "markdown")
    }
    assert not any("\x1b" in text for text in said.values())
    assert "/pr/7/" in said["text"].split("/below")[0] and "/dropped" in said["markdown"]
    assert json.loads(said["json"])["count"] == len(json.loads(said["json"])["changes"]) == 11
    assert list(csv.DictReader(said["csv"].splitlines()))[-1]["new"].startswith("'=<img")


def test_the_html_can_be_filtered_on_a_phone(moved, tmp_path, tab):
    assert linkdiver("diff", *moved[:2], "--output", tmp_path / "diff.html").returncode == 0
    shown = tab(tmp_path / "diff.html", viewport={"width": 390, "height": 800})
    assert shown.inner_text("h1") == "10 changes" and "<img src=x" in shown.inner_text("#title")
    assert shown.evaluate("document.documentElement.scrollWidth") == 390
    shown.fill("#filter", "dropped")
    shown.wait_for_selector("#title", state="hidden")
    assert shown.locator(".item:visible .key").all_inner_texts() == ["/dropped"]


def test_a_folder_is_compared_with_the_site_as_its_host_serves_it(check, build, serve):
    home, about = page("Home", "about.html", "docs", "docs/index.html"), page("About", canonical="/about.html")
    files = {"index.html": home, "about.html": about, "docs/index.html": page("Docs"), "alone.html": page("Alone")}
    routes = {"/": home, "/about": about, "/docs/": page("Manual"), "/about.html": redirect("/about", 308)}
    live = serve(routes | dict.fromkeys(("/docs", "/docs/index.html"), redirect("/docs/", 308)))
    assert changes(check(build(files), out="folder").out, check(live.url, out="live").out) == {
        ("/alone.html", "unreached"): ("Alone", "not read: no link leads here, and no sitemap was read"),
        ("/docs/", "title"): ("Docs", "Manual"),
    }


def test_a_page_that_a_run_did_not_reach_is_not_removed(check, serve):
    routes = {"/": page("Home", "/a/", "/b"), "/a/": page("A", "deep"), "/a/deep": page("Deep"), "/b": page("B")}
    site = serve(routes)
    whole = check(site.url, out="whole").out
    for index, (arguments, unread) in enumerate(
        [
            ([site.url, "--max-depth", "0"], {"/a/", "/a/deep", "/b"}),
            ([site.url, "--exclude", "/a/$"], {"/a/", "/a/deep"}),
            ([site.url + "a/"], {"/", "/b"}),
        ]
    ):
        assert set(changes(whole, check(*arguments, out=str(index)).out)) == {(path, "unreached") for path in unread}
    site.routes["/"] = Reply(status=404)
    failed = check(site.url, out="failed").out
    assert {change for _, change in changes(whole, failed)} == {"status", "unreached"}
    assert "New run: The start page" in linkdiver("diff", whole, failed, "--format", "csv").stderr
    assert "New run: The start page" in linkdiver("diff", whole, failed).stdout


def test_the_html_says_which_run_is_partial_and_does_not_claim_that_nothing_changed(check, serve, tab, tmp_path):
    site = serve({"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B")})
    whole, partial = check(site.url, out="whole").out, check(site.url, "--min-pages", "9", out="partial").out

    def shown(*outs):
        assert linkdiver("diff", *outs, "--output", tmp_path / "diff.html").returncode == 0
        return tab(tmp_path / "diff.html")

    html = shown(whole, partial)
    title, cause = html.inner_text(".banner.partial").split("\n")
    assert title.startswith("A run is partial") and cause.startswith("New run: The site has 3 pages")
    assert html.inner_text("h1") == "Not fully compared"
    html = shown(whole, whole)
    assert (html.inner_text("h1"), html.locator(".banner.partial").count()) == ("No changes", 0)


def test_a_source_file_that_was_not_named_is_not_removed(check, tmp_path):
    for name, text in ("a.md", "[b](b.md)"), ("b.md", "# B"), ("c.md", "# C"):
        (tmp_path / name).write_text(text)
    whole, one = check("a.md", "b.md", "c.md", out="whole").out, check("a.md", out="one").out
    assert set(changes(whole, one)) == {("/b.md", "unreached"), ("/c.md", "unreached")}


def test_one_folder_gives_its_last_two_runs(check, serve):
    def unchanged(request):
        return Reply(status=304) if "if-none-match" in request.headers else Reply(page("A"), headers={"ETag": '"a"'})

    site = serve({"/a": unchanged})
    site.routes["/"] = page("Monday", "/a", canonical=site.url)
    out = check(site.url, "--no-external").out
    alone = linkdiver("diff", out)
    assert alone.returncode == 2 and "no earlier run" in alone.stderr
    site.routes["/"] = page("Tuesday", "/a", canonical=(secure := site.url.replace("http", "https")))
    check(site.url, "--no-external")
    assert changes(out) == {("/", "title"): ("Monday", "Tuesday"), ("/", "canonical"): (site.url, secure)}
    assert "the same run" in linkdiver("diff", out, out).stderr
    latest = max((out / "runs").glob("*.sqlite"))
    assert linkdiver("diff", out, "--output", latest).returncode == 2 and changes(out)


def test_a_run_of_format_1_can_be_compared(moved, tmp_path):
    (file := tmp_path / "old.sqlite").write_bytes(
        gzip.decompress((ROOT / "tests/store/format-1.sqlite.gz").read_bytes())
    )
    assert changes(file, file) == {}
    assert ("/dropped", "added") in changes(file, moved[0])
