"""Opens the #/ and #! routes of an app one after another, in the tab that already shows it."""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote

from linkdiver.browser.render.snapshot import Snapshot, take_snapshot
from linkdiver.browser.render.traffic import SETTLING, Traffic
from linkdiver.crawl.scope import Scope
from linkdiver.detect.logout import is_logout
from linkdiver.model import PlacedLink
from linkdiver.options.check import Options

if TYPE_CHECKING:
    from playwright.async_api import Page

MOST_ROUTES = 1000
IDLE_ROUTES = 5  # If this many routes change nothing at first, the app does not route by its hash.
UNFOLDS_ONLY = "swagger-ui"  # Its routes only unfold parts of a page that is all there.
ROUTE = re.compile(r"(/|![^#])[^#]*")  # a second # names a place in the view


def _route_of(url: str) -> str:
    match = ROUTE.match(url.partition("#")[2])
    return match[0] if match else ""


class HashRouteCrawl:
    """It goes breadth-first, and keeps what the routes have to add to the first view."""

    def __init__(
        self, first: Snapshot, options: Options, scope: Scope, reload: Callable[["Page"], Awaitable[None]] | None
    ) -> None:
        self._options, self._scope = options, scope
        self._first, self._address = first, first.url.partition("#")[0]
        self.links: list[PlacedLink] = []
        self.failed: list[PlacedLink] = []  # the requests of all views
        self.anchors: dict[str, list[str]] = {}  # by route
        self.logins: dict[str, str] = {}
        self.saw_other_views, self.is_settled = False, True
        self._reload, self._follows_hash = reload, False
        self._waiting: deque[str] = deque()
        self._routes = {"", _route_of(first.url)}
        self._known = {(link.url, link.element) for link in first.links}
        self._note(_route_of(first.url), first)

    @property
    def unopened(self) -> list[str]:
        return [f"{self._address}#{route}" for route in self._waiting if not self._is_a_place(route)]

    async def go(self, page: "Page", traffic: Traffic, deadline: float) -> None:
        """Ends early if a route leaves the app. It can be called again, as after a reload."""
        departure = traffic.departure
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline):
                while self._waiting and len(self.anchors) <= MOST_ROUTES and self._is_in_app(page.url):
                    if not self._is_a_place(route := self._waiting[0]):
                        snapshot = await self._open(route, page, traffic)
                        if traffic.departure != departure or not self._is_in_app(snapshot.url):
                            return
                        self._note(route, snapshot)
                        self._add(snapshot.links)
                        self.failed = traffic.failed
                    self._waiting.popleft()
                    if len(self.anchors) > IDLE_ROUTES and not (self.saw_other_views or self.links):
                        self._waiting.clear()

    async def _open(self, route: str, page: "Page", traffic: Traffic) -> Snapshot:
        traffic.expect_more()
        await page.evaluate("route => { location.hash = route }", route)
        snapshot = await self._look(page, traffic)
        self._follows_hash |= snapshot.texts != self._latest.texts
        # Some apps read the hash only as they load. A bare #/ is often just the href of a button.
        if not self._follows_hash and route != "/" and self._reload:
            await self._reload(page)
            snapshot = await self._look(page, traffic)
        return snapshot

    async def _look(self, page: "Page", traffic: Traffic) -> Snapshot:
        self.is_settled &= await traffic.settle(self._options.timeout * SETTLING)
        return await take_snapshot(page, sources=False)

    def _is_in_app(self, url: str) -> bool:
        return url.partition("#")[0] == self._address

    def _is_a_place(self, route: str) -> bool:
        """Whether it only names an anchor of a view that was seen, as docsify's #/guide?id=install does."""
        path, _, query = route.partition("?")
        return unquote(query.partition("=")[2]) in self.anchors.get(path, ())

    def _may_open(self, route: str) -> bool:
        logs_out = self._options.has_credentials and is_logout(route)
        is_idle = UNFOLDS_ONLY in self._first.document.anchors
        return not (logs_out or is_idle or self._scope.excludes(f"{self._address}#{route}"))

    def _note(self, route: str, snapshot: Snapshot) -> None:
        self._latest, self.anchors[route] = snapshot, snapshot.document.anchors
        self.logins |= snapshot.document.logins
        self.saw_other_views |= snapshot.texts != self._first.texts
        for link in snapshot.links:
            if link.element.navigates and self._is_in_app(link.url) and (to := _route_of(link.url)) not in self._routes:
                self._routes.add(to)
                if self._may_open(to):
                    self._waiting.append(to)

    def _add(self, links: list[PlacedLink]) -> None:
        for link in links:
            if (link.url, link.element) not in self._known:
                self._known.add((link.url, link.element))
                self.links.append(link)
