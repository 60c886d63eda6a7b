"""Joins the frontier to Scrapy: readings go in, and the requests whose turn has come go out."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from math import inf
from typing import Any

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request
from twisted.python.failure import Failure

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.pacer import Pacer, Turn
from linkdiver.crawl.referers import Referers
from linkdiver.crawl.request import as_fetch_error, request_for
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.detect.logout import says_logout
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.items import TargetItem
from linkdiver.model import Need, Reading, Role
from linkdiver.options.check import Options
from linkdiver.store.writable_run import WritableRun

POLL_SECONDS = 0.1
FIRST_EARLY_CALL, EARLY_CALL_FACTOR = 32, 4  # The first comes after so many targets, and each next at a multiple.


class NoOutcome(IgnoreRequest):
    """The target is back in its queue, or was only requested as a canary."""


def turn_of(output: object) -> Turn | None:
    """None for anything but a request that the frontier has asked for."""
    return output.meta.get("linkdiver_turn") if isinstance(output, Request) else None


class RequestSource:
    def __init__(
        self,
        frontier: Frontier,
        pacer: Pacer,
        scope: Scope,
        missing: MissingPages,
        run: WritableRun,
        stop: StopSignal,
        options: Options,
    ) -> None:
        self._frontier, self._pacer, self._scope, self._missing = frontier, pacer, scope, missing
        self._writer, self._stop = run.writer, stop
        self._referers = Referers(scope, options.rewrites, run.writer.db)
        self._is_waiting = False
        self.prepare: Callable[[Request, Turn], None] | None = None  # It may change each request before it goes out.
        self.unchanged: Callable[[str, int], Reading | None] | None = None  # What it knows needs no request.
        self.before_call: Callable[[], Awaitable[None]] | None = None  # It prepares the frontier's `last_call`.
        # With an earlier run's documents in the file, each call would go through them all, and most answers are known.
        self._next_early_call = inf if run.writer.documents else FIRST_EARLY_CALL
        if scope.has_login:  # An unchanged page will come without its links.
            scope.avoid_logouts(run.writer.links_whose_text(says_logout))
            # A page that was crawled is no action. A link to it may well ask first, as "Cancel" does below a form.
            confirmed = run.writer.links_with_role(Role.CONFIRMED)
            scope.avoid_actions(link for link in confirmed if link[1].partition("#")[0] not in run.writer.documents)

    def begin(self) -> Iterator[Request | TargetItem]:
        self._frontier.begin()
        return self.due()

    def record(self, item: TargetItem) -> None:
        if not item.is_recorded:
            item.is_recorded, reading = True, item.reading
            self._pacer.recorded(reading.url)
            if document := reading.document:
                self._scope.learn(reading.url, document)
            self._referers.learn(reading)
            self._frontier.record(reading, document)

    def due(self) -> Iterator[Request | TargetItem]:
        while self._pacer.due and not self._stop.is_set:
            url = (turn := self._pacer.due.popleft()).url
            need = Need.STATUS if turn.is_canary else self._frontier.need_of(url) | self._missing.need_for(url)
            if self.unchanged and not turn.is_canary and (reading := self.unchanged(url, need)):
                self._pacer.release(turn)
                self.record(item := TargetItem(reading))
                yield item
                continue
            request = request_for(url, need, linkdiver_turn=turn)
            request.errback = self._failed
            if referer := self._referers.of(url):
                request.headers[b"Referer"] = referer
            if self.prepare:
                self.prepare(request, turn)
            yield request

    @property
    def has_more(self) -> bool:
        """If not, the next two would give nothing. It spares most replies the cost of starting them."""
        frontier, pacer = self._frontier, self._pacer
        return bool(pacer.due) or pacer.has_timers or not frontier.busy or frontier.done >= self._next_early_call

    async def due_now_or_later(self) -> AsyncIterator[Request | TargetItem]:
        """Also waits for the hosts that are paused, since no reply may come to resume them. One caller is enough."""
        while not self._stop.is_set:
            for output in self.due():
                yield output
            if self._is_waiting or not self._pacer.has_timers:
                return
            self._is_waiting = True
            await self._pacer.wait_for_timer(POLL_SECONDS)
            self._is_waiting = False

    async def due_at_last(self) -> AsyncIterator[Request | TargetItem]:
        """Also makes the last call if nothing else is left, once the pipelines have stored every item.

        A few early calls start on that work while the crawl still runs.
        """
        if self._frontier.done >= self._next_early_call and self._frontier.busy:
            self._next_early_call = EARLY_CALL_FACTOR * self._frontier.done
            await self._call()
        while True:
            async for output in self.due_now_or_later():
                yield output
            if not self._frontier.awaits_last_call or self._stop.is_set:
                return
            if self._writer.written < self._frontier.done:
                await asyncio.sleep(POLL_SECONDS / 100)
            else:
                await self._call()

    async def _call(self) -> None:
        frontier, done = self._frontier, self._frontier.done
        if self.before_call:
            await self.before_call()
        # If the crawl has ended in the meantime, what was prepared is not its last word.
        if (frontier.busy or frontier.done == done) and not self._stop.is_set:
            frontier.make_last_call()

    def _failed(self, failure: Failure) -> Iterator[Any]:
        error, request = failure.value, failure.request  # type: ignore[attr-defined]
        if error and (turn := turn_of(request)) and not (isinstance(error, NoOutcome) or self._stop.is_set):
            cause = as_fetch_error(error, turn.url)
            status, need = 0 if cause.tried else None, request.meta["need"]
            yield TargetItem(Reading(turn.url, status, reason=cause.reason, detail=cause.detail, need=need))
