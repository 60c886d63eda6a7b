"""Runs that find nothing broken, and yet must not be green."""

import pytest

from tests.command import query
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


def test_links_to_a_login_are_normal_for_a_visitor_without_credentials(members, check):
    assert check(members(2, 20)).status == 0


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
    site = serve({"/": '<meta http-equiv=refresh content="0; url=oauth2/">', "/oauth2/": "A crate"})
    assert check(site.url).status == 0


@pytest.mark.parametrize(("forms", "status"), [(2, 0), (10, 3)])
def test_login_forms_in_the_place_of_many_pages_are_not_green_and_fix_nothing(serve, check, forms, status):
    pages = {f"/{number}": links("gone") if number == 0 else "Fine" for number in range(20)}
    site = serve(pages | {"/": links(*pages, "login"), "/login": FORM})
    assert check(site.url, "-H", "Cookie: session=good").status == 1
    site.routes |= {f"/{number}": FORM for number in range(forms)}
    checked = check(site.url, "-H", "Cookie: session=old")
    assert (checked.status, query(checked.out, "state:fixed")) == (status, [])


def test_a_site_that_robots_txt_keeps_mostly_closed_is_said_to_be(serve, check):
    robots = Reply("User-agent: *\nAllow: /$\nDisallow: /", type="text/plain")
    checked = check(serve({"/": links("a", "b"), "/robots.txt": robots}).url)
    assert (checked.status, "robots.txt forbids 2 own URLs" in checked.stdout) == (0, True)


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
        {"/": "Home", "/sitemap.xml": Reply(index, type="text/xml"), "/part.xml": Reply(part, type="text/xml")}
    )
    checked = check(site.url, "--sitemap", given)
    assert checked.status == status
    assert (f"The sitemap {site.url}part.xml could not be read (it is not a" in checked.stderr) == bool(status)
