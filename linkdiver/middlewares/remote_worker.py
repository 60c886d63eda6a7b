"""A worker's middlewares: those of a check, with what they learn kept for the coordinator."""

from collections import defaultdict
from collections.abc import Iterable

from scrapy import Request
from scrapy.http import Response

from linkdiver.browser.render.browsing import Browsing
from linkdiver.browser.render.doubts import Doubt, Doubts
from linkdiver.cluster.cookie_log import SetCookie
from linkdiver.crawl.fetch_job import FetchJob
from linkdiver.crawl.request import request_for
from linkdiver.middlewares.cookies import CookiesMiddleware
from linkdiver.middlewares.render import RenderMiddleware
from linkdiver.model.document import Need
from linkdiver.options.cookie_file import SavedCookie


class SharedCookiesMiddleware(CookiesMiddleware):
    def __init__(self, saved: Iterable[SavedCookie]) -> None:
        super().__init__(saved)
        self._news: list[SetCookie] = []
        self._learnt: dict[object, int] = {}

    def process_response(self, request: Request, response: Response) -> Response:
        self._news += [SetCookie(request.url, line) for line in response.headers.getlist(b"Set-Cookie")]
        return super().process_response(request, response)

    def news(self) -> list[SetCookie]:
        """The cookies that were set here since the last call."""
        news, self._news = self._news, []
        return news

    def learn(self, cookies: Iterable[SetCookie]) -> None:
        for cookie in cookies:
            if cookie.number > self._learnt.get(identity := cookie.identity, 0):
                self._learnt[identity] = cookie.number
                request = request_for(cookie.url, Need.STATUS)
                super().process_response(request, Response(cookie.url, headers={b"Set-Cookie": cookie.line}))


class NotedDoubts(Doubts):
    def __init__(self) -> None:
        self.by_url: dict[str, list[tuple[Doubt, str, bool]]] = defaultdict(list)

    def add(self, doubt: Doubt, cause: str, url: str, is_gap: bool = False) -> None:
        self.by_url[url].append((doubt, cause, is_gap))


class WorkerRenderMiddleware(RenderMiddleware):
    def __init__(self, job: FetchJob, browsing: Browsing) -> None:
        super().__init__(job, browsing)
        self.doubts = doubts = NotedDoubts()
        self.noted = doubts.by_url
