"""An extension that shows progress, and makes a stop take a moment rather than a timeout."""

import asyncio
import logging
import shutil
import sys
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.crawl.job import Job, job_of
from linkdiver.crawl.process import ERASE_LINE
from linkdiver.model.plural import counted

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.1
TICKS_PER_LOG_LINE = 300


class Watch:
    def __init__(self, crawler: Crawler, job: Job, on_terminal: bool) -> None:
        self._crawler, self._job, self._on_terminal = crawler, job, on_terminal
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        watch = cls(crawler, job_of(crawler), crawler.settings.getbool("PROGRESS_LINE"))
        crawler.signals.connect(watch.start, signals.engine_started)
        crawler.signals.connect(watch.end, signals.spider_closed)
        return watch

    def start(self) -> None:
        self._task = asyncio.create_task(self._watch())

    def end(self) -> None:
        if self._task:
            self._task.cancel()
        if self._on_terminal:
            sys.stderr.write(ERASE_LINE)

    def _progress(self) -> str:
        frontier, broken = self._job.frontier, self._crawler.stats.get_value("linkdiver/targets/broken", 0)
        counts = f"{counted(frontier.pages, 'page')}, {frontier.done:,} checked, {frontier.busy:,} to go"
        state = f"{counts}, {broken:,} broken" if frontier.done else "reading the first page"
        return f"{state}, {self._job.seconds:.0f} s"

    async def _watch(self) -> None:
        engine, ticks = self._crawler.engine, 0
        while True:
            await asyncio.sleep(TICK_SECONDS)
            if self._job.stopping or not engine.running:
                break
            if self._on_terminal:
                sys.stderr.write(ERASE_LINE + self._progress()[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            elif (ticks := ticks + 1) % TICKS_PER_LOG_LINE == 0:
                logger.info(self._progress())
        self._job.stop()
        # After Ctrl-C or SIGTERM, Scrapy would wait for every download under way.
        await asyncio.shield(engine.close_spider_async(reason="shutdown", mode="fast"))
