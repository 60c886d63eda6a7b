"""Watches what one page requests: to know when it has settled, and what it could not get."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from linkdiver.model import urls
from linkdiver.model.document import Element, Role
from linkdiver.model.link_type import LinkType
from linkdiver.model.placement import PlacedLink

if TYPE_CHECKING:
    from playwright.async_api import Page, Request, Response

SETTLING = 0.7  # the part of --timeout that a loaded page has to settle; the rest is for reading it
QUIET_SECONDS = 0.2
PATIENCE_SECONDS = 3.2  # with timers and changes that never end, since the last answer from a new address
POLLING = 20  # a page that asks one address more often than this is not waiting for it
IS_STILL = "milliseconds => window[Symbol.for('linkdiver.isStill')]?.(milliseconds) ?? true"
DATA = ("fetch", "xhr")
ABORTED = ("net::ERR_ABORTED", "NS_BINDING_ABORTED")  # by the page itself
PREFETCH_HEADERS = {"purpose", "sec-purpose", "next-router-prefetch", "x-middleware-prefetch"}
# Next.js loads the page itself if its data fails, and docsify looks for _sidebar.md and the like in each folder.
OPTIONAL = re.compile(r"[?&]_rsc=|/_\w+\.md($|\?)")
TYPE_BY_RESOURCE = {
    "script": LinkType.SCRIPT,
    "stylesheet": LinkType.STYLESHEET,
    "image": LinkType.IMAGE,
    "font": LinkType.FONT,
    "fetch": LinkType.OTHER,
    "xhr": LinkType.OTHER,
}


def _address(request: "Request") -> str:
    return request.url.partition("?")[0]


def _is_speculative(request: "Request") -> bool:
    """Whether the page asks ahead of need, or for something that it can do without."""
    return bool(PREFETCH_HEADERS & request.headers.keys() or OPTIONAL.search(request.url))


def _link(request: "Request", attribute: str, link_type: LinkType) -> PlacedLink:
    role = Role.GUESS if link_type is LinkType.OTHER and _is_speculative(request) else Role.PLAIN
    role = role if request.method in ("GET", "HEAD") else Role.NOT_A_GET
    url = urls.split_login(request.url)[0]
    return PlacedLink(url, url, Element("request", attribute, link_type, role, visible=False), None, "")


def _breaks_cors(response: "Response") -> bool:
    """Firefox reports such a request as answered, although it keeps the reply from the page."""
    request = response.request
    origin = request.headers.get("origin") if request.resource_type in DATA else None
    is_foreign = origin not in (None, "null", urls.origin_of(request.url))
    return is_foreign and response.headers.get("access-control-allow-origin") not in ("*", origin)


class Traffic:
    """`endless` holds the addresses that a page has waited for in vain, so that the next need not."""

    def __init__(self, page: "Page", endless: set[str], is_crawled: Callable[[str], bool]) -> None:
        self._page, self._endless, self._is_crawled = page, endless, is_crawled
        self._now = asyncio.get_running_loop().time
        self._pending: set[Request] = set()
        self._asked: Counter[str] = Counter()
        self._last_answer = self._last_news = self._now()
        self._stylesheets: set[str] = set()  # those whose links the crawl reads anyway
        self._failed: dict[str, PlacedLink] = {}
        self._navigations: list[PlacedLink] = []
        self.missed_data: dict[str, bool] = {}  # where each failed GET of a script ended, and whether with a reply
        self.errors: set[str] = set()  # those that no script caught
        self._listeners: dict[Any, Any] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfailed": self._on_failure,
            "pageerror": lambda error: self.errors.add(error.message),
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    def close(self) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)

    @property
    def failed(self) -> list[PlacedLink]:
        return [link for _, link in sorted(self._failed.items())]

    @property
    def departure(self) -> PlacedLink | None:
        """The first other address that the page sent its visitor to."""
        places = [(link.url.partition("#")[0], link) for link in self._navigations]
        return next((link for place, link in places if place != places[0][0]), None)

    def expect_more(self) -> None:
        """The page is about to show another view, and what it has asked for so far says nothing about that."""
        self._asked.clear()
        self._last_answer = self._now()

    async def settle(self, seconds: float) -> bool:
        """Waits until no request, timer or change is under way. False if an answer was still due at the end."""
        self._last_news = self._now()
        deadline = self._now() + seconds
        while self._now() < deadline:
            if self._is_quiet():
                out_of_patience = self._now() > self._last_news + PATIENCE_SECONDS
                # Asked even then, since it lets a browser that has fallen behind catch up.
                if (await self._page.evaluate(IS_STILL, QUIET_SECONDS * 1000) or out_of_patience) and self._is_quiet():
                    break
            await asyncio.sleep(QUIET_SECONDS / 4)
        else:
            self._endless.update(map(_address, self._pending))
        return not self._pending

    def _is_quiet(self) -> bool:
        awaited = any(_address(request) not in self._endless for request in self._pending)
        return not awaited and self._now() >= self._last_answer + QUIET_SECONDS

    def _is_ours(self, request: "Request") -> bool:
        """A frame is a page of its own."""
        return urls.is_web(request.url) and request.frame == self._page.main_frame

    def _on_request(self, request: "Request") -> None:
        if not self._is_ours(request):
            return
        if request.is_navigation_request():
            self._pending.clear()
            if not request.redirected_from:
                self._navigations.append(_link(request, "navigation", LinkType.PAGE))
        elif request.resource_type in TYPE_BY_RESOURCE:
            self._asked[_address(request)] += 1
            if self._asked[_address(request)] <= POLLING or request.resource_type not in DATA:
                self._pending.add(request)
            if request.resource_type == "stylesheet" and self._is_crawled(request.url):
                self._stylesheets.add(request.url)

    def _on_response(self, response: "Response") -> None:
        if response.status >= 400:
            self._on_failure(response.request, has_reply=True)
        elif _breaks_cors(response):
            self._on_failure(response.request)
        else:
            self._on_answer(response.request)

    def _on_failure(self, request: "Request", has_reply: bool = False) -> None:
        if request not in self._pending:
            return
        self._on_answer(request)
        if request.resource_type in DATA and request.failure in ABORTED:
            return
        if request.resource_type in DATA and request.method == "GET" and not _is_speculative(request):
            self.missed_data[request.url] = has_reply
        while request.redirected_from:
            request = request.redirected_from
        is_favicon = request.url == urls.origin_of(request.url) + "/favicon.ico"  # which no one asked for
        if not is_favicon and request.headers.get("referer") not in self._stylesheets:
            self._failed[request.url] = _link(request, request.resource_type, TYPE_BY_RESOURCE[request.resource_type])

    def _on_answer(self, request: "Request") -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._last_answer = self._now()
            if self._asked[_address(request)] == 1:
                self._last_news = self._last_answer
