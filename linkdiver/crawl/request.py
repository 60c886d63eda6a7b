"""Builds our requests, and downloads those whose replies are awaited in place, such as robots.txt."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Request, Response

from linkdiver.model import FetchError, Reason
from linkdiver.net.responses import location_of

logger = logging.getLogger(__name__)

REDIRECTS = 5  # RFC 9309 asks a crawler to follow this many for robots.txt.


def request_for(url: str, need: int, **meta: Any) -> Request:
    # The URL is already spelled as a browser would, and the frontier knows what it has seen.
    return Request(url, meta={"need": need, "verbatim_url": True, **meta}, dont_filter=True)


def as_fetch_error(error: BaseException, url: str) -> FetchError:
    if isinstance(error, FetchError):
        return error
    if isinstance(error, IgnoreRequest):  # A middleware of the user's has refused the request.
        return FetchError(Reason.EXCLUDED, str(error) or None)
    logger.error("could not request %s", url, exc_info=error)
    return FetchError(Reason.OFFLINE, f"{type(error).__name__} in linkdiver")


class InlineDownloader:
    """Downloads through Scrapy's engine. Every failure is raised as a FetchError."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def download(self, request: Request) -> Response:
        # The engine cannot take a request back, so the handler watches this future and gives the download up.
        request.meta["awaited"] = awaited = asyncio.get_running_loop().create_future()
        try:
            reply = await asyncio.shield(self._download(request))
        finally:
            awaited.cancel()
        if isinstance(reply, FetchError):
            raise reply
        return reply

    async def _download(self, request: Request) -> Response | FetchError:
        try:
            return await self._crawler.engine.download_async(request)
        except (Exception, asyncio.CancelledError) as error:
            is_given_up = isinstance(error, DownloadCancelledError) or not self._crawler.engine.running
            return FetchError(Reason.LIMIT) if is_given_up else as_fetch_error(error, request.url)

    async def follow(self, url: str, need: int, may_follow: Callable[[str], bool], **meta: Any) -> list[Response]:
        """The reply, and that of each redirect which is followed from it."""
        replies = [await self.download(request_for(url, need, **meta))]
        while len(replies) <= REDIRECTS and may_follow(url := (location_of(replies[-1]) or "").partition("#")[0]):
            replies.append(await self.download(request_for(url, need, **meta)))
        return replies
