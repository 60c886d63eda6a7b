"""The `worker` spider: it fetches, renders and extracts for checks that are coordinated elsewhere."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from linkdiver.cluster.address import check_access
from linkdiver.cluster.cookie_log import SharedJar
from linkdiver.cluster.options import WorkerOptions
from linkdiver.cluster.session import RunTask
from linkdiver.cluster.task_runner import TaskRunner
from linkdiver.errors import InputError
from linkdiver.model import ExitStatus
from linkdiver.options.check import Options
from linkdiver.options.declaration import from_spider_arguments, read_options
from linkdiver.options.saved_state import SavedState
from linkdiver.project import components, parts
from linkdiver.project.process import tune_gc
from linkdiver.project.stock_settings import apply_settings
from linkdiver.reading.reader import Reader
from linkdiver.reading.render import RenderStep
from linkdiver.shared import build, share

# The worker's own crawl has the feeds, the stats and the other extensions.
SESSION_SETTINGS = {
    **{name: {} for name in ("FEEDS", "EXTENSIONS", "ITEM_PIPELINES")},
    "EXTENSIONS_BASE": {"scrapy.extensions.throttle.AutoThrottle": 0},
    "STATS_DUMP": False,
}


class SessionSpider(Spider):
    """Holds one run's components, so that no cookie, connection or browser lasts into the next run."""

    _opened: asyncio.Event

    @classmethod
    def from_crawler(cls, crawler: Crawler, options: Options, opened: asyncio.Event) -> Self:
        crawler.settings.setdict(SESSION_SETTINGS, "cmdline")
        components.install(crawler.settings, components.HTTP_HANDLER, components.FETCHING)
        components.install_browser(crawler.settings, options.chosen_browser)
        parts.share_fetching(crawler, options, SharedJar)
        share(crawler, Reader(parts.parsing_step(crawler, options), build(crawler, RenderStep)))
        return super().from_crawler(crawler, "session", _opened=opened)

    async def start(self) -> AsyncIterator[Any]:
        self._opened.set()
        await asyncio.Future()  # An engine that has had all its start requests would close.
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
        SavedState.read(options.cookies, options.storage_state)  # A bad file is reported now, not at the first run.
        # Scrapy imports every spider to run any one, and this import needs the extra `cluster`.
        from linkdiver.cluster.worker import Worker

        self._worker = Worker(options.redis, options, self._open_session)
        self._working: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, options: WorkerOptions | None = None, **arguments: Any) -> Self:
        apply_settings(crawler.settings, WorkerOptions)
        components.install(crawler.settings)
        given = read_options(WorkerOptions, from_spider_arguments(WorkerOptions, arguments), str)
        return super().from_crawler(crawler, options or WorkerOptions(**given))

    @asynccontextmanager
    async def _open_session(self, options: Options) -> AsyncIterator[RunTask]:
        crawler, opened = Crawler(SessionSpider, Settings(self.settings)), asyncio.Event()
        crawling = asyncio.create_task(crawler.crawl_async(options, opened))
        crawling.add_done_callback(lambda _: opened.set())
        try:
            await opened.wait()
            if crawling.done():
                crawling.result()
            yield build(crawler, TaskRunner).run
        finally:
            await crawler.stop_async(mode="fast")

    async def start(self) -> AsyncIterator[Any]:
        tune_gc()
        self._working = asyncio.create_task(self._worker.run())
        try:
            await asyncio.shield(self._working)  # The engine cancels us when it is stopped.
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
