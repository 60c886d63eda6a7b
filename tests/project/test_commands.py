"""Scrapy's commands that look at one page."""

import pytest

from tests.server import redirect


@pytest.mark.parametrize("spider", [(), ("--spider", "site")], ids=["plain", "site"])
def test_fetch_and_shell_show_the_page_and_store_no_run(bakery, scrapy, spider):
    fetched = scrapy("fetch", *spider, bakery.url)
    assert (fetched.status, fetched.stdout.strip()) == (0, bakery.routes["/"])
    shown = scrapy("shell", *spider, bakery.url, "-c", "response.css('h1::text').get()")
    assert (shown.status, shown.stdout.strip(), shown.out.exists()) == (0, "Bakery", False)
    assert all("linkdiver" in request.headers["user-agent"] for request in bakery.requests)


def test_the_spider_can_be_tried_in_the_shell(bakery, scrapy):
    shown = scrapy(
        "shell", "--spider=site", bakery.url, "-c", "next(spider.parse(response)).document['links'][0]['type']"
    )
    assert shown.stdout.strip() == "image"


def test_parse_shows_the_item_and_the_next_requests(bakery, scrapy):
    bakery.routes["/old"] = redirect("/")
    parsed = scrapy("parse", "--nocolour", "--depth=2", "--pipelines", "-aheader=X-Team: docs", bakery.url + "old")
    assert (parsed.status, "ERROR" in parsed.stderr, parsed.out.exists()) == (0, False, False), parsed.stderr
    assert all(words in parsed.stdout for words in ("'reason': 'redirected'", "'tag': 'img'", f"<GET {bakery.url}p1>"))
    assert {request.headers["x-team"] for request in bakery.requests} == {"docs"}


def test_a_bad_argument_of_parse_gets_one_line(bakery, scrapy):
    parsed = scrapy("parse", "--nolog", "-amax_page=1", bakery.url)
    assert (parsed.status, "did you mean" in parsed.stderr, "Traceback" in parsed.stderr) == (2, True, False)
