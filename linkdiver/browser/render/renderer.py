"""Shows a downloaded page in the browser, waits for it to settle, and reads it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.resources import files

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Response

from linkdiver.browser.errors import BrowserFailed, BrowserUnavailable, PageTimeout
from linkdiver.browser.handler import BrowserHandler
from linkdiver.browser.render.fetcher import BrowserFetcher
from linkdiver.browser.render.hash_routes import HashRouteCrawl, ShownRoute
from linkdiver.browser.render.intercepting_proxy import InterceptingProxy
from linkdiver.browser.render.screenshot import take_screenshot
from linkdiver.browser.render.snapshot import take_snapshot
from linkdiver.browser.render.traffic import SETTLING, Traffic
from linkdiver.browser.render.view import Extra, NoBrowser, NotRendered, View, Wanted
from linkdiver.browser.visit import INCOMPLETE, NOT_SHOWN, Context, Visit, browser_request
from linkdiver.crawl.cookie_jar import Jar
from linkdiver.crawl.scope import Scope
from linkdiver.detect.missing_routes import RouteView
from linkdiver.extract.resolver import TooLarge
from linkdiver.model.sought_link import SoughtLink
from linkdiver.net.addresses import AddressRule
from linkdiver.options.check import Options
from linkdiver.options.cookie_file import SavedCookie
from linkdiver.options.saved_state import SavedState

ROUTES_TIME = 1.8  # A visit is cut off at twice --timeout, so after this many times its hash routes go on in another.


class PageVisit:
    """One page's time in the browser. After a crash it starts over. With `first`, it goes on with its hash routes."""

    def __init__(self, renderer: "Renderer", url: str, reply: Response, extra: Wanted, first: View | None) -> None:
        self._renderer, self._url, self._reply, self._extra = renderer, url, reply, extra
        self._sought = extra if isinstance(extra, SoughtLink) else None
        self._in_detail = extra is Extra.DETAIL or self._sought is not None
        self._seconds = renderer.options.timeout
        self._traffic: Traffic | None = None
        self._earlier = self._first = first  # This view is kept even if its hash routes fail.

    @property
    def partial_view(self) -> View | None:
        """What is known of a page whose visit has failed."""
        departure = self._traffic and self._traffic.departure
        return self._first or (View(departure=departure) if departure else None)

    def watch(self, page: Page) -> Callable[[], None]:
        renderer = self._renderer
        renderer.fetcher.at_hand[self._url] = self._reply
        self._page, self._first, self._has_begun_routes = page, self._earlier, False
        self._deadline = asyncio.get_running_loop().time() + self._seconds * ROUTES_TIME
        self._traffic = Traffic(page, renderer.endless, renderer.scope.crawls)
        return self._traffic.close

    async def inspect(self, page: Page) -> View:
        view = self._first or await self._first_view(page)
        # A page that may be shown again with its POSTs has other routes then, and Renderer decides that first.
        if view.routes and (self._earlier or not view.refused_posts) and not self._has_begun_routes:
            if self._earlier:
                await self._look()
            self._first, self._has_begun_routes, self._shown_at = view, True, page.url.partition("#")[0]
            with suppress(TimeoutError):
                async with asyncio.timeout_at(self._deadline):
                    await view.routes.go(self)
        await self._renderer.share_cookies(page)
        return view

    async def show_route(self, route: str, reload: bool = False) -> ShownRoute | None:
        assert self._traffic
        self._traffic.expect_more()
        await self._page.evaluate("route => { location.hash = route }", route)
        view = await self._route_view(reload)
        view = await self._renderer.fetcher.posts.complete(view, partial(self._route_view, reload=True))
        if not (shown := view.snapshot):
            return None
        seen = RouteView(view.pieces, shown.texts)
        return ShownRoute(shown, seen, view.failed, view.is_settled, bool(view.unanswered))

    async def _route_view(self, reload: bool) -> View:
        assert self._traffic
        departure, missed = self._traffic.departure, set(self._traffic.missed_data)
        if reload and self._shown_at == self._url:
            self._renderer.fetcher.at_hand[self._url] = self._reply
            await self._page.reload(timeout=0)  # The crawl of the hash routes has its own deadline.
        view = await self._look()
        if view.departure != departure or not view.snapshot or view.snapshot.url.partition("#")[0] != self._shown_at:
            return View()
        view.unanswered = {url: reason for url, reason in view.unanswered.items() if url not in missed}
        return view

    async def _look(self) -> View:
        traffic = self._traffic
        assert traffic
        is_settled = await traffic.settle(self._seconds * SETTLING)
        snapshot = await take_snapshot(self._page, sources=self._in_detail)
        refused = await traffic.take_refused_posts()
        if traffic.departure and snapshot.loaded_from.partition("#")[0] != self._url:
            return View(departure=traffic.departure, refused_posts=refused)
        reasons = self._renderer.fetcher.unanswered
        unanswered = {
            url: reasons.get(url) for url, has_reply in traffic.missed_data.items() if url in reasons or not has_reply
        }
        view = View(snapshot, traffic.departure, traffic.failed, set(traffic.errors), is_settled, unanswered, refused)
        view.inputs = self._renderer.fetcher.versions(traffic.inputs)
        return view

    async def _first_view(self, page: Page) -> View:
        view = await self._look()
        if view.snapshot and self._extra is Extra.HASH_ROUTES:
            routes = HashRouteCrawl(view.snapshot, view.pieces, self._renderer.scope)
            view.routes = routes if routes.is_needed else None
        elif view.snapshot and self._in_detail:
            with suppress(PlaywrightError):  # the links are worth having without it
                taken = await take_screenshot(page, view.snapshot, self._sought, self._seconds / 2)
                view.screenshot, view.snapshot = taken
        return view


class Renderer:
    def __init__(
        self, crawler: Crawler, options: Options, scope: Scope, saved: SavedState, jar: Jar, fetcher: BrowserFetcher
    ) -> None:
        self.options, self.scope, self.fetcher, self._saved, self._jar = options, scope, fetcher, saved, jar
        # A page goes straight to this handler, since it is downloaded already. All that it loads goes through Scrapy.
        self._handler = BrowserHandler(crawler)
        self.endless: set[str] = set()
        self._shared: set[SavedCookie] = set()
        self._proxy = InterceptingProxy(self.fetcher)
        self._context = asyncio.create_task(self._open())

    async def _open(self) -> Context:
        options = {
            "proxy": await self._proxy.open(),
            "ignore_https_errors": True,  # the only certificate that the browser sees is the relay's
            "storage_state": self._saved.for_browser(),
        }
        activity = files(__package__).joinpath("activity.js").read_text("utf-8")
        return Context(AddressRule(frozenset()), options, activity)  # The rule is unused, since we bring our own proxy.

    async def share_cookies(self, page: Page) -> None:
        """Gives the crawl those that scripts have set, or it would be refused what the browser has loaded."""
        for each in await page.context.cookies():
            cookie = SavedCookie(each["domain"], each["path"], each["secure"], None, each["name"], each["value"])
            # Each is given only once, so that one which the site has since taken back stays away.
            if cookie.name and not each["httpOnly"] and cookie not in self._shared:
                self._shared.add(cookie)
                self._jar.adopt(cookie)

    async def close(self) -> None:
        await self._handler.close()
        await self._context
        self._proxy.close()

    async def show(self, url: str, reply: Response, extra: Wanted = None) -> View:
        """Raises NotRendered."""
        visit = partial(self._visit, url, reply, extra)
        view, opened = await self.fetcher.posts.complete(await visit(), visit), 0
        # Each route has its own time: the visits go on for as long as each opens another route.
        while (routes := view.routes) and not routes.is_over and len(routes.anchors) > opened:
            opened = len(routes.anchors)
            await visit(view)
        return view

    async def _visit(self, url: str, reply: Response, extra: Wanted, first: View | None = None) -> View:
        address = url.partition("#")[0]
        page_visit = PageVisit(self, address, reply, extra, first)
        visit = Visit(await asyncio.shield(self._context), self.options.timeout, page_visit.inspect, page_visit.watch)
        try:
            response = await self._handler.download_request(browser_request(url, visit))
            if NOT_SHOWN not in response.flags:
                view: View = response.meta["inspection"]
                view.is_settled &= INCOMPLETE not in response.flags
                return view
            cause = "the browser could not show it"
        except BrowserUnavailable as error:
            raise NoBrowser(f"the browser does not start: {error}") from None
        except PageTimeout:
            cause = "it did not load in time, or its scripts never paused"
        except (BrowserFailed, DownloadFailedError, TooLarge) as error:
            cause = str(error)
        except (ValueError, TypeError, AttributeError, IndexError):
            cause = "its scripts keep it from being read"  # A page can redefine anything that our scripts call.
        finally:
            self.fetcher.at_hand.pop(address, None)
        if partial_view := page_visit.partial_view:
            return partial_view
        raise NotRendered(cause)
