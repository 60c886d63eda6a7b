"""Tells each host's queue how its requests went, and takes back those that are to be tried again."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.host import Host
from linkdiver.crawl.job import job_of
from linkdiver.crawl.pacer import Pacer
from linkdiver.detect.login import leads_to_login
from linkdiver.model.document import Need
from linkdiver.model.outcome import REFUSALS, TRANSIENT, Detail, FetchError, reason_for
from linkdiver.model.verdict import Reason
from linkdiver.net.responses import location_of, retry_after, trouble_of

WORKING = (Reason.FINE, Reason.WEAK_TLS)
UNANSWERED = TRANSIENT | {Reason.OFFLINE}
# By how the canary fails: the reason for the host's other targets, if that lasts.
CLOSING_REASON: dict[Reason | None, Reason] = {
    **dict.fromkeys([*TRANSIENT, None], Reason.OUTAGE),
    **dict.fromkeys([*REFUSALS, Reason.RATE_LIMITED], Reason.RATE_LIMITED),
    Reason.NEEDS_LOGIN: Reason.NEEDS_LOGIN,
    Reason.OFFLINE: Reason.OFFLINE,
}


class NoOutcome(IgnoreRequest):
    """The target is back in its queue, or was only a canary."""


def host_of(request: Request) -> Host | None:
    """The queue that a request came from, if it is for a target of the frontier."""
    host = request.meta.get("host")
    return host if isinstance(host, Host) else None


class PaceMiddleware:
    def __init__(self, pacer: Pacer, frontier: Frontier, accepted: frozenset[int]) -> None:
        self._pacer, self._frontier, self._accepted = pacer, frontier, accepted

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        return cls(job.pacer, job.frontier, job.options.accept or frozenset())

    def process_request(self, request: Request) -> None:
        if (host := host_of(request)) and host.closed:
            raise FetchError(host.closed, host.closed_detail, tried=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if host := host_of(request):
            meta = request.meta
            reason = reason_for(response.status, trouble_of(response), b"Location" in response.headers, self._accepted)
            if reason in WORKING and ("earlier" not in meta or meta["earlier"].succeeded):
                host.worked(request.url, is_page=meta["need"] & Need.PAGE > 0)
            if reason is Reason.REDIRECTED and host.own and self._is_down(host, request, location_of(response) or ""):
                self._settle(request, None, "every page redirects")
            elif reason is Reason.RATE_LIMITED or reason in REFUSALS:
                self._settle(request, reason, f"status {response.status}", retry_after(response))
            else:
                self._settle(request, None if meta.get("remembered") else reason)
        return response

    def _is_down(self, host: Host, request: Request, location: str) -> bool:
        """Takes note of a temporary redirect. If a canary goes where others went, their redirects said nothing."""
        if leads_to_login(request.url, location):
            return False  # waiting would not mend that
        if not request.meta.get("canary"):
            host.sent_elsewhere(request.url, location)
        elif host.detours.is_shared(request.url, location):
            self._frontier.request_again(host.detours.take(location))
            return True
        return False

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, FetchError) and exception.tried and exception.reason in UNANSWERED:
            self._settle(request, exception.reason, exception.detail)
        else:
            self._settle(request, None)

    def _settle(
        self, request: Request, reason: Reason | None, detail: str | None = None, wait: float | None = None
    ) -> None:
        """Without a reason, the request says nothing about its host's health."""
        if not (host := host_of(request)):
            return
        del request.meta["host"]
        canary, now, again = request.meta.get("canary"), asyncio.get_running_loop().time(), False
        if canary and (closing := CLOSING_REASON.get(reason)):
            host.canary_failed(closing, detail, wait, now)
        elif canary:
            host.canary_answered(now)
        elif reason is Reason.RATE_LIMITED:
            again = host.pushed_back(request.url, wait, now)
        elif reason in UNANSWERED or (reason in REFUSALS and host.own):
            again = host.failed(request.url, reason, now, went_away=detail == Detail.WENT_AWAY)
        elif reason:
            host.answered(request.url)
        self._pacer.release(host)
        if again or canary:
            raise NoOutcome
