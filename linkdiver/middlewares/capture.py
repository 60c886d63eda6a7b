"""Answers a dive's request for a page that has already been captured, so that it is not loaded again."""

from scrapy.http import Request, Response

from linkdiver.model import Capture
from linkdiver.shared import Component


class CaptureMiddleware(Component):
    def __init__(self, capture: Capture) -> None:
        self._url = capture.url.partition("#")[0]

    def process_request(self, request: Request) -> Response | None:
        if request.url != self._url:
            return None
        return Response(request.url, 200, {"Content-Type": "text/html"}, b"<p>", request=request)
