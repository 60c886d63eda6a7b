"""The `site` spider: a breadth-first check of a live site or a built folder."""

import gc
import resource
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from typing import Any, ClassVar, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from linkdiver import limits
from linkdiver.config import load_options
from linkdiver.crawl.closing import close
from linkdiver.crawl.host import Host
from linkdiver.crawl.job import Job
from linkdiver.crawl.request import request_for
from linkdiver.declaration import from_spider_arguments
from linkdiver.document import Need
from linkdiver.exit_status import ExitStatus
from linkdiver.items import EXPORTED_FIELDS, TargetItem
from linkdiver.middlewares.pace import NoOutcome
from linkdiver.options import Options
from linkdiver.outcome import FetchError
from linkdiver.printable import printable
from linkdiver.render.settings import RENDER_SETTINGS
from linkdiver.verdict import Reason

OPEN_FILES = 4096


class SiteSpider(Spider):
    """Takes every option of `linkdiver check` as an argument, and `url` for what to check."""

    name = "site"
    custom_settings: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "DOWNLOAD_HANDLERS_BY_NAME": {"web": "linkdiver.net.handler.HttpHandler"},
        "DOWNLOADER_MIDDLEWARES": {
            "linkdiver.middlewares.pace.PaceMiddleware": 100,
            "linkdiver.middlewares.folder.FolderMiddleware": 200,
            "linkdiver.middlewares.robots.RobotsMiddleware": 300,
            "linkdiver.middlewares.earlier.EarlierMiddleware": 400,
            "linkdiver.middlewares.headers.HeadersMiddleware": 500,
            "linkdiver.middlewares.decompress.DecompressMiddleware": 600,
            "linkdiver.middlewares.cookies.CookiesMiddleware": 700,
        },
        "SPIDER_MIDDLEWARES": {"linkdiver.middlewares.link_extractor.LinkExtractorMiddleware": 500},
        "ITEM_PIPELINES": {
            "linkdiver.pipelines.outcome.OutcomePipeline": 100,
            "linkdiver.pipelines.verdict.VerdictPipeline": 200,
            "linkdiver.pipelines.store.StorePipeline": 300,
            "linkdiver.pipelines.follow.FollowPipeline": 400,
        },
        "EXTENSIONS": {"linkdiver.crawl.watch.Watch": 0},
        # The pacer sets each host's limits.
        "CONCURRENT_REQUESTS": 0,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 10**6,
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

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.job = Job(options, self._send)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        options = arguments.get("options")
        if not isinstance(options, Options):
            given = {"start" if name == "url" else name: value for name, value in arguments.items()}
            options = load_options(from_spider_arguments(Options, given), spell=str)
        if any(feed["format"] != "html" for feed in crawler.settings.getdict("FEEDS").values()):
            options = replace(options, fresh=True)  # the item of an unchanged page would come without its links
        spider = super().from_crawler(crawler, options)
        crawler.signals.connect(spider._idle, signals.spider_idle)
        for signal in (signals.item_error, signals.spider_error):
            crawler.signals.connect(spider._crashed, signal)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES if most < 0 else min(OPEN_FILES, most), most))
        # The crawl keeps millions of objects that are not garbage, and the collector would walk them over and over.
        gc.set_threshold(20_000, 50, 1000)
        self.job.begin()
        return
        yield

    def _send(self, url: str, host: Host) -> None:
        canary = url == host.canary
        need = Need.STATUS if canary else self.job.frontier.need_of(url)
        if self.crawler.engine.running:
            self.crawler.engine.crawl(request_for(url, need, self.parse, self.failed, host=host, canary=canary))

    def parse(self, response: Response, **_: Any) -> Iterator[TargetItem]:
        yield TargetItem(response.url, need=response.meta["need"], reply=response)

    def failed(self, failure: Failure) -> Iterator[TargetItem]:
        error, request = failure.value, failure.request  # type: ignore[attr-defined]
        if isinstance(error, NoOutcome) or self.job.stopping:
            return
        if not isinstance(error, FetchError):
            error = FetchError(Reason.OFFLINE, f"{type(error).__name__} in linkdiver")
            self.logger.error("could not request %s: %s", request.url, failure.getTraceback())
        yield TargetItem(request.url, need=request.meta["need"], reply=error)

    def _idle(self) -> None:
        if self.job.frontier.busy:  # a host is paused
            raise DontCloseSpider

    def _crashed(self, failure: Failure) -> None:
        """A lost item would leave the frontier waiting for ever."""
        self.job.stop(f"internal error: {failure.value!r}")

    @property
    def scrapy_exit_status(self) -> ExitStatus:
        """To Scrapy a broken link is data, not a failed job, unless the user has said what to fail on."""
        if self.job.exit_status is ExitStatus.FAILED and "fail_on" not in self.job.options.given:
            return ExitStatus.NOT_CHECKED if self.job.gaps else ExitStatus.PASSED
        return self.job.exit_status

    def closed(self, reason: str) -> None:
        self.job.exit_status = close(self.job)
        for gap in self.job.gaps:
            self.logger.warning("Not fully checked: %s", printable(gap))
        if run := self.job.run:
            counts = {"pages": run.info.pages, "links": run.info.links, **run.info.verdicts}
            for name, count in (counts | {"exit_status": int(self.job.exit_status)}).items():
                self.crawler.stats.set_value(f"linkdiver/{name}", count)
