"""Runs that find nothing broken, and yet must not be green."""

import pytest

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


@pytest.mark.parametrize("given", ["auto", "/sitemap.xml"])
@pytest.mark.parametrize(("part", "status"), [("<urlset/>", 0), ("<urlset><url>", 3)])
def test_each_sitemap_of_an_index_must_be_read(given, part, status, serve, check):
    index = "<sitemapindex><sitemap><loc>/part.xml</loc></sitemap></sitemapindex>"
    site = serve(
        {"/": "Home", "/sitemap.xml": Reply(index, type="text/xml"), "/part.xml": Reply(part, type="text/xml")}
    )
    checked = check(site.url, "--sitemap", given)
    assert checked.status == status
    assert (f"The sitemap {site.url}part.xml could not be read" in checked.stderr) == bool(status)
