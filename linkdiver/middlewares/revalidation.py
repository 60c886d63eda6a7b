"""Saves downloads: it answers from an interrupted run, and asks the own site whether a page has changed."""

from msgspec.structs import replace
from scrapy.exceptions import NotConfigured
from scrapy.http import Request, Response

from linkdiver.crawl.previous_outcomes import PreviousOutcomes
from linkdiver.crawl.request_source import turn_of
from linkdiver.crawl.scope import Scope
from linkdiver.model import Need, Outcome
from linkdiver.shared import Component


def _unchanged(request: Request, outcome: Outcome) -> Response:
    request.meta["earlier"] = replace(outcome, need=request.meta["need"] | outcome.need & Need.ANCHORS)
    return Response(request.url, flags=["cached"], request=request)


class RevalidationMiddleware(Component):
    def __init__(self, known: PreviousOutcomes, scope: Scope) -> None:
        if not (known.resumed or known.previous):
            raise NotConfigured
        self._known, self._scope = known, scope

    def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if not (turn := turn_of(request)) or turn.is_canary:
            return None
        own = self._scope.is_own(request.url)
        if outcome := self._known.known(request.url, meta["need"], own):
            meta["remembered"] = True
            return _unchanged(request, outcome)
        if own and (outcome := self._known.to_revalidate(request.url, meta["need"])):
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
