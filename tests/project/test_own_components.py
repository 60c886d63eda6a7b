"""A user's components join ours, and nothing that they do makes the check untrue."""

import csv
import re

import pytest

from tests.project.conftest import PAGES
from tests.server import Reply, links

WHOLE = {
    **dict.fromkeys([*PAGES, "/rye.png", "/deep"], "ok ok"),
    "/gone": "broken not-found",
    "/private": "skipped robots",
}


@pytest.mark.parametrize("order", [-1000, 0, 900])
@pytest.mark.parametrize("error", ["DropItem", "RuntimeError"])
def test_a_pipeline_sees_whole_items_and_cannot_harm_the_check(bakery, crawl, order, error):
    code = f"""
class Drop:
    def process_item(self, item):
        print(item.url, item.verdict, len(item.document["links"]) if item.document else None)
        raise {error}("not wanted")"""
    crawled = crawl(bakery, "-Oitems.jsonl", code=code, ITEM_PIPELINES={"own.Drop": order})
    assert (crawled.status, crawled.findings, crawled.items()) == (0, WHOLE, [])
    assert {f"{bakery.url} ok 8", f"{bakery.url}gone broken None"} <= set(crawled.stdout.splitlines())


def test_a_downloader_middleware_can_replace_and_refuse_requests(bakery, crawl):
    code = """
class Meddle:
    def process_request(self, request):
        if request.url.endswith("/p1"):
            raise IgnoreRequest
        if "again" not in request.meta:
            return request.replace(meta=request.meta | {"again": True}, headers={"X-Again": "yes"})
DOWNLOADER_MIDDLEWARES = {Meddle: 450}"""
    assert crawl(bakery, code=code).findings == WHOLE | {"/p1": "skipped excluded"}
    assert {request.headers["x-again"] for request in bakery.requests} == {"yes"}


def test_a_downloader_middleware_can_choose_a_proxy(serve, crawl):
    site = serve({})
    proxy = serve({site.url: links("a"), f"{site.url}a": ""})
    code = f"""
class Proxy:
    def process_request(self, request):
        request.meta["proxy"] = "http://127.0.0.1:{proxy.port}"
        request.headers["Proxy-Authorization"] = "Basic YTpi"
DOWNLOADER_MIDDLEWARES = {{Proxy: 350}}"""
    assert (crawl(site, code=code).findings, site.requests) == ({"a": "ok ok"}, [])
    assert {request.headers["proxy-authorization"] for request in proxy.requests} == {"Basic YTpi"}


@pytest.mark.parametrize("order", [-5, 543, 2000])
def test_a_spider_middleware_can_drop_requests_and_items(serve, crawl, order):
    code = """
class Filter:
    async def process_spider_output(self, response, result):
        for output in [output async for output in result]:
            if not output.url.endswith("-no" if isinstance(output, scrapy.Request) else "/unlisted"):
                yield output"""
    refused = [f"{number}-no" for number in range(40)]
    site = serve({"/": links(*refused, "unlisted"), "/unlisted": links("gone")})
    crawled = crawl(site, "-Oitems.jsonl", code=code, SPIDER_MIDDLEWARES={"own.Filter": order})
    assert crawled.findings == dict.fromkeys(refused, "skipped excluded") | {
        "unlisted": "ok ok",
        "gone": "broken not-found",
    }
    assert (crawled.status, site.hits["/0-no"]) == (0, 0)
    assert site.url + "unlisted" not in [item["url"] for item in crawled.items()]


FAULTY = """
class Faulty:
    async def process_spider_output(self, response, result):
        if {before} and response.url.endswith("/deep"):
            raise RuntimeError("a fault of someone's")
        async for output in result:
            if output.url.endswith("/deep") and not isinstance(output, scrapy.Request):
                raise RuntimeError("a fault of someone's")
            yield output
SPIDER_MIDDLEWARES = {{Faulty: 10}}"""


def test_a_fault_in_a_spider_middleware_that_loses_a_target_makes_the_run_partial(bakery, crawl):
    crawled = crawl(bakery, code=FAULTY.format(before=True))
    assert crawled.status == 3 and "a fault of someone's" in crawled.stderr


def test_a_fault_in_a_spider_middleware_that_loses_nothing_is_only_logged(bakery, crawl):
    crawled = crawl(bakery, code=FAULTY.format(before=False))
    assert (crawled.status, crawled.findings, "a fault of someone's" in crawled.stderr) == (0, WHOLE, True)


def test_extensions_hear_the_usual_signals_and_the_usual_stats_appear(bakery, crawl):
    names = """request_scheduled request_reached_downloader request_left_downloader response_downloaded
               response_received item_scraped spider_idle""".split()  # noqa: SIM905
    code = f"""
class Listener:
    @classmethod
    def from_crawler(cls, crawler):
        for name in {names}:
            heard = lambda name=name: crawler.stats.inc_value("heard/" + name)
            crawler.signals.connect(heard, getattr(scrapy.signals, name), weak=False)
        return cls()
EXTENSIONS = {{Listener: 0}}"""
    stats = {name: int(count) for name, count in re.findall(r"'([\w/]+)': (\d+)", crawl(bakery, code=code).stderr)}
    requests, targets = len(bakery.requests), len(WHOLE) + 1
    # A second look and a canary each take a turn, and one reply of each such pair never reaches the spider.
    turns, received = targets + requests - len(bakery.hits), len(bakery.hits)
    assert [stats[f"heard/{name}"] for name in names] == [turns, *[requests] * 3, received, targets, 1]
    assert (stats["downloader/request_count"], stats["response_received_count"]) == (requests, received)
    assert (stats["scheduler/enqueued"], stats["item_scraped_count"]) == (turns, targets)


SUBCLASS = """
from linkdiver.spiders import site
SPIDER_MODULES = ["own"]
class Titles(site.SiteSpider):
    name = "titles"
    def parse(self, response):
        {body}
    def extra(self, response):
        yield {{"extra": response.json()}}"""


def test_a_subclass_yields_items_and_requests_of_its_own_on_every_night(serve, crawl):
    def home(request):
        return (
            Reply(status=304)
            if "if-none-match" in request.headers
            else Reply("<h1>Rye</h1><a href=/></a>", headers={"ETag": '"a"'})
        )

    site = serve({"/": home, "/api": Reply("[1]", type="application/json")})
    body = (
        'yield {"title": response.css("h1::text").get()}; yield response.follow("/api", self.extra, meta=response.meta)'
    )
    for _ in range(2):
        crawled = crawl(
            site, spider="titles", code=SUBCLASS.format(body=body), LOG_LEVEL="DEBUG", LOG_LEVELS={"scrapy": "DEBUG"}
        )
        assert crawled.status == 0 and "{'title': 'Rye'}" in crawled.stderr and "{'extra': [1]}" in crawled.stderr


def test_an_error_in_a_subclass_is_logged_and_the_check_goes_on(bakery, scrapy):
    """Its project does not even import our settings."""
    code = SUBCLASS.format(body='yield from super().parse(response); yield {"title": response.css("h1::text").get()}')
    crawled = scrapy("crawl", "titles", f"-aurl={bakery.url}", "-Oitems.jsonl", code=code, base="")
    assert (crawled.findings, "'spider_exceptions/NotSupported': 1" in crawled.stderr) == (WHOLE, True)
    assert {"title": "Bakery"} in crawled.items()


def test_feeds_hold_plain_values(serve, crawl, tmp_path):
    site = serve({"/": "<title>=1+1</title><img src=i>" + links("a", "menu.pdf", "mailto:a@a.test")})
    crawled = crawl(site, "-Oitems.jsonl", "-Oitems.csv", "-Oitems.xml", "-Oitems.marshal")
    [home] = [item for item in crawled.items() if item["url"] == site.url]
    tagged = [(link["tag"], link["type"]) for link in home["document"]["links"]]
    assert tagged == [("img", "image"), ("a", "page"), ("a", "document"), ("a", "contact")]
    rows = {row.pop("url"): list(row.values()) for row in csv.DictReader((tmp_path / "items.csv").open())}
    assert rows[site.url] == ["200", "text/html", "", "ok", "ok", "", "", "page", "'=1+1", "4"]
    assert rows[site.url + "a"] == ["404", "text/html", "", "broken", "not-found", "", "", "", "", ""]
    assert "<type>image</type>" in (tmp_path / "items.xml").read_text() and "ERROR" not in crawled.stderr
