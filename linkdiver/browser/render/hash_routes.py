"""Opens the #/ and #! routes of an app one after another, in the tab that already shows it."""

import re
from collections import deque
from typing import NamedTuple, Protocol
from urllib.parse import unquote

from linkdiver.browser.render.snapshot import Snapshot
from linkdiver.crawl.scope import Scope
from linkdiver.detect.action import is_action
from linkdiver.detect.logout import is_logout
from linkdiver.detect.missing_routes import RouteView, missing_routes
from linkdiver.detect.soft_404 import MADE_UP
from linkdiver.model import PlacedLink, Role, urls

MOST_ROUTES = 1000
IDLE_ROUTES = 5  # If this many routes change nothing at first, the app does not route by its hash.
UNFOLDS_ONLY = "swagger-ui"  # Its routes only unfold parts of a page that is all there.
ROUTE = re.compile(r"(/|![^#])[^#]*")  # a second # names a place in the view


def _route_of(url: str) -> str:
    match = ROUTE.match(url.partition("#")[2])
    return match[0] if match else ""


class ShownRoute(NamedTuple):
    snapshot: Snapshot
    view: RouteView
    failed: list[PlacedLink]
    is_settled: bool
    lacks_data: bool  # We refused it some, or could not get it.


class App(Protocol):
    async def show_route(self, route: str, reload: bool = False) -> ShownRoute | None:
        """None if the route has left the app."""


class HashRouteCrawl:
    """It goes breadth-first, and keeps what the routes have to add to the first view."""

    def __init__(self, first: Snapshot, pieces: list[str], scope: Scope) -> None:
        self._scope, self._first, self._address = scope, first, first.url.partition("#")[0]
        self.links: list[PlacedLink] = []
        self.failed: list[PlacedLink] = []  # the requests of all views
        self.anchors: dict[str, list[str]] = {}  # by route
        self.logins: dict[str, str] = {}
        self.saw_other_views, self.is_settled, self.is_over = False, True, False
        self._follows_hash = False
        self._waiting: deque[str] = deque()
        self._routes = {"", _route_of(first.url)}
        self._views: dict[str, RouteView] = {}
        self._roles: dict[str, Role] = {}  # for the links to the routes that are missing, or look like actions
        self._has_credentials = scope.has_credentials_for(self._address)
        self._known = {(link.url, link.element) for link in first.links}
        self._home = RouteView(pieces, first.texts)
        self._note(_route_of(first.url), first)

    @property
    def unopened(self) -> list[str]:
        return [f"{self._address}#{route}" for route in self._waiting if not self._is_a_place(route)]

    @property
    def is_needed(self) -> bool:
        return bool(self.unopened or self._roles)

    def marked(self, link: PlacedLink) -> PlacedLink:
        """The link, with the role that follows from what is known of its route."""
        role = self._is_in_app(link.url) and link.element.role is Role.PLAIN and self._roles.get(_route_of(link.url))
        return link._replace(element=link.element._replace(role=role)) if role else link

    async def go(self, app: App) -> None:
        """Ends early if a route leaves the app. If it is cancelled, another call takes up the same route again."""
        while self._waiting and len(self.anchors) <= MOST_ROUTES:
            if not self._is_a_place(route := self._waiting[0]):
                if not (shown := await self._open(route, app)):
                    self.is_over = True
                    return
                self._take(route, shown)
            self._waiting.popleft()
            if len(self.anchors) > IDLE_ROUTES and not (self.saw_other_views or self.links):
                self._waiting.clear()
        if self.saw_other_views and self._views:
            await self._find_missing(app)
        self.is_over = True

    async def _open(self, route: str, app: App) -> ShownRoute | None:
        shown = await app.show_route(route)
        self._follows_hash |= not shown or shown.snapshot.texts != self._latest.texts
        # Some apps read the hash only as they load. A bare #/ is often just the href of a button.
        return shown if self._follows_hash or route == "/" else await app.show_route(route, reload=True)

    def _take(self, route: str, shown: ShownRoute) -> None:
        self._note(route, shown.snapshot)
        self._add(shown.snapshot.links)
        self.failed = list({link.url: link for link in (*self.failed, *shown.failed)}.values())
        self.is_settled &= shown.is_settled
        # A view that lacks its data, or is a login, does not show whether the route exists.
        if shown.is_settled and not (shown.lacks_data or shown.snapshot.document.is_login):
            self._views[route] = shown.view

    async def _find_missing(self, app: App) -> None:
        """The made-up route comes last, since it may crash the app or lead out of it."""
        homes = [self._home]
        if self._follows_hash:  # An app that ignores an unknown route keeps its view, which must be a sound one.
            if not (home := await app.show_route(_route_of(self._first.url))):
                return
            homes.append(home.view._replace(texts=[]))
        example = next(iter(self._views))
        prefix = example[: len(example) - len(example.lstrip("!/"))]
        if unknown := await app.show_route(prefix + MADE_UP, reload=not self._follows_hash):
            # The route to which the app sends the visitors of unknown ones exists itself.
            missing = missing_routes(self._views, unknown.view, homes) - {_route_of(unknown.snapshot.url)}
            self._roles |= dict.fromkeys(missing, Role.NO_ROUTE)

    def _is_in_app(self, url: str) -> bool:
        return url.partition("#")[0] == self._address

    def _is_a_place(self, route: str) -> bool:
        """Whether it only names an anchor of a view that was seen, as docsify's #/guide?id=install does."""
        path, _, query = route.partition("?")
        return unquote(query.partition("=")[2]) in self.anchors.get(path, ())

    def _may_open(self, route: str) -> bool:
        logs_out = self._has_credentials and is_logout(route)
        is_idle = UNFOLDS_ONLY in self._first.document.anchors
        return not (logs_out or is_idle or route in self._roles or self._scope.excludes(f"{self._address}#{route}"))

    def _acts(self, route: str, link: PlacedLink) -> bool:
        return link.element.role is Role.CONFIRMED or is_action(f"{urls.origin_of(self._address)}/{route.lstrip('!/')}")

    def _note(self, route: str, snapshot: Snapshot) -> None:
        self._latest, self.anchors[route] = snapshot, snapshot.document.anchors
        self.logins |= snapshot.document.logins
        self.saw_other_views |= snapshot.texts != self._first.texts
        onward = [link for link in snapshot.links if link.element.navigates and self._is_in_app(link.url)]
        if self._has_credentials:
            new = ((to, link) for link in onward if (to := _route_of(link.url)) not in self._routes)
            self._roles |= {to: Role.ACTION for to, link in new if self._acts(to, link)}
            onward = [link for link in onward if not link.element.may_act]
        for link in onward:
            if (to := _route_of(link.url)) not in self._routes:
                self._routes.add(to)
                if self._may_open(to):
                    self._waiting.append(to)

    def _add(self, links: list[PlacedLink]) -> None:
        for link in links:
            if (link.url, link.element) not in self._known:
                self._known.add((link.url, link.element))
                self.links.append(link)
