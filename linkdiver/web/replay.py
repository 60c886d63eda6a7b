"""A Scrapy add-on that hands the `page` spider the Capture in the setting CAPTURE, in place of loading the page.

That is how the very links on the user's screen come to be stored, requested and judged as in any dive.
"""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import Settings

from linkdiver.browser.render.snapshot import Snapshot
from linkdiver.browser.render.view import View
from linkdiver.dive.item import PageItem
from linkdiver.middlewares.render_dive import DiveMiddleware
from linkdiver.model.document import Document
from linkdiver.web.capture import Capture


class Replay:
    def update_settings(self, settings: Settings) -> None:
        settings["DOWNLOADER_MIDDLEWARES"][BlankPageMiddleware] = 150  # after the pacer's, before any request
        settings.replace_in_component_priority_dict("SPIDER_MIDDLEWARES", DiveMiddleware, CaptureMiddleware)


class BlankPageMiddleware:
    def __init__(self, url: str) -> None:
        self._url = url

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.settings["CAPTURE"].url.partition("#")[0])

    def process_request(self, request: Request) -> Response | None:
        if request.url != self._url:
            return None
        return Response(request.url, 200, {"Content-Type": "text/html"}, b"<p>", request=request)


class CaptureMiddleware(DiveMiddleware):
    capture: Capture

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.capture = crawler.settings["CAPTURE"]
        return middleware

    async def _view(self, item: PageItem, reply: Response, static: Document) -> View:
        capture = self.capture
        snapshot = Snapshot(capture.url, capture.url, capture.document, capture.links, [], None)  # type: ignore[arg-type]
        return View(snapshot, screenshot=capture.screenshot)
