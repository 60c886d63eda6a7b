"""A downloader without slots, since the pacer has already chosen each request's moment."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response


class DirectDownloader(Downloader):
    """Overrides a private method, which is why Scrapy's version is pinned."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._under_way: set[asyncio.Task[Any] | None] = set()

    async def _enqueue_request(self, request: Request) -> Response:
        self._under_way.add(task := asyncio.current_task())
        try:
            if self._accepting_requests:
                return await self.handlers.download_request_async(request)
        except asyncio.CancelledError:
            if self._accepting_requests:
                raise
        finally:
            self._under_way.discard(task)
        raise DownloadCancelledError("the crawl is stopping")

    async def stop(self) -> int:
        await super().stop()
        return sum(task.cancel() for task in self._under_way if task)
