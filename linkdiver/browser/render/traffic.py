"""Watches one page's requests, to tell when the page has settled and what it could not get."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from playwright.async_api import Page, Request, Response

from linkdiver.browser.render.posts import REFUSED
from linkdiver.detect.writing import Intent
from linkdiver.model import Element, LinkType, PlacedLink, Role, urls

SETTLING = 0.7  # A loaded page gets this share of --timeout to settle, which leaves time to read it.
QUIET_SECONDS = 0.2  # Scripts need a moment to act on an answer, so a page must be idle for this long.
BUSY_SECONDS = 3.2  # Some pages never rest. This outlasts the longest timer that activity.js waits for.
MOST_POLLS = 20  # A page that asks one address more often than this is polling it, so we stop waiting.
IS_STILL = "milliseconds => window[Symbol.for('linkdiver.isStill')]?.(milliseconds) ?? true"
UNAWAITED = "window[Symbol.for('linkdiver.unawaited')]?.() ?? []"
DATA = ("fetch", "xhr")
NOT_READ_BY_SCRIPTS = ("image", "font", "media", "ping")
ABORTED = ("net::ERR_ABORTED", "NS_BINDING_ABORTED")  # The page itself cancelled such a request.
PREFETCH_HEADERS = {"purpose", "sec-purpose", "next-router-prefetch", "x-middleware-prefetch"}
# Next.js loads the page itself if its data fails, and docsify looks for _sidebar.md and the like in each folder.
OPTIONAL = re.compile(r"[?&]_rsc=|/_\w+\.md($|\?)")
ASSETS = ("script", "stylesheet", "image", "font")  # Playwright and LinkType have the same names for these.
TYPE_BY_RESOURCE = {name: LinkType(name) for name in ASSETS} | dict.fromkeys(DATA, LinkType.OTHER)


def _address(request: Request) -> str:
    return request.url.partition("?")[0]


def _is_speculative(request: Request) -> bool:
    """Tells whether this is a prefetch, or a request for something that the page can do without."""
    return bool(PREFETCH_HEADERS & request.headers.keys() or OPTIONAL.search(request.url))


def _link(request: Request, attribute: str, link_type: LinkType) -> PlacedLink:
    role = Role.GUESS if link_type is LinkType.OTHER and _is_speculative(request) else Role.PLAIN
    role = role if request.method in ("GET", "HEAD") else Role.NOT_A_GET
    url = urls.split_login(request.url)[0]
    return PlacedLink(url, url, Element("request", attribute, link_type, role, visible=False), None, "")


def _breaks_cors(response: Response) -> bool:
    """Firefox reports such a request as answered, although it keeps the reply from the page."""
    request = response.request
    origin = request.headers.get("origin") if request.resource_type in DATA else None
    is_foreign = origin not in (None, "null", urls.origin_of(request.url))
    return is_foreign and response.headers.get("access-control-allow-origin") not in ("*", origin)


class Traffic:
    """Pages share `endless`, the addresses that never answered, so that only the first page waits for each."""

    def __init__(self, page: Page, endless: set[str], is_crawled: Callable[[str], bool]) -> None:
        self._page, self._endless, self._is_crawled = page, endless, is_crawled
        self._now = asyncio.get_running_loop().time
        self._pending: set[Request] = set()
        self._asked: Counter[str] = Counter()
        self._last_answer = self._last_new_answer = self._now()
        self._stylesheets: set[str] = set()  # The crawl reads the links in these stylesheets anyway.
        self._failed: dict[str, PlacedLink] = {}
        self._refused: dict[str, Intent] = {}
        self._navigations: list[PlacedLink] = []
        self.missed_data: dict[str, bool] = {}  # This tells for each failed fetch or XHR whether it had a reply.
        self.errors: set[str] = set()  # These are the messages of uncaught exceptions.
        self.inputs: set[str] | None = set()  # It becomes None at a request that cannot be repeated.
        self._listeners: dict[Any, Any] = {
            "websocket": lambda _: setattr(self, "inputs", None),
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
        """Returns the first navigation that led away from the page's own address."""
        places = [(link.url.partition("#")[0], link) for link in self._navigations]
        return next((link for place, link in places if place != places[0][0]), None)

    def expect_more(self) -> None:
        """Resets the counts of requests, since the page is about to show another view."""
        self._asked.clear()
        self._last_answer = self._now()

    async def take_refused_posts(self) -> dict[str, Intent]:
        """The addresses of the POSTs that were refused since the last call, and whose replies a script waits for."""
        refused, self._refused = self._refused, {}
        for url in refused.keys() & (await self._page.evaluate(UNAWAITED) if refused else ()):
            del refused[url]
            self._failed.pop(url, None)  # The page lacks nothing without it.
        return {urls.up_to_path(url): intent for url, intent in refused.items()}

    async def settle(self, seconds: float) -> bool:
        """Waits until no request, timer or change is under way. Returns False if a request is still unanswered."""
        self._last_new_answer = self._now()
        deadline = self._now() + seconds
        while self._now() < deadline:
            if self._is_quiet():
                time_is_up = self._now() > self._last_new_answer + BUSY_SECONDS
                # The page is asked even when time is up, since that lets a browser that has fallen behind catch up.
                if (await self._page.evaluate(IS_STILL, QUIET_SECONDS * 1000) or time_is_up) and self._is_quiet():
                    break
            await asyncio.sleep(QUIET_SECONDS / 4)
        else:
            self._endless.update(map(_address, self._pending))
        return not self._pending

    def _is_quiet(self) -> bool:
        awaited = any(_address(request) not in self._endless for request in self._pending)
        return not awaited and self._now() >= self._last_answer + QUIET_SECONDS

    def _is_from_main_frame(self, request: Request) -> bool:
        """Requests from frames are left out, since the crawl treats a frame as a page of its own."""
        return urls.is_web(request.url) and request.frame == self._page.main_frame

    def _note_input(self, request: Request) -> None:
        if self.inputs is None or request.resource_type in NOT_READ_BY_SCRIPTS or not urls.is_web(request.url):
            return
        if request.method != "GET":
            self.inputs = None
        elif self._navigations:  # The first request is for the page itself.
            self.inputs.add(request.url.partition("#")[0])

    def _on_request(self, request: Request) -> None:
        self._note_input(request)
        if not self._is_from_main_frame(request):
            return
        if request.is_navigation_request():
            self._pending.clear()
            if not request.redirected_from:
                self._navigations.append(_link(request, "navigation", LinkType.PAGE))
        elif request.resource_type in TYPE_BY_RESOURCE:
            self._asked[_address(request)] += 1
            if self._asked[_address(request)] <= MOST_POLLS or request.resource_type not in DATA:
                self._pending.add(request)
            if request.resource_type == "stylesheet" and self._is_crawled(request.url):
                self._stylesheets.add(request.url)

    def _on_response(self, response: Response) -> None:
        intent, request = response.headers.get(REFUSED), response.request
        if intent == Intent.WRITE:
            self._on_answer(request)
        elif response.status >= 400:
            if intent in (Intent.QUERY, Intent.UNKNOWN) and request in self._pending:
                self._refused[request.url] = Intent(intent)
            self._on_failure(request, has_reply=True)
        elif _breaks_cors(response):
            self._on_failure(request)
        else:
            self._on_answer(request)

    def _on_failure(self, request: Request, has_reply: bool = False) -> None:
        if request not in self._pending:
            return
        self._on_answer(request)
        if request.resource_type in DATA and request.failure in ABORTED:
            return
        if request.resource_type in DATA and request.method == "GET" and not _is_speculative(request):
            self.missed_data[request.url] = has_reply
        while request.redirected_from:
            request = request.redirected_from
        is_favicon = request.url == urls.origin_of(request.url) + "/favicon.ico"  # The browser asks for it unprompted.
        if not is_favicon and request.headers.get("referer") not in self._stylesheets:
            self._failed[request.url] = _link(request, request.resource_type, TYPE_BY_RESOURCE[request.resource_type])

    def _on_answer(self, request: Request) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._last_answer = self._now()
            if self._asked[_address(request)] == 1:
                self._last_new_answer = self._last_answer
