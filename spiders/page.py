"""The `page` spider: the links of one page as a browser shows it, judged as in a check."""

from collections.abc import Iterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from linkdiver.browser.render.settings import MIDDLEWARE
from linkdiver.dive.item import PageItem
from linkdiver.errors import prefix_errors
from linkdiver.items import EXPORTED_FIELDS
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.dive import load_dive_options
from linkdiver.store.run import FETCH

from . import site


class PageSpider(site.SiteSpider):
    """Takes `url`, `fetch`, and the other options of `linkdiver dive` that are not about printing."""

    name = "page"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        middlewares = settings["SPIDER_MIDDLEWARES"]
        middlewares.set("linkdiver.middlewares.render_dive.DiveMiddleware", middlewares[MIDDLEWARE], "spider")
        middlewares.set(MIDDLEWARE, None, "spider")
        settings["ITEM_PIPELINES"].set("linkdiver.dive.pipeline.PlacementPipeline", 350, "spider")
        settings.set("FEED_EXPORT_FIELDS", [*EXPORTED_FIELDS, "placements"], "spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, fetch: Any = False, **arguments: Any) -> Self:
        with prefix_errors("fetch"):
            fetches = values.switch(fetch)
        options = arguments.get("options")
        if not isinstance(options, Options):
            options = load_dive_options(site.given_options(arguments), spell=str)
        spider = super().from_crawler(crawler, options=options)
        spider.job.info.crawl[FETCH] = fetches
        return spider

    def parse(self, response: Response, **_: Any) -> Iterator[PageItem]:
        yield PageItem(response.url, need=response.meta["need"], reply=response)
