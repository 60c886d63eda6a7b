"""Shows how far the crawl has come: in one line on a terminal, and now and then in the log."""

import asyncio
import logging
import shutil
import sys
from itertools import count

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.crawl.frontier import Frontier
from linkdiver.model.plural import counted
from linkdiver.model.printable import ERASE_LINE
from linkdiver.shared import Component
from linkdiver.store.writable_run import WritableRun

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.1
TICKS_PER_LOG_LINE = 300


class ProgressExtension(Component):
    def __init__(self, crawler: Crawler, frontier: Frontier, run: WritableRun) -> None:
        self._stats, self._frontier, self._run = crawler.stats, frontier, run
        self._on_terminal = crawler.settings.getbool("PROGRESS_LINE")
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._end, signals.spider_closed)

    def _start(self) -> None:
        self._task = asyncio.create_task(self._show())

    def _end(self) -> None:
        self._task.cancel()
        if self._on_terminal:
            sys.stderr.write(ERASE_LINE)

    def _progress(self) -> str:
        frontier, broken = self._frontier, self._stats.get_value("linkdiver/targets/broken", 0)
        counts = f"{counted(frontier.pages, 'page')}, {frontier.done:,} checked, {frontier.busy:,} to go"
        state = f"{counts}, {broken:,} broken" if frontier.done else "reading the first page"
        return f"{state}, {self._run.seconds:.0f} s"

    async def _show(self) -> None:
        for tick in count(1):
            await asyncio.sleep(TICK_SECONDS)
            if self._on_terminal:
                sys.stderr.write(ERASE_LINE + self._progress()[: shutil.get_terminal_size().columns - 1])
                sys.stderr.flush()
            elif tick % TICKS_PER_LOG_LINE == 0:
                logger.info(self._progress())
