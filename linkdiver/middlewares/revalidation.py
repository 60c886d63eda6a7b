"""Saves downloads: it answers from an interrupted run, and asks the own site whether a page has changed."""

from dataclasses import replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from linkdiver.crawl.job import job_of
from linkdiver.crawl.previous_outcomes import PreviousOutcomes
from linkdiver.crawl.scope import Scope
from linkdiver.model.document import Need
from linkdiver.model.outcome import Outcome
from linkdiver.net.responses import UNCHANGED


def _unchanged(request: Request, outcome: Outcome) -> Response:
    request.meta["earlier"] = replace(outcome, need=request.meta["need"] | outcome.need & Need.ANCHORS)
    return Response(request.url, flags=[UNCHANGED], request=request)


class RevalidationMiddleware:
    def __init__(self, earlier: PreviousOutcomes, scope: Scope) -> None:
        self._earlier, self._scope = earlier, scope

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        if not (job.earlier.resumed or job.earlier.previous):
            raise NotConfigured
        return cls(job.earlier, job.scope)

    def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if "host" not in meta or meta.get("canary"):
            return None
        own = self._scope.is_own(request.url)
        if outcome := self._earlier.known(request.url, meta["need"], own):
            meta["remembered"] = True
            return _unchanged(request, outcome)
        if own and (outcome := self._earlier.to_revalidate(request.url, meta["need"])):
            meta["revalidating"] = outcome
            # A date alone would miss a file that was put back to an older version.
            name, value = (
                ("If-None-Match", outcome.etag) if outcome.etag else ("If-Modified-Since", outcome.last_modified)
            )
            request.headers[name] = (value or "").encode("latin-1")
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status == 304 and "revalidating" in request.meta:
            return _unchanged(request, request.meta["revalidating"])
        return response
