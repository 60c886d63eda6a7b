"""Tells each host's queue how its requests went, and takes back those that are to be tried again."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from linkdiver.crawl.host import Host
from linkdiver.crawl.job import job_of
from linkdiver.crawl.pacer import Pacer
from linkdiver.document import Need
from linkdiver.net.dialer import WENT_AWAY
from linkdiver.outcome import PASSING, FetchError, reason_for
from linkdiver.responses import retry_after, trouble_of
from linkdiver.verdict import Reason


class NoOutcome(IgnoreRequest):
    """The target is back in its queue, or was only a canary."""


def host_of(request: Request) -> Host | None:
    """The queue that a request came from, if it is for a target of the frontier."""
    host = request.meta.get("host")
    return host if isinstance(host, Host) else None


class PaceMiddleware:
    def __init__(self, pacer: Pacer, accepted: frozenset[int]) -> None:
        self._pacer, self._accepted = pacer, accepted

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        return cls(job.pacer, job.options.accept or frozenset())

    def process_request(self, request: Request) -> None:
        if (host := host_of(request)) and host.closed:
            raise FetchError(host.closed, tried=False)

    def process_response(self, request: Request, response: Response) -> Response:
        if host_of(request):
            trouble = trouble_of(response)
            reason = reason_for(response.status, trouble, b"Location" in response.headers, self._accepted)
            heard = not request.meta.get("remembered")
            good_page = reason is Reason.FINE and request.meta["need"] & Need.PAGE > 0
            wait = retry_after(response) if reason is Reason.RATE_LIMITED else None
            self._settle(request, reason, heard=heard, good_page=good_page, wait=wait)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if host_of(request):
            error = exception if isinstance(exception, FetchError) else FetchError(Reason.LIMIT)
            passing = error.reason in PASSING or error.reason is Reason.OFFLINE
            reason = Reason.CONNECTION_FAILED if passing else Reason.LIMIT
            self._settle(request, reason, heard=False, went_away=error.detail == WENT_AWAY)

    def _settle(
        self,
        request: Request,
        reason: Reason,
        heard: bool,
        good_page: bool = False,
        wait: float | None = None,
        went_away: bool = False,
    ) -> None:
        host: Host = request.meta.pop("host")
        canary, now, again = request.meta.get("canary"), asyncio.get_running_loop().time(), False
        if canary and (reason in PASSING or reason is Reason.RATE_LIMITED or not heard):
            host.canary_failed(now)
        elif reason is Reason.RATE_LIMITED:
            again = host.pushed_back(request.url, wait, now)
        elif reason in PASSING:
            again = host.failed(request.url, now, went_away)
        elif heard:
            host.answered(request.url, good_page)
        self._pacer.release(host)
        if again or canary:
            raise NoOutcome
