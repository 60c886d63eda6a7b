"""Tells each host's queue how its requests went, and takes back those that are to be tried again."""

import asyncio
from typing import Any

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Request, Response
from scrapy.statscollectors import StatsCollector

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.host import UNANSWERED
from linkdiver.crawl.pacer import Pacer, Turn
from linkdiver.crawl.request_source import NoOutcome, turn_of
from linkdiver.detect.cache import is_cached
from linkdiver.detect.login import leads_to_login
from linkdiver.detect.soft_404 import MADE_UP
from linkdiver.model import REFUSALS, FetchError, Need, Reason, reason_for
from linkdiver.net.responses import (
    ABANDONED,
    content_type_of,
    header_lines,
    location_of,
    response_class,
    retry_after,
    trouble_of,
)
from linkdiver.options.check import Options
from linkdiver.shared import Component

WORKING = (Reason.FINE, Reason.WEAK_TLS)


class PaceMiddleware(Component):
    def __init__(self, pacer: Pacer, frontier: Frontier, options: Options, stats: StatsCollector) -> None:
        self._pacer, self._frontier, self._accepted, self._stats = pacer, frontier, options.accept or (), stats
        self._missing: dict[str, tuple[int, str]] = {}  # This has the status and type of each that was held back.

    def process_request(self, request: Request) -> Response | None:
        if turn := turn_of(request):
            if turn.is_refused:
                raise IgnoreRequest("a spider middleware dropped the request")
            if turn.url in turn.host.missing.confirmed:
                return self._first_answer(request, *self._missing[turn.url])
            if turn.host.closed and turn.url in turn.host.timed_out:
                raise FetchError(Reason.TIMEOUT)
            if turn.host.closed:
                raise FetchError(turn.host.closed, turn.host.closed_detail, tried=False)
        return None

    def _first_answer(self, request: Request, status: int, media_type: str) -> Response:
        request.meta["replayed"], headers = True, {"Content-Type": media_type}
        return response_class(media_type)(request.url, status, headers, flags=[ABANDONED], request=request)

    def process_response(self, request: Request, response: Response) -> Response:
        if (turn := turn_of(request)) and not turn.is_over:
            meta = request.meta
            reason = reason_for(
                response.status, trouble_of(response), bool(header_lines(response, b"Location")), self._accepted
            )
            if turn.host.own:
                self._learn(turn, reason, meta, response)
            if reason is Reason.REDIRECTED and turn.host.own and self._is_down(turn, location_of(response) or ""):
                self._settle(turn, None, "every page redirects")
            elif reason is Reason.RATE_LIMITED or reason in REFUSALS:
                self._settle(turn, reason, f"status {response.status}", retry_after(response))
            else:
                self._settle(turn, None if meta.get("remembered") or meta.get("replayed") else reason)
        elif request.url.endswith(MADE_UP) and response.status in (200, 404, 410) and not trouble_of(response):
            self._pacer.host_of(request.url).canaries.made_up = request.url
        return response

    def _learn(self, turn: Turn, reason: Reason, meta: dict[str, Any], response: Response) -> None:
        host, now = turn.host, asyncio.get_running_loop().time()
        if "download_latency" in meta and not turn.is_canary and (reason in WORKING or reason is Reason.NOT_FOUND):
            host.width.replied(turn.sent, meta["download_latency"], turn.crowd, now)
        if reason is Reason.NOT_FOUND:
            self._missing[turn.url] = response.status, content_type_of(response)[0]
            host.missing.was_missing(turn.sent)
        elif reason in WORKING and ("earlier" not in meta or meta["earlier"].succeeded):
            is_page = meta["need"] & Need.PAGE > 0
            host.worked(turn.url, is_page)
            if is_page and not meta.get("remembered"):
                host.missing.page_worked(turn.sent, now)
            if (is_page or turn.is_canary) and not host.canaries.has_cache:
                host.canaries.has_cache = is_cached(list(response.headers), response.headers.getlist)

    def _is_down(self, turn: Turn, location: str) -> bool:
        """Takes note of a temporary redirect. If a canary goes where others went, their redirects said nothing."""
        if leads_to_login(turn.url, location):
            return False  # Waiting would not mend that.
        if not turn.is_canary:
            turn.host.sent_elsewhere(turn.url, location)
        elif turn.host.redirects.is_shared(turn.url, location):
            self._frontier.request_again(turn.host.redirects.take(location))
            return True
        return False

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (turn := turn_of(request)) and not turn.is_over:
            if isinstance(exception, FetchError) and exception.tried and exception.reason in UNANSWERED:
                self._settle(turn, exception.reason, exception.detail)
            else:
                self._settle(turn, None)

    def _settle(self, turn: Turn, reason: Reason | None, detail: str | None = None, wait: float | None = None) -> None:
        again = turn.host.settle(turn.url, turn.is_canary, reason, detail, wait, asyncio.get_running_loop().time())
        self._pacer.release(turn)
        if again:
            self._stats.inc_value("retry/count")
        if again or turn.is_canary:
            raise NoOutcome
