"""Keeps a host's limits for all sites together: its requests at a time, its delay, and the pauses that it asks for."""

import time
from collections.abc import Awaitable, Callable
from hashlib import sha256

from msgspec import Struct
from scrapy.http import Request, Response

from linkdiver.crawl.batch.folder import BatchFolder
from linkdiver.crawl.host import GIVEN_UP_TO_CLOSE
from linkdiver.crawl.pacer import PER_EXTERNAL_HOST, host_name
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.model import FetchError, Reason
from linkdiver.model.limits import PATIENCE_SECONDS
from linkdiver.net.responses import asks_to_wait, retry_after
from linkdiver.options.check import Options

Download = Callable[[Request], Awaitable[Response]]


class Pace(Struct):
    """The times are those of the wall clock, which all processes share."""

    next_turn: float = 0.0  # It keeps Crawl-delay and --delay.
    paused_until: float = 0.0
    # One target may always ask for a longer pause than we wait. Only several in a row speak for their host.
    long_pauses: dict[str, float] = {}  # until when, by the digest of each target
    closed_until: float = 0.0

    def until(self, target: str) -> float:
        return max(self.paused_until, self.closed_until, self.long_pauses.get(target, 0))


class SharedHosts:
    def __init__(self, options: Options, scope: Scope, stop: StopSignal, folder: BatchFolder) -> None:
        self._scope, self._stop, self._folder = scope, stop, folder
        # A site's own requests leave the first places to those for whom its host is external, while they can.
        self._places = {True: range(options.concurrency)[::-1], False: range(PER_EXTERNAL_HOST)}
        self._patience = {True: PATIENCE_SECONDS, False: min(options.external_wait, PATIENCE_SECONDS)}

    async def within_limits(self, request: Request, download: Download) -> Response:
        host, is_own = host_name(request.url), self._scope.is_own(request.url)
        async with self._folder.locks.one_of(f"places {host}", self._places[is_own]):
            if delay := request.meta.get("crawl_delay"):
                await self._wait_for_turn(host, delay)
            target = sha256(request.url.encode()).hexdigest()  # The URL may hold a secret.
            pace = await self._wait_out_pause(host, target, time.time() + self._patience[is_own])
            response = await download(request)
            wait = retry_after(response) if asks_to_wait(response) else None
            if wait or pace.long_pauses:
                await self._note(host, target, wait or 0)
        return response

    def _pace(self, host: str) -> Pace:
        return self._folder.get(host, Pace) or Pace()

    async def _wait_for_turn(self, host: str, delay: float) -> None:
        async with self._folder.locks.one_of(host):
            pace = self._pace(host)
            turn = max(pace.next_turn, time.time())
            pace.next_turn = turn + delay
            self._folder.put(host, pace)
        await self._sleep_until(turn)

    async def _wait_out_pause(self, host: str, target: str, deadline: float) -> Pace:
        while (until := (pace := self._pace(host)).until(target)) > time.time():
            if until > deadline:
                raise FetchError(Reason.RATE_LIMITED, tried=False)
            await self._sleep_until(until)
        return pace

    async def _sleep_until(self, moment: float) -> None:
        await self._stop.sleep(moment - time.time())
        if self._stop.is_set:
            raise FetchError(Reason.LIMIT)

    async def _note(self, host: str, target: str, wait: float) -> None:
        async with self._folder.locks.one_of(host):
            pace, until = self._pace(host), time.time() + wait
            if wait <= PATIENCE_SECONDS:
                pace.paused_until, pace.long_pauses = max(pace.paused_until, until), {}
            else:
                pace.long_pauses[target] = until
                pace.closed_until = until if len(pace.long_pauses) >= GIVEN_UP_TO_CLOSE else 0.0
            self._folder.put(host, pace)
