"""The download handler. It starts a browser for the first page, and another when that one dies or grows too large."""

import asyncio
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.exceptions import NotSupported
from scrapy.http import Request, Response

from linkdiver.browser.errors import BrowserFailed, BrowserUnavailable, TabOccupied
from linkdiver.browser.visit import Context, context_finished
from linkdiver.errors import InputError
from linkdiver.model.urls import is_web
from linkdiver.shared import Component

if TYPE_CHECKING:
    from linkdiver.browser.finder import Browser
    from linkdiver.browser.session import Session
    from linkdiver.browser.tab import Tab

CHOICE = ("PLAYWRIGHT_BROWSER_TYPE", "BROWSER_PATH")  # the settings that narrow down which browsers are tried


class BrowserHandler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sessions: list[Session] = []  # several while a replaced browser finishes its contexts
        self._browsers: list[Browser] = []
        self._unavailable: str | None = None
        self._turns = asyncio.Semaphore(crawler.settings.getint("BROWSER_TABS"))
        self._starting, self._retrying = asyncio.Lock(), asyncio.Lock()
        crawler.signals.connect(self._close_context, context_finished)

    async def download_request(self, request: Request) -> Response:
        if not is_web(request.url):
            raise NotSupported(f"only http and https are loaded, not {request.url}")
        async with self._turns:  # the wait for a turn is not charged to the page
            try:
                return await self._render(request)
            except BrowserFailed:
                # One at a time, so that a page which kills the browser cannot take the same neighbours with it twice.
                async with self._retrying:
                    return await self._render(request, in_new_tab=True)

    async def _render(self, request: Request, in_new_tab: bool = False) -> Response:
        try:
            session, tab = await self._take_tab(request, in_new_tab)
        except BrowserFailed:  # before the page began, so this was not one of its tries
            session, tab = await self._take_tab(request, in_new_tab)
        try:
            return await session.render(request, tab)
        except TabOccupied:
            return await self._render(request, in_new_tab=True)

    async def _take_tab(self, request: Request, new: bool) -> tuple["Session", "Tab"]:
        context = request.meta["visit"].context
        async with self._starting:
            session = next((each for each in self._sessions if each.serves(context)), None) or await self._start()
            opened = await session.open_context(context)
        return session, await session.take_tab(request, opened, new)

    async def _start(self) -> "Session":
        # Scrapy imports this module in every crawl that names it, and most of those never need Playwright.
        from linkdiver.browser.launch import browsers_to_try, why_none_started
        from linkdiver.browser.session import Session

        if self._unavailable:
            raise BrowserUnavailable(self._unavailable)
        await self._close_spent()
        settings, failures = self._crawler.settings, {}
        try:
            self._browsers = self._browsers or browsers_to_try(*(settings[key] for key in CHOICE))
        except InputError as error:
            raise BrowserUnavailable(str(error)) from None
        for browser in self._browsers * 2:  # A start can fail by chance, so each has a second turn.
            self._sessions.append(session := Session(self._crawler, browser))
            try:
                await session.start()
            except BrowserFailed as error:
                await self._sessions.pop().close()
                failures[browser] = error.__cause__ or error
            else:
                self._browsers = [browser]  # All pages of a run are seen by the same browser.
                return session
        self._unavailable = why_none_started(failures)
        raise BrowserUnavailable(self._unavailable)

    async def _close_context(self, context: Context) -> None:
        for session in list(self._sessions):
            await session.close_context(context)
        async with self._starting:
            await self._close_spent()

    async def _close_spent(self) -> None:
        for session in [session for session in self._sessions if session.is_spent]:
            await session.close()
            self._sessions.remove(session)

    async def close(self) -> None:
        for session in list(self._sessions):
            await session.close()
