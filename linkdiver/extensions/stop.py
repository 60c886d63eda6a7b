"""Keeps our stop signal and Scrapy's engine in step, so that a stop takes a moment rather than a timeout."""

import asyncio
import logging
import time
from math import inf
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.items import TargetItem
from linkdiver.model import Cause, Coverage
from linkdiver.options.check import Options
from linkdiver.shared import Component

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.1  # Scrapy has no signal for the moment at which it begins to close.


class StopExtension(Component):
    def __init__(
        self, crawler: Crawler, options: Options, stop: StopSignal, frontier: Frontier, coverage: Coverage
    ) -> None:
        self._crawler, self._stop, self._frontier, self._coverage = crawler, stop, frontier, coverage
        self._deadline = time.monotonic() + (options.max_time or inf)
        crawler.signals.connect(self._start, signals.engine_started)
        crawler.signals.connect(self._on_idle, signals.spider_idle)
        crawler.signals.connect(self._on_item_error, signals.item_error)

    def _start(self) -> None:
        self._task = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        await self._stop.sleep(POLL_SECONDS)
        while self._crawler.engine.running and not self._stop.is_set:
            if time.monotonic() >= self._deadline and self._frontier.busy:
                self._coverage.add(Cause.OUT_OF_TIME)
                break
            await self._stop.sleep(POLL_SECONDS)
        self._stop.set()
        await self._close()

    async def _close(self) -> None:
        # After Ctrl-C or SIGTERM, Scrapy would wait for every download under way.
        await asyncio.shield(self._crawler.engine.close_spider_async(reason="shutdown", mode="fast"))

    def _on_idle(self) -> None:
        if self._frontier.busy and not self._stop.is_set:
            logger.error("some component has lost requests of the check, so the run will be partial")

    def _on_item_error(self, item: Any, failure: Failure) -> None:
        if isinstance(item, TargetItem) and not item.is_stored:
            self._stop.set(f"internal error: {failure.value!r}")
