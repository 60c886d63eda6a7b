import gzip
import itertools
import json
import os
import pty
import resource
import subprocess
import threading
import time

import pytest

from tests.command import LINKDIVER, ROOT, environment, query, scrapy
from tests.server import Reply, links, redirect


def paths(checked, server):
    return {page.removeprefix(server.origin): depth for page, depth in checked.pages.items()}


def test_a_healthy_site_is_green_and_quiet(serve, check):
    checked = check(serve({"/": links("a"), "/a": "Fine"}).url)
    assert (checked.status, checked.stderr) == (0, "")
    assert "2 pages and 1 link" in checked.stdout


@pytest.mark.parametrize(
    ("scope", "crawled", "other_port_is_own"),
    [("path", {"/docs/", "/docs/a"}, False), ("origin", {"/docs/", "/docs/a", "/blog"}, False), ("host", None, True)],
)
def test_scope_decides_what_is_crawled_and_the_rest_is_only_checked(serve, check, scope, crawled, other_port_is_own):
    other = serve({"/": links("/")})
    site = serve({"/docs/": links("a", "/blog", other.url), "/docs/a": links("a"), "/blog": links("/blog")})
    checked = check(site.url + "docs/", "--scope", scope)
    assert set(paths(checked, site)) == (crawled or {"/docs/", "/docs/a", "/blog", other.url})
    assert set(checked.findings.values()) == {"ok ok"}
    assert (checked.link("/blog")["internal"], checked.link(other.url)["internal"]) == (True, other_port_is_own)


def test_scope_follows_the_start_url_through_its_redirects(serve, check):
    site = serve({"/v2/": links("a", "/v1/a"), "/v2/a": links("a"), "/v1/a": links("never")})
    checked = check(serve({"/": redirect(site.url + "v2/", 301)}, "127.0.0.2").url, "--no-external")
    assert paths(checked, site) == {"/v2/": 0, "/v2/a": 1}


def test_a_start_page_that_is_a_refresh_stub_leads_into_the_site(serve, check):
    site = serve({"/old/": "<meta http-equiv=refresh content=0;url=/new/>", "/new/": links("gone")})
    assert check(site.url + "old/").findings["gone"] == "broken not-found"


def test_several_start_urls_all_have_depth_zero(serve, check):
    site = serve({"/a/": links("/b/", "/b/c"), "/b/": links("c"), "/b/c": links("c")})
    assert paths(check(site.url + "a/", site.url + "b/"), site) == {"/a/": 0, "/b/": 0, "/b/c": 1}


def test_skipped_links_are_listed_but_never_requested(serve, check):
    other = serve({}, "127.0.0.2")
    hrefs = ["keep", "keep-not", "unlisted", "keep-away", other.url + "keep"]
    site = serve({"/": links(*hrefs), "/keep": "Fine", "/keep-away": redirect(other.url + "keep")})
    checked = check(site.url, "--include", "keep", "--exclude", "not$", "--no-external")
    assert list(checked.findings.values()) == ["ok ok", *["skipped excluded"] * 2, *["skipped external"] * 2]
    assert (site.hits["/keep-not"], site.hits["/unlisted"], other.requests) == (0, 0, [])


@pytest.mark.parametrize("limit", [("--max-depth", 1), ("--max-pages", 3)])
def test_a_limit_takes_the_shallowest_pages_and_still_checks_their_links(serve, check, limit):
    def slow(request):
        time.sleep(0.5)
        return links("gone")

    site = serve({"/": links("fast", "slow", "a.pdf"), "/fast": links("deep"), "/slow": slow, "/deep": links("never")})
    site.routes["/a.pdf"] = Reply(type="application/pdf")
    checked = check(site.url, *limit)
    assert paths(checked, site) == {"/": 0, "/fast": 1, "/slow": 1}
    assert (checked.findings["deep"], checked.findings["gone"]) == ("ok ok", "broken not-found")
    assert (site.hits["/never"], checked.stderr) == (0, "")


def test_a_default_limit_is_not_green(serve, check):
    site = serve(
        {
            "*": lambda request: (
                links(int(request.target[1:] or 0) + 1) if request.target[1:].isdigit() else Reply(status=404)
            )
        }
    )
    checked = check(site.url + "0")
    assert (checked.status, len(checked.pages)) == (3, 1001)
    assert "default limit" in checked.stderr
    assert "--exclude '/[0-9]+$'" in checked.stderr


def test_stripped_parameters_make_one_target(serve, check):
    site = serve(
        {
            "/": links("p?sid=1&amp;a=b", "p?a=b&amp;sid=2", "q"),
            "/p?a=b": "Fine",
            "/q": redirect("q?sid=3"),
            "/q?sid=3": "Fine",
        }
    )
    assert check(site.url, "--strip-param", "sid").status == 0
    assert site.hits["/p?a=b"] == 1


def test_accepted_statuses_work(serve, check):
    site = serve({"/": links("a", "b"), "/a": Reply(links("never"), 403), "/b": Reply(status=502)})
    assert check(site.url, "--accept", "403,5xx").findings == {"a": "ok ok", "b": "ok ok"}
    assert site.hits["/b"] == 1


def test_each_host_has_its_own_limit_and_a_slow_one_holds_up_no_other(serve, check):
    done = threading.Event()

    def counting(wait):
        active, peaks = set(), []

        def route(request):
            active.add(request.target)
            peaks.append(len(active))
            wait()
            active.discard(request.target)
            return "Fine"

        return route, peaks

    (own, own_peaks), (stuck, stuck_peaks) = counting(lambda: time.sleep(0.1)), counting(lambda: done.wait(15))
    slow = serve({"*": stuck}, "127.0.0.2")
    site = serve({"/": links(*(f"{slow.url}{n}" for n in range(20)), *range(12)), **{f"/{n}": own for n in range(11)}})
    site.routes |= {"/11": links("last"), "/last": lambda request: done.set() or "Fine"}
    checked = check(site.url, "--concurrency", 3, "--timeout", 10, "--retries", 0)
    assert set(checked.findings.values()) == {"ok ok"}
    assert (max(own_peaks), max(stuck_peaks)) == (3, 6)


@pytest.mark.parametrize(
    ("robots", "finding"),
    [
        (Reply("\ufeffuser-agent: *\r\ndisallow: /p\r\n", type="text/plain"), "skipped robots"),
        (Reply("User-agent: *\nDisallow: /\n\nUser-agent: linkdiver\nAllow: /", type="text/plain"), "ok ok"),
        (redirect("/elsewhere.txt"), "skipped robots"),
        (Reply("User-agent: *\nDisallow: /", 403), "ok ok"),
        ("<!doctype html><h1>Welcome</h1>", "ok ok"),
    ],
)
def test_robots_txt_governs_the_own_site(serve, check, robots, finding):
    site = serve(
        {"/": links("p", "/"), "/p": "Fine", "/robots.txt": robots, "/elsewhere.txt": "User-agent: *\nDisallow: /p"}
    )
    checked = check(site.url)
    assert (checked.status, checked.findings["p"], site.hits["/p"]) == (0, finding, finding == "ok ok")


def test_crawl_delay_spaces_the_requests(serve, check):
    times = []
    page = lambda request: times.append(time.monotonic()) or links("a", "b", "c")  # noqa: E731
    check(serve({"/robots.txt": "User-agent: *\nCrawl-delay: 1", **dict.fromkeys(["/", "/a", "/b", "/c"], page)}).url)
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 0.3


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({}, "not-found"),
        ({"/": Reply(status=401)}, "needs-login"),
        ({"/": Reply(status=500)}, "server-error"),
        ({"/": Reply("{}", type="application/json")}, "application/json"),
        ({"/": Reply("p {}", type="text/css")}, "text/css"),
        ({"/": redirect("/")}, "redirect-loop"),
        ({"/": redirect("/users/sign_in"), "/users/sign_in": "Welcome"}, "leads to a login"),
        ({"/": "<title>Just a moment...</title>"}, "bot-wall"),
        ({"/": "Fine", "/robots.txt": "User-agent: *\nDisallow: /"}, "--ignore-robots"),
        ({"/": "Fine", "/robots.txt": Reply(status=500)}, "status 500"),
    ],
)
def test_a_start_page_that_gives_no_html_exits_3_and_says_why(serve, check, routes, cause):
    checked = check(serve(routes).url)
    assert checked.status == 3
    assert cause in checked.stderr
    assert cause in (checked.out / "report.html").read_text()


def test_a_dead_server_exits_3(serve, check):
    site = serve({})
    site.stop()
    checked = check(site.url)
    assert (checked.status, "refused" in checked.stderr) == (3, True)


def test_ignore_robots_does_not_ask(serve, check):
    site = serve({"/": links("/"), "/robots.txt": "User-agent: *\nDisallow: /"})
    assert (check(site.url, "--ignore-robots").status, site.hits["/robots.txt"]) == (0, 0)


def test_a_sitemap_finds_orphans_and_its_entries_are_checked(serve, check):
    site = serve({"/": links("linked"), "/linked": links("/"), "/orphan": links("gone")})
    entries = "\n".join(f"<url><loc>{site.url}{name}</loc></url>" for name in ("linked", "orphan", "stale"))
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}index.xml",
        "/index.xml": Reply(
            f"<sitemapindex><sitemap><loc>{site.url}1.xml.gz</loc></sitemap></sitemapindex>", type="text/xml"
        ),
        "/1.xml.gz": Reply(gzip.compress(f"<urlset>{entries}</urlset>".encode()), type="application/gzip"),
    }
    checked = check(site.url, "--sitemap", "auto")
    assert paths(checked, site) == {"/": 0, "/linked": 1, "/orphan": None, "/index.xml": None, "/1.xml.gz": None}
    stale = checked.link(site.url + "stale")
    assert (stale["verdict"], stale["line"], checked.findings["gone"]) == ("broken", 3, "broken not-found")


def test_a_named_sitemap_that_cannot_be_read_is_not_green(serve, check):
    site = serve({"/": links("/")})
    assert check(site.url, "--sitemap", site.url + "map.xml").status == 3
    assert check(site.url, "--sitemap", "auto").status == 0
    site.routes["/map.xml"] = Reply(site.url, type="text/plain")
    assert check(site.url, "--sitemap", "map.xml").status == 0


@pytest.mark.parametrize(("walled", "status"), [(3, 0), (20, 3)])
def test_a_wall_that_hides_most_of_the_site_is_not_green(serve, check, walled, status):
    open_pages = dict.fromkeys(("/a", "/b", "/c"), "Fine")
    assert (
        check(serve({"/": links(*open_pages, *range(walled)), **open_pages, "*": Reply(status=401)}).url).status
        == status
    )


def test_a_site_that_falls_over_for_a_while_gets_no_broken_links(serve, check):
    failures = []

    def page(request):
        if request.target == "/10" and not failures:
            failures.append(time.monotonic())
        is_down = failures and time.monotonic() < failures[0] + 3
        return Reply(status=502) if is_down else links(*range(60)) + f"<title>{request.target}</title>"

    checked = check(serve({"/": page, **{f"/{number}": page for number in range(60)}}).url, "--concurrency", 4)
    assert (checked.status, len(checked.pages), set(checked.findings.values())) == (0, 61, {"ok ok"})


def test_a_crawl_keeps_within_the_limit_of_open_files(serve, tmp_path):
    site = serve({"/": links(*range(100)), **{f"/{n}": lambda request: time.sleep(0.2) or "Fine" for n in range(100)}})
    result = subprocess.run(
        [*LINKDIVER, "check", site.url, "--concurrency", "100", "--out", tmp_path],
        env=environment(),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50)),
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert {link["verdict"] for link in query(tmp_path)} == {"ok"}


def test_a_page_that_cannot_be_parsed_is_reported_and_the_rest_goes_on(serve, check):
    site = serve(
        {
            "/": "<link rel=stylesheet href=s.css>" + links("gone"),
            "/s.css": Reply("{" * 50_000 + "url(x)", type="text/css"),
        }
    )
    assert check(site.url).findings == {"s.css": "warning unreadable", "gone": "broken not-found"}


def test_fail_on_decides_the_exit_status_and_format_prints_what_it_matches(serve, check):
    site = serve({"/": links("gone", "old"), "/old": redirect("/", 301)})
    assert check(site.url, "--fail-on", "verdict:warning").status == 0
    checked = check(site.url, "--fail-on", "reason:moved", "--format", "jsonl")
    assert (checked.status, [json.loads(line)["href"] for line in checked.stdout.splitlines()]) == (1, ["old"])


def test_a_terminal_gets_a_progress_line(serve, tmp_path):
    site = serve({"/": links("slow"), "/slow": lambda request: time.sleep(1) or "Fine"})
    ours, theirs = pty.openpty()
    subprocess.run([*LINKDIVER, "check", site.url], cwd=tmp_path, env=environment(), stderr=theirs, check=True)
    assert b"1 to go" in os.read(ours, 10_000)


def scrapy_crawl(*arguments, **spider_arguments):
    named = [word for name, value in spider_arguments.items() for word in ("-a", f"{name}={value}")]
    return scrapy("crawl", "site", *named, *arguments, cwd=ROOT)


def test_scrapy_crawl_gives_the_same_result_and_exports_items(serve, check, tmp_path):
    site = serve({"/": links("a#x", "gone", "no-1", "no-2"), "/a": links("deep"), "/deep": links("never")})
    feeds = "-O", tmp_path / "r.html", "-O", tmp_path / "items.jsonl"
    result = scrapy_crawl(*feeds, url=site.url, out=tmp_path / "s", max_depth=1, exclude='["no-1", "no-2"]')
    assert (result.returncode, "WARNING" in result.stderr, "ERROR" in result.stderr) == (0, False, False), result.stderr
    checked = check(site.url, "--max-depth", 1, "--exclude", "no-1", "--exclude", "no-2")
    timeless = [[link | {"first_seen": None} for link in found] for found in (query(tmp_path / "s"), checked.links)]
    assert timeless[0] == timeless[1]
    assert (tmp_path / "r.html").read_text() == (tmp_path / "s" / "report.html").read_text()
    items = {item["url"]: item for item in map(json.loads, (tmp_path / "items.jsonl").read_text().splitlines())}
    assert (items[site.url + "gone"]["status_code"], items[site.url + "gone"]["verdict"]) == (404, "broken")
    assert [(link["href"], link["tag"], link["line"]) for link in items[site.url + "a"]["document"]["links"]] == [
        ("deep", "a", 1)
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ({"max_page": 1}, 2, "did you mean 'max_pages'"),
        ({"fail_on": "verdict:broken"}, 1, ""),
        ({"accept": 404, "path": "x"}, 3, ""),
    ],
)
def test_scrapy_crawl_has_the_exit_statuses(serve, tmp_path, arguments, status, said):
    url = serve({"/": links("gone")}).url + arguments.pop("path", "")
    result = scrapy_crawl(url=url, out=tmp_path, **arguments)
    assert (result.returncode, said in result.stderr, "Traceback" in result.stderr) == (status, True, False)
