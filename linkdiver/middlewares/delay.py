"""Keeps --delay between our requests to the own site, whichever part of the crawl makes them."""

import asyncio
from contextlib import nullcontext

from scrapy.exceptions import NotConfigured
from scrapy.http import Request

from linkdiver.crawl.request_source import turn_of
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.model import FetchError, Reason
from linkdiver.options.check import Options
from linkdiver.shared import Component


class DelayMiddleware(Component):
    def __init__(self, options: Options, scope: Scope, stop: StopSignal) -> None:
        if not options.delay:
            raise NotConfigured
        self._delay, self._scope, self._stop = options.delay, scope, stop
        self._line, self._targets_line = asyncio.Lock(), asyncio.Lock()
        self._next = 0.0

    async def process_request(self, request: Request) -> None:
        meta, loop = request.meta, asyncio.get_running_loop()
        if "need" not in meta or not self._scope.is_own(request.url):
            return
        meta["crawl_delay"] = max(self._delay, meta.get("crawl_delay", 0))  # A coordinator holds its workers to this.
        # Targets join the line one by one, so that a page in the browser does not wait behind them all.
        async with self._targets_line if turn_of(request) else nullcontext(), self._line:
            if "awaited" in meta and meta["awaited"].done():
                raise FetchError(Reason.LIMIT)
            await self._stop.sleep(self._next - loop.time())
            if self._stop.is_set:
                raise FetchError(Reason.LIMIT)
            self._next = loop.time() + self._delay
