"""The `worker` spider: it fetches, renders and extracts for checks that are coordinated elsewhere."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from linkdiver.browser.render.settings import browser_settings
from linkdiver.cluster.address import check_access
from linkdiver.cluster.options import WorkerOptions
from linkdiver.cluster.settings import WORKER_SETTINGS
from linkdiver.crawl.fetch_job import FetchJob
from linkdiver.crawl.process import tune_gc
from linkdiver.errors import InputError
from linkdiver.model.exit_status import ExitStatus
from linkdiver.options.check import Options
from linkdiver.options.declaration import from_spider_arguments, read_options

from .site import SiteSpider

if TYPE_CHECKING:
    from linkdiver.cluster.session import RunTask

if TYPE_CHECKING:
    pass


class SessionSpider(Spider):
    """Holds one run's components, so that no cookie, connection or browser lasts into the next run."""

    def __init__(self, options: Options, opened: asyncio.Event) -> None:
        super().__init__("shift")
        self.job, self._opened = FetchJob(options), opened

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        SiteSpider.update_settings(settings)
        settings.setdict(WORKER_SETTINGS, "cmdline")

    async def start(self) -> AsyncIterator[Any]:
        self._opened.set()
        await asyncio.Future()  # an engine that has had all its start requests would close
        yield


class WorkerSpider(Spider):
    """Takes every option of `linkdiver worker` as an argument."""

    name = "worker"
    scrapy_exit_status = ExitStatus.PASSED

    def __init__(self, options: WorkerOptions) -> None:
        super().__init__()
        if not options.redis:
            raise InputError("a worker needs the URL of a Redis: pass --redis URL, or the argument redis")
        check_access(options.redis)
        FetchJob(Options(cookies=options.cookies, storage_state=options.storage_state))  # a bad file is told now
        # Here, since Scrapy imports every spider to run any one, and this one needs the extra `cluster`.
        from linkdiver.cluster.worker import Worker

        self._worker = Worker(options.redis, options, self._equip)
        self._working: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, options: WorkerOptions | None = None, **arguments: Any) -> Self:
        given = read_options(WorkerOptions, from_spider_arguments(WorkerOptions, arguments), str)
        return super().from_crawler(crawler, options or WorkerOptions(**given))

    @asynccontextmanager
    async def _equip(self, options: Options) -> AsyncIterator["RunTask"]:
        from linkdiver.cluster.task_runner import TaskRunner

        crawler, opened = (
            Crawler(SessionSpider, self.settings.copy_to_dict() | browser_settings(options)),
            asyncio.Event(),
        )
        crawling = asyncio.create_task(crawler.crawl_async(options, opened))
        crawling.add_done_callback(lambda _: opened.set())
        try:
            await opened.wait()
            if crawling.done():
                crawling.result()
            yield TaskRunner(crawler).perform
        finally:
            await crawler.stop_async(mode="fast")

    async def start(self) -> AsyncIterator[Any]:
        tune_gc()
        self._working = asyncio.create_task(self._worker.run())
        try:
            await asyncio.shield(self._working)  # the engine cancels us when it is stopped
        except Exception:
            self.scrapy_exit_status = ExitStatus.NOT_CHECKED
            raise
        return
        yield

    async def closed(self, reason: str) -> None:
        if self._working:
            self._worker.leaving.set()
            await asyncio.wait([self._working])
        self.crawler.stats.set_value("linkdiver/targets", self._worker.answered)
