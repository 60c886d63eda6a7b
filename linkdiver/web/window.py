"""The real browser window of `dive --live`, in which the user logs in and clicks about."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from playwright.async_api import BrowserContext, Page, async_playwright
from playwright.async_api import Error as PlaywrightError
from starlette.exceptions import HTTPException

from linkdiver.browser.render.snapshot import Snapshot, take_snapshot
from linkdiver.browser.socks_proxy import SocksProxy
from linkdiver.browser.visible import start_visible
from linkdiver.extract.resolver import TooLarge
from linkdiver.model import Capture, urls
from linkdiver.net.dns import rule_for
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState
from linkdiver.scratch import Scratch, children_use
from linkdiver.web.runs.crawls import Crawl, Crawls

HIGHLIGHT = files(__package__).joinpath("highlight.js").read_text("utf-8")
UNMARK = "snapshot => snapshot.marks?.forEach(mark => mark.cancel())"
GONE = "That element is no longer in the page. Refresh to read the page as it is now."


class Window:
    def __init__(self, context: BrowserContext, options: Options, crawls: Crawls, scratch: Path) -> None:
        self._context, self._options, self._crawls, self._scratch = context, options, crawls, scratch
        self._snapshot: Snapshot | None = None
        self._showing: set[str] = set()  # the runs that were made from that snapshot

    @property
    def _page(self) -> Page:
        """The tab that was opened last."""
        if not self._context.pages:
            raise HTTPException(409, "the window has been closed")
        return self._context.pages[-1]

    async def dive(self, url: str | None = None, fetch: bool = False) -> Crawl:
        """Reads the page as it is now, after going to `url` if one is given."""
        if url:
            with suppress(PlaywrightError):  # the window shows what went wrong
                await self._page.goto(url, timeout=self._options.timeout * 1000)
        try:
            async with asyncio.timeout(self._options.timeout):
                if self._snapshot:
                    with suppress(PlaywrightError):  # the page has been left
                        await self._snapshot.handle.evaluate(UNMARK)
                if not urls.is_web(self._page.url):
                    raise HTTPException(409, f"the window shows no web page{f' for {url}' if url else ''}")
                self._snapshot = snapshot = await take_snapshot(self._page)
        except (PlaywrightError, TimeoutError, TooLarge, ValueError, TypeError) as error:
            cause = str(error).partition("\n")[0] or "it is busy, or shows a dialog"
            raise HTTPException(409, f"the page could not be read: {cause}") from None
        crawl = await self._store(Capture(snapshot.url, snapshot.document, snapshot.links), fetch)
        self._showing = {crawl.id}
        return crawl

    async def fetch(self, run_id: str, capture: Capture) -> Crawl:
        crawl = await self._store(capture, fetch=True)
        if run_id in self._showing:
            self._showing.add(crawl.id)
        return crawl

    async def _store(self, capture: Capture, fetch: bool) -> Crawl:
        # The links are requested as the user who has logged in. The folder is private, and deleted at the end.
        state = self._scratch / "state.json"
        state.with_suffix(".new").write_text(json.dumps({"cookies": await self._context.cookies()}))
        state.with_suffix(".new").replace(state)
        # The start URL's headers must not follow the user to another site.
        options = replace(self._options, header=(), headers=self._options.origin_headers)
        return self._crawls.dive(replace(options, storage_state=state, cookies=None), fetch, capture)

    async def highlight(self, run_id: str, element: int, on: bool) -> None:
        if self._snapshot and run_id in self._showing:
            with suppress(PlaywrightError, TimeoutError):
                async with asyncio.timeout(self._options.timeout):
                    if await self._snapshot.handle.evaluate(HIGHLIGHT, [element, on]):
                        return
        raise HTTPException(410, GONE)


@asynccontextmanager
async def opened_context(options: Options) -> AsyncIterator[BrowserContext]:
    """Opens one blank window, on the right half of the screen where the browser allows it."""
    async with AsyncExitStack() as stack:
        launches = await stack.enter_async_context(AsyncExitStack())
        state = SavedState.read(options.cookies, options.storage_state).for_browser()
        socks = SocksProxy(await rule_for(options.start_urls[0], options.allow_private))
        with children_use(stack.enter_context(Scratch())):
            playwright = await stack.enter_async_context(async_playwright())
        proxy = await socks.open()
        stack.callback(socks.close)
        browser = await start_visible(playwright, options.chosen_browser, launches)
        context = await browser.new_context(
            proxy=proxy, no_viewport=True, storage_state=state, user_agent=options.user_agent
        )
        context.on("dialog", lambda _: None)  # or Playwright would dismiss it before the user sees it
        page = await context.new_page()
        if browser.browser_type.name == "chromium":
            await _move_aside(page)
        yield context


async def _move_aside(page: Page) -> None:
    width, height = await page.evaluate("[screen.availWidth, screen.availHeight]")
    session = await page.context.new_cdp_session(page)
    window = await session.send("Browser.getWindowForTarget")
    bounds = {"left": width // 2, "top": 0, "width": width // 2, "height": height}
    await session.send("Browser.setWindowBounds", {"windowId": window["windowId"], "bounds": bounds})
