"""A Scrapy add-on that gives another project a link report of the pages that its own spider visits."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from linkdiver import settings as ours
from linkdiver.options.check import Options
from linkdiver.options.config import load_options

COMPONENTS = {
    "SPIDER_MIDDLEWARES": {"linkdiver.middlewares.guest.GuestMiddleware": 10},
    # Ahead of the project's own, which the last one keeps our items away from.
    "ITEM_PIPELINES": {
        "linkdiver.pipelines.outcome.OutcomePipeline": 1,
        "linkdiver.pipelines.verdict.VerdictPipeline": 2,
        "linkdiver.pipelines.store.StorePipeline": 3,
        "linkdiver.pipelines.logout.LogoutPipeline": 4,
        "linkdiver.pipelines.follow.FollowPipeline": 5,
        "linkdiver.pipelines.drop.DropPipeline": 6,
    },
    "FEED_EXPORTERS": ours.FEED_EXPORTERS,
    "DOWNLOADER_MIDDLEWARES": {
        "linkdiver.middlewares.pace.PaceMiddleware": 10,
        "linkdiver.middlewares.guest.GuestHeadersMiddleware": 990,
    },
    "DOWNLOAD_HANDLERS_BY_NAME": {"web": "linkdiver.net.handler.HttpHandler"},
}


class LinkReport:
    """Takes the options of `linkdiver check` from the setting LINKDIVER, a dict."""

    def __init__(self, crawler: Crawler, options: Options) -> None:
        from linkdiver.middlewares.guest import Guest

        self.guest = Guest(crawler, options)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        start = list(getattr(crawler.spider, "start_urls", ()))
        given = {"start": start, "scope": "origin", **crawler.settings.getdict("LINKDIVER")}
        if not given["start"]:
            raise NotConfigured('the spider has no start_urls; name its site in LINKDIVER["start"]')
        # The spider decides what is crawled, and downloads it itself.
        return cls(crawler, load_options(given | {"max_depth": 0, "fresh": True, "render": "never"}, spell=str))

    def update_settings(self, settings: BaseSettings) -> None:
        for name, components in COMPONENTS.items():
            settings[name].update(components, "addon")
        settings.set("DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS", True, "addon")
