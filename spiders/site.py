"""The `site` spider: a breadth-first check of a live site or a built folder."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from linkdiver.browser.render.settings import RENDER_SETTINGS, browser_settings
from linkdiver.cluster.settings import coordinate
from linkdiver.crawl.dispatcher import Dispatcher
from linkdiver.crawl.process import tune_gc
from linkdiver.items import EXPORTED_FIELDS, TargetItem
from linkdiver.model import limits
from linkdiver.model.exit_status import ExitStatus
from linkdiver.options.check import Options
from linkdiver.options.config import load_options
from linkdiver.options.declaration import from_spider_arguments
from linkdiver.options.site_folder import site_folder


def given_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """A spider's arguments under the names of the options: `url` is `start`."""
    return from_spider_arguments(Options, {"start" if key == "url" else key: value for key, value in arguments.items()})


class SiteSpider(Spider):
    """Takes every option of `linkdiver check` as an argument, and `url` for what to check."""

    name = "site"
    custom_settings: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "DOWNLOAD_HANDLERS_BY_NAME": {"web": "linkdiver.net.handler.HttpHandler"},
        "DOWNLOADER_MIDDLEWARES": {
            "linkdiver.middlewares.pace.PaceMiddleware": 100,
            "linkdiver.middlewares.folder.FolderMiddleware": 200,
            "linkdiver.middlewares.robots.RobotsMiddleware": 300,
            "linkdiver.middlewares.revalidation.RevalidationMiddleware": 400,
            "linkdiver.middlewares.headers.HeadersMiddleware": 500,
            "linkdiver.middlewares.decompress.DecompressMiddleware": 600,
            "linkdiver.middlewares.cookies.CookiesMiddleware": 700,
        },
        "SPIDER_MIDDLEWARES": {
            "linkdiver.middlewares.soft_404.Soft404Middleware": 450,
            "linkdiver.middlewares.link_extractor.LinkExtractorMiddleware": 500,
        },
        "ITEM_PIPELINES": {
            "linkdiver.pipelines.outcome.OutcomePipeline": 100,
            "linkdiver.pipelines.verdict.VerdictPipeline": 200,
            "linkdiver.pipelines.store.StorePipeline": 300,
            "linkdiver.pipelines.logout.LogoutPipeline": 390,
            "linkdiver.pipelines.follow.FollowPipeline": 400,
        },
        "EXTENSIONS": {"linkdiver.crawl.watch.Watch": 0},
        # The pacer sets each host's limits.
        "CONCURRENT_REQUESTS": 0,
        "SCHEDULER": "linkdiver.crawl.courier.Courier",
        "DOWNLOADER": "linkdiver.crawl.downloader.DirectDownloader",
        "RESPONSE_MAX_ACTIVE_SIZE": 16 * 2**20,
        "DOWNLOAD_MAXSIZE": limits.BODY_BYTES,
        "DOWNLOAD_WARNSIZE": 0,
        "COMPRESSION_MAX_ENCODINGS": 3,
        "FEED_EXPORT_FIELDS": EXPORTED_FIELDS,
    }

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        for name, value in RENDER_SETTINGS.items():
            settings.set(name, settings.getdict(name) | value if isinstance(value, dict) else value, "spider")

    def __init__(self, crawler: Crawler, options: Options) -> None:
        super().__init__()
        self._dispatcher = Dispatcher(crawler, options, self.parse)
        self.job = self._dispatcher.job

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        options = arguments.get("options")
        if not isinstance(options, Options):
            options = load_options(given_options(arguments), spell=str)
        if "_job" in arguments and "out" not in options.given:  # under scrapyd
            options = replace(options, out=options.out / site_folder(options))
        if any(feed["format"] != "html" for feed in crawler.settings.getdict("FEEDS").values()):
            options = replace(options, fresh=True)  # the item of an unchanged page would come without its links
        crawler.settings.setdict(browser_settings(options), "spider")
        if options.redis:
            coordinate(crawler.settings, options.redis)
        return super().from_crawler(crawler, crawler, options)

    async def start(self) -> AsyncIterator[Any]:
        """Yields nothing: the frontier sends each target when its turn has come and its host has room."""
        tune_gc()
        self.job.begin()
        return
        yield

    def parse(self, response: Response, **_: Any) -> Iterator[TargetItem]:
        yield TargetItem.of(response)

    @property
    def scrapy_exit_status(self) -> ExitStatus:
        """To Scrapy a broken link is data, not a failed job, unless the user has said what to fail on."""
        if self.job.exit_status is ExitStatus.FAILED and "fail_on" not in self.job.options.given:
            return ExitStatus.NOT_CHECKED if self.job.gaps else ExitStatus.PASSED
        return self.job.exit_status
