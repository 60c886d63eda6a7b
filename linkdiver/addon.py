"""A Scrapy add-on that gives another project a link report of the pages that its own spider visits."""

from typing import Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, NotConfigured
from scrapy.http import Request
from scrapy.settings import BaseSettings

from linkdiver.crawl.pacer import Turn
from linkdiver.crawl.request_source import RequestSource
from linkdiver.extensions.stop import StopExtension
from linkdiver.options.config import load_options
from linkdiver.project import components, parts
from linkdiver.reading.reader import Reader
from linkdiver.settings import FEED_EXPORTERS_BASE
from linkdiver.shared import share, shared

PAGES = "linkdiver.middlewares.addon.AddonPagesMiddleware"
HEADERS = "linkdiver.middlewares.addon.AddonHeadersMiddleware"
# These keep the project's own middlewares from swallowing, repeating or redirecting our requests.
HANDS_OFF = dict.fromkeys(("handle_httpstatus_all", "dont_redirect", "dont_retry", "dont_cache", "allow_offsite"), True)


def _prepare(request: Request, turn: Turn) -> None:
    request.meta.update(HANDS_OFF, download_handler="linkdiver", dont_obey_robotstxt=not turn.host.own)
    request.callback = lambda response: None


class LinkReport:
    """Takes the options of `linkdiver check` from the setting LINKDIVER, a dict."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        start = list(getattr(crawler.spider, "start_urls", ()))
        given = {"start": start, "scope": "origin", **crawler.settings.getdict("LINKDIVER")}
        if not given["start"]:
            raise NotConfigured('the spider has no start_urls; name its site in LINKDIVER["start"]')
        # The spider decides what is crawled, and downloads it itself.
        options = load_options(given | {"max_depth": 0, "fresh": True, "render": "never"}, spell=str)
        parts.share_fetching(crawler, options)
        parts.share_run(crawler, options)
        share(crawler, Reader(parts.parsing_step(crawler, options)))
        shared(crawler, RequestSource).prepare = _prepare
        return cls()

    def update_settings(self, settings: BaseSettings) -> None:
        ours = components.COMPLETION, components.FRONTIER, PAGES, components.LINK_EXTRACTOR
        added = {
            "DOWNLOAD_HANDLERS_BY_NAME": {"linkdiver": components.HTTP_HANDLER},
            "DOWNLOADER_MIDDLEWARES": {components.PACE: 10, components.DELAY: 980, HEADERS: 990},
            "SPIDER_MIDDLEWARES": components.before_the_users(settings, "SPIDER_MIDDLEWARES", *ours),
            "ITEM_PIPELINES": components.before_the_users(settings, "ITEM_PIPELINES", *components.PIPELINES),
            "EXTENSIONS": {"linkdiver.addon.CheckAtTheEnd": 0, components.PUBLISH: 0},
            "FEED_EXPORTERS": {"html": FEED_EXPORTERS_BASE["html"]},
        }
        for name, values in added.items():
            settings[name].update(values, "addon")
        settings.set("DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS", True, "addon")


class CheckAtTheEnd(StopExtension):
    """Begins the check when the project's spider is done."""

    _has_begun = False

    def _on_idle(self) -> None:
        if self._has_begun:
            return super()._on_idle()
        self._has_begun = True
        if requests := list(shared(self._crawler, RequestSource).begin()):
            for request in requests:
                self._crawler.engine.crawl(cast(Request, request))  # Only a folder's check begins with items.
            raise DontCloseSpider
        return None

    async def _close(self) -> None:
        """The crawl is the project's, and goes on even if the check cannot."""
