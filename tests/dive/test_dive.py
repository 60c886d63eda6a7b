import csv
import json
import select
import socket
import struct

import pytest

from linkdiver.query import LinkRecord
from linkdiver.store.output_dir import OutputDir
from tests import command
from tests.browser.browsers import BROWSERS, needs_browser
from tests.render.sites import NO_BROWSER, PROSE, adds, app_routes, running
from tests.server import Reply, links, redirect

PAGE = f"""<!doctype html><link rel="stylesheet" href="/style.css"><body style="margin: 0; height: 3000px">
<a href="/next#x" style="position: absolute; left: 10px; top: 2000px; width: 30px; height: 40px">Next <b>page</b></a>
<a href="mailto:ann@a.test">mail</a> <a href="/both" onclick="window.location.href = '/second'" hidden>both</a>
<a href="javascript:go()" onclick="window.location.href = '/clicked'">click</a>
{PROSE}<script>{adds(links("/made"))} scrollTo(0, 500)</script>"""
ROUTES = {
    "/": PAGE,
    "/style.css": Reply("a { background: url(/in-css.png) }", type="text/css"),
    "/next": running(adds('<p id="x">'), PROSE + links("/beyond")),
    "/both": redirect("/next", 301),
}
IN_THE_HTML = ["/style.css", "/next#x", "/both", "/clicked"]


@pytest.fixture
def dive(tmp_path):
    def run(*arguments, **options):
        result = command.linkdiver("dive", "--format", "jsonl", *arguments, cwd=tmp_path, **options)
        result.links = [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]
        result.hrefs = [link["href"] for link in result.links]
        return result

    return run


@pytest.mark.parametrize("browser", BROWSERS)
def test_links_come_in_document_order_with_source_and_box(serve, dive, tmp_path, browser):
    site = serve(ROUTES)
    result = dive(site.url, "--browser", browser, "--out", "out")
    assert (result.returncode, result.stderr, result.hrefs) == (0, "", [*IN_THE_HTML, "/made"])
    assert [link["visible"] for link in result.links] == [False, True, False, True, True]
    link = result.links[1]
    assert list(link) == [*LinkRecord._fields, "source", "box"]
    assert link["source"].startswith('<a href="/next#x"') and link["source"].endswith(">Next <b>page</b></a>")
    assert link["box"] == {"x": 10, "y": 2000, "width": 30, "height": 40}
    assert {link["status_code"] for link in result.links} == {None} and not site.hits["/next"]

    assert [link["href"] for link in command.query(tmp_path / "out")] == result.hrefs
    with OutputDir(tmp_path / "out").open() as run:
        (png,) = run.db.execute("SELECT png FROM screenshots").fetchone()
    assert struct.unpack(">I", png[20:24]) == (3000,), "the picture is as high as the page"


@needs_browser
@pytest.mark.parametrize("routes", [ROUTES, app_routes()], ids=["pages", "app"])
def test_fetch_gives_the_verdicts_of_a_check(serve, dive, check, routes):
    site = serve(routes)
    page = site.url if routes is ROUTES else site.url + "menu"
    dived = dive(page, "--fetch").links
    assert not site.hits["/beyond"], "a dive does not crawl"
    checked = {link["href"]: link for link in check(site.url, "--render", "always").links if link["page"] == page}
    fields = "verdict", "reason", "status_code", "content_type", "final_url", "line", "visible"
    assert {link["verdict"] for link in dived} > {"ok"}
    for link in dived:
        assert [link[field] for field in fields] == [checked[link["href"]][field] for field in fields]


def test_without_a_browser_the_html_is_used_and_that_is_said(serve, dive, tmp_path):
    result = dive(serve(ROUTES).url, env=NO_BROWSER)
    assert (result.returncode, result.hrefs) == (0, IN_THE_HTML)
    assert "Only the HTML" in result.stderr and "no browser was found" in result.stderr
    assert result.links[1]["source"].endswith(">Next <b>page</b></a>") and result.links[1]["box"] is None
    assert not list(tmp_path.iterdir()), "nothing is stored without --out"


def test_queries_and_formats_are_those_of_query(serve, dive):
    arguments = serve(ROUTES).url, "--render", "never"
    assert dive(*arguments, "tag:a", "--sort", "a-z", "--limit", 2).hrefs == ["/both", "/clicked"]
    assert dive(*arguments, "{ tag }", "--format", "text").stdout.startswith("2 Groups, 4 URLs")
    header, *rows = csv.reader(dive(*arguments, "--format", "csv").stdout.splitlines())
    assert header == list(LinkRecord._fields) and {len(row) for row in rows} == {len(header)}


@needs_browser
def test_it_lists_the_page_that_a_visitor_ends_up_on(serve, dive):
    site = serve(
        {
            "/": redirect("/refresh"),
            "/refresh": '<meta http-equiv="refresh" content="0; url=/script">',
            "/script": running("location.replace('/app')"),
            "/app": running(adds(links("/view-${location.hash.slice(2)}")), before=""),
        }
    )
    (link,) = dive(site.url + "#/inbox").links
    assert (link["page"], link["href"]) == (site.url + "app", "/view-inbox")


@pytest.mark.parametrize(("path", "cause"), [("gone", "not-found"), ("style.css", "not HTML")])
def test_a_page_that_cannot_be_read_exits_3(serve, dive, path, cause):
    result = dive(serve(ROUTES).url + path)
    assert (result.returncode, result.stdout) == (3, "") and cause in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["."], "URL of one page"), (["file:///page.html"], "not an http"), (["http://127.0.0.1/", "tag:"], "position")],
)
def test_bad_input_gets_one_line(dive, arguments, cause):
    result = dive(*arguments)
    assert result.returncode == 2 and result.stderr.count("\n") == 1 and cause in result.stderr


def test_a_dive_leaves_a_sites_checks_alone(serve, dive, check, tmp_path):
    site, hook = serve({"/": links("/gone")}), serve({})
    check(site.url)
    (tmp_path / "linkdiver.toml").write_text(f'out = "out"\nwebhook = "{hook.url}"\nheader = ["X-Token: salt"]')
    assert dive(site.url, "--fetch", "--render", "never").links[0]["verdict"] == "broken"
    assert site.requests[-1].headers["x-token"] == "salt" and not hook.requests
    assert dive(site.url, "--out", "out").returncode == 2
    assert len(OutputDir(tmp_path / "out").files()) == 1


@pytest.mark.parametrize("redis", ["redis://127.0.0.1:{port}", "redis://:${{UNSET_IN_TESTS}}@127.0.0.1:{port}"])
def test_the_page_spider_works_locally_whatever_redis_the_file_names(serve, tmp_path, redis):
    site, stand_in = serve({"/": links("/gone")}), socket.create_server(("127.0.0.1", 0))
    (tmp_path / "linkdiver.toml").write_text(f'redis = "{redis.format(port=stand_in.getsockname()[1])}"')
    arguments = ["-a", f"url={site.url}", "-a", "fetch=true", "-a", "render=never", "-O", "page.jsonl"]
    env = {"SCRAPY_SETTINGS_MODULE": "linkdiver.settings"}
    command.scrapy("crawl", "page", *arguments, cwd=tmp_path, env=env).check_returncode()
    items = map(json.loads, (tmp_path / "page.jsonl").read_text().splitlines())
    assert {item["url"]: item["status_code"] for item in items} == {site.url: 200, site.url + "gone": 404}
    with stand_in:
        assert select.select([stand_in], [], [], 0)[0] == []  # nothing has connected


@needs_browser
def test_the_page_spider_exports_the_places(serve, tmp_path):
    feed, arguments = tmp_path / "page.jsonl", ["-a", f"url={serve(ROUTES).url}", "-a", "fetch=false"]
    command.scrapy("crawl", "page", *arguments, "-O", feed, cwd=command.ROOT).check_returncode()
    (item,) = map(json.loads, feed.read_text().splitlines())
    assert item["document"]["links"][-1]["href"] == "/made"
    assert item["placements"][-1]["source"] == '<a href="/made">link</a>'


def test_a_query_for_verdicts_says_that_it_needs_a_fetch(serve, dive):
    result = dive(serve(ROUTES).url, "verdict:broken", "--render", "never")
    assert (result.links, "none has a status or a verdict. Pass --fetch." in result.stderr) == ([], True)
