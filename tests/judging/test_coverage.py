"""Runs that find nothing broken, and yet must not be green."""

import gzip

import pytest

from linkdiver.model import limits
from tests.command import query
from tests.render.sites import NO_BROWSER, SHELL, script
from tests.server import Reply, links, redirect


@pytest.fixture
def members(serve):
    def start(open_pages, closed_pages):
        routes = {f"/open{number}": "Fine" for number in range(open_pages)}
        routes |= {f"/closed{number}": redirect(f"/login?next={number}") for number in range(closed_pages)}
        logins = {f"/login?next={number}": "Sign in" for number in range(closed_pages)}
        return serve({"/": links(*routes), **routes, **logins}).url

    return start


def test_a_login_that_runs_out_keeps_the_run_from_being_green(members, check):
    checked = check(members(20, 10), "-H", "Cookie: session=old")
    assert checked.status == 3 and "10 own URLs, such as" in checked.stderr and "led to a login" in checked.stderr


def test_a_few_doors_that_the_credentials_do_not_open_are_normal(members, check):
    assert check(members(20, 2), "-H", "Cookie: session=good").status == 0


@pytest.mark.parametrize(("open_pages", "status"), [(2, 3), (20, 0)])
def test_a_visitor_without_credentials_is_told_of_the_pages_behind_a_login(members, check, open_pages, status):
    checked = check(members(open_pages, 20))
    assert (checked.status, "A login kept us from 20 own URLs" in checked.stdout + checked.stderr) == (status, True)


WALLS = {
    "A bot wall": Reply(status=403, headers={"Cf-Mitigated": "challenge"}),
    "A login": Reply(status=401),
    "robots.txt forbids": "Never asked for",
}


@pytest.mark.parametrize("cause", WALLS)
@pytest.mark.parametrize(("hrefs", "status"), [(["a", "x1", "x2"], 3), (["/", "a", "x1", "x2"], 0), (["x1"], 3)])
def test_more_than_half_of_the_linked_pages_unread_is_partial_and_fewer_get_a_line(serve, check, cause, hrefs, status):
    site = serve({"/": links(*hrefs), "/a": "Fine", "/x1": WALLS[cause], "/x2": WALLS[cause]})
    if "robots" in cause:
        site.routes["/robots.txt"] = Reply("User-agent: *\nDisallow: /x", type="text/plain")
    checked = check(site.url)
    assert (checked.status, cause in (checked.stderr if status else checked.stdout)) == (status, True)
    assert cause in (checked.out / "report.html").read_text()


@pytest.mark.parametrize(("arguments", "status"), [([], 3), (["--render", "never"], 0)])
def test_a_site_of_shells_without_a_browser_is_partial_unless_the_user_chose_that(serve, check, arguments, status):
    site = serve({"/": links("a", "b"), "/a": SHELL, "/b": SHELL, "/app.js": script("")})
    checked = check(site.url, *arguments, env=NO_BROWSER)
    assert (checked.status, "2 pages that only scripts fill" in checked.stdout + checked.stderr) == (status, True)


def test_a_wiki_whose_tools_and_downloads_are_closed_is_green(serve, check):
    def article(name):
        tools = (f"/w/index.php?title={name}&action={action}" for action in ("edit", "history", "info"))
        return links(*tools, f"/{name}?replytocom=1", f"/w/{name}.zip", f"/watch?title={name}", "/w/login", *"/ab")

    robots = Reply("User-agent: *\nDisallow: /w/\nDisallow: /*?replytocom", type="text/plain")
    routes = {f"/{name}": article(name) for name in ("", "a", "b")} | {"/robots.txt": robots, "/login": FORM}
    site = serve(routes | {f"/watch?title={name}": redirect("/login") for name in ("", "a", "b")})
    assert check(site.url).status == 0


def test_an_own_page_that_cannot_be_read_is_a_gap_and_a_large_download_is_none(serve, check):
    large = Reply(gzip.compress(b" " * (limits.BODY_BYTES + 1), 1), headers={"Content-Encoding": "gzip"})
    site = serve({"/": links("a", "b", "large"), "/a": "A", "/b": "B", "/large": large})
    checked = check(site.url)
    assert (checked.status, "The links of 1 page could not be read" in checked.stderr) == (3, True)
    large.type = "application/zip"
    assert check(site.url).status == 0


def test_a_site_or_folder_without_a_link_is_green_only_by_min_pages(serve, check, tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text("It works")
    for start in serve({"/": "It works"}).url, "public":
        checked = check(start)
        assert (checked.status, "pass --min-pages 1" in checked.stderr) == (3, True)
        assert [check(start, "--min-pages", least).status for least in (1, 2)] == [0, 3]


def pages(count):
    return {"/": links(*range(1, count), "/back"), **{f"/{number}": links("gone") for number in range(1, count)}}


def test_a_site_that_has_halved_is_partial_and_fixes_nothing_until_the_user_agrees(serve, check):
    site = serve(pages(12))
    assert check(site.url).status == 1
    site.routes = {"/": links("/back"), "/back": "We will be back soon"}
    for _ in range(4):  # This is more often than --keep keeps runs.
        checked = check(site.url)
        assert (checked.status, "had 12 in its last complete run" in checked.stderr) == (3, True)
        assert query(checked.out, "state:fixed") == []
    assert check(site.url, "--min-pages", 2).status == 0
    assert {link["href"] for link in query(checked.out, "state:fixed")} == {"/back", "gone"}
    assert check(site.url).status == 0


@pytest.mark.parametrize(
    ("before", "after", "arguments"),
    [(12, 6, []), (9, 2, []), (12, 12, ["--max-pages", 2]), (12, 12, ["--exclude", "/[1-9]$"])],
    ids=["half", "small", "limit", "other options"],
)
def test_other_changes_of_size_are_normal(serve, check, before, after, arguments):
    site = serve(pages(before))
    check(site.url)
    site.routes = pages(after)
    assert check(site.url, "--fail-on", "state:new", *arguments).status == 0


@pytest.mark.parametrize(("reply", "cause"), [(Reply(status=500), "status 500"), (None, "connection-failed")])
def test_a_site_that_is_down_is_not_blamed_on_robots_txt(serve, check, reply, cause):
    checked = check(serve({"*": reply}).url, "--retries", 0)
    assert (checked.status, cause in checked.stderr, "robots" in checked.stderr) == (3, True, False)


def test_a_site_that_was_down_for_a_moment_has_its_robots_txt_read_again(serve, check):
    site = serve({"/a": "Fine", "/": lambda request: links("a") if request.count > 1 else Reply(status=503)})
    site.routes["/robots.txt"] = lambda _: Reply(status=404 if site.hits["/"] > 1 else 503)
    assert check(site.url, "--retries", 1).findings == {"a": "ok ok"}


FORM = "<title>Welcome</title><form method=post><input name=user><input type=password></form>"


@pytest.mark.parametrize(
    ("start", "arguments"),
    [(FORM, ["-H", "Cookie: session=old"]), ('<meta http-equiv=refresh content="0; url=/login">', [])],
    ids=["in place", "by refresh"],
)
def test_a_start_page_that_gives_a_login_is_not_green(serve, check, start, arguments):
    checked = check(serve({"/": start, "/login": FORM}).url, *arguments)
    assert (checked.status, "leads to a login" in checked.stderr) == (3, True)


def test_a_start_page_may_send_its_visitors_on_to_docs_about_logging_in(serve, check):
    site = serve({"/": '<meta http-equiv=refresh content="0; url=oauth2/">', "/oauth2/": links("/")})
    assert check(site.url).status == 0


@pytest.mark.parametrize(("forms", "status"), [(2, 0), (10, 3)])
def test_login_forms_in_the_place_of_many_pages_are_not_green_and_fix_nothing(serve, check, forms, status):
    pages = {f"/{number}": links("gone") if number == 0 else "Fine" for number in range(20)}
    site = serve(pages | {"/": links(*pages, "login"), "/login": FORM})
    assert check(site.url, "-H", "Cookie: session=good").status == 1
    site.routes |= {f"/{number}": FORM for number in range(forms)}
    checked = check(site.url, "-H", "Cookie: session=old")
    assert (checked.status, query(checked.out, "state:fixed")) == (status, [])


def test_include_leaves_the_sitemaps_to_be_read(serve, check):
    index = Reply("<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>", type="text/xml")
    part = Reply("<urlset><url><loc>/docs/gone</loc></url><url><loc>/blog</loc></url></urlset>", type="text/xml")
    site = serve({"/": "Home", "/sitemap.xml": index, "/part.xml": part})
    findings = check(site.url, "--sitemap", "auto", "--include", "/docs/").findings
    assert findings == {"/part.xml": "ok ok", "/docs/gone": "broken not-found", "/blog": "skipped excluded"}


@pytest.mark.parametrize("given", ["auto", "/sitemap.xml"])
@pytest.mark.parametrize(("part", "status"), [("<urlset/>", 0), ("<urlset><url>", 3)])
def test_each_sitemap_of_an_index_must_be_read(given, part, status, serve, check):
    index = "<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>"
    site = serve(
        {"/": links("/"), "/sitemap.xml": Reply(index, type="text/xml"), "/part.xml": Reply(part, type="text/xml")}
    )
    checked = check(site.url, "--sitemap", given)
    assert checked.status == status
    assert (f"The sitemap {site.url}part.xml could not be read (it is not a" in checked.stderr) == bool(status)
