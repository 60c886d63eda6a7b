"""Scrapy's scheduler for a check. It takes each request through the middlewares, the spider and the pipelines itself.

The engine would pass it between three tasks and a dozen Deferreds, which costs an eighth of a crawl's time. Only a
plain reply is taken the short way; all else is handed back to the engine.
"""

import asyncio
from collections import deque
from typing import Any, Self

from scrapy import Request, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.python.failure import Failure


class Courier(BaseScheduler):
    """Uses private parts of the engine, which is why Scrapy's version is pinned."""

    def __init__(self, engine: Any) -> None:
        self._engine, self._downloader, self._scraper = engine, engine.downloader, engine.scraper
        self._queue: deque[Request] = deque()
        self._trips: set[asyncio.Task[None]] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.engine)

    def has_pending_requests(self) -> bool:
        return bool(self._queue)

    def enqueue_request(self, request: Request) -> bool:
        self._queue.append(request)
        return True

    def next_request(self) -> None:
        """The engine asks whenever it has room. Waiting requests then set out, until it has none."""
        while self._queue:
            request = self._queue.popleft()
            self._engine._slot.add_request(request)  # the engine waits for these before it idles or closes
            self._downloader.active.add(request)
            self._trips.add(asyncio.create_task(self._carry(request)))
            if self._engine.needs_backout():
                return

    async def _carry(self, request: Request) -> None:
        slot = self._engine._slot
        try:
            result = await self._download(request)
            if isinstance(result, Response):
                await self._scrape(result, request)
            else:
                await maybe_deferred_to_future(self._engine._handle_downloader_output(result, request))
        finally:
            self._trips.discard(asyncio.current_task())
            self._downloader.active.discard(request)
            slot.nextcall.schedule()
            slot.remove_request(request)

    async def _download(self, request: Request) -> Any:
        try:
            return await self._downloader.middleware.download_async(self._downloader._enqueue_request, request)
        except Exception:
            return Failure()  # type: ignore[no-untyped-call]

    async def _scrape(self, response: Response, request: Request) -> None:
        engine, scraper = self._engine, self._scraper
        response.request = response.request or request
        engine.signals.send_catch_log(
            signals.response_received, response=response, request=request, spider=engine.spider
        )
        try:
            async for output in await scraper.spidermw.scrape_response_async(
                scraper.call_spider_async, response, request
            ):
                await scraper._process_spidermw_output_async(output, response)
        except Exception as error:
            scraper._handle_spider_error(error, request, response)
