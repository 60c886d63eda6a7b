"""Asks the own site for a made-up path, to learn what it gives for a page that it does not have."""

import asyncio

from scrapy.http import Response

from linkdiver.crawl.request import InlineDownloader
from linkdiver.crawl.scope import Scope
from linkdiver.model import FetchError, Need


class Probe:
    def __init__(self, scope: Scope, downloader: InlineDownloader) -> None:
        self._scope, self._downloader = scope, downloader
        self._replies: dict[str, asyncio.Task[list[Response]]] = {}

    async def replies(self, url: str) -> list[Response]:
        """The reply and those of its redirects, or none if the request failed. Each URL is asked for once."""
        if url not in self._replies:
            self._replies[url] = asyncio.create_task(self._fetch(url))
        return await asyncio.shield(self._replies[url])

    async def _fetch(self, url: str) -> list[Response]:
        try:
            replies = await self._downloader.follow(url, Need.ANCHORS | Need.LIKENESS, self._may_follow)
        except FetchError:
            return []
        # We keep copies, since Scrapy holds requests back while too many of the replies that it gave out are alive.
        return [reply.replace() for reply in replies]

    def _may_follow(self, url: str) -> bool:
        return self._scope.is_own(url) and not self._scope.reason_to_skip(url)
