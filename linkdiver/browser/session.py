"""A driver and its browser from start to end. It is scrapy-playwright's handler, with a deadline on every step.

This leans on scrapy-playwright's private methods, which is why its version is pinned.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadFailedError
from scrapy.http import Request, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler  # type: ignore[import-untyped]

from linkdiver.browser.errors import BrowserFailed, PageTimeout, TabOccupied
from linkdiver.browser.finder import Browser
from linkdiver.browser.launch import Launch
from linkdiver.browser.loading import Loading, NoDocument
from linkdiver.browser.processes import Processes
from linkdiver.browser.socks_proxy import SocksProxy
from linkdiver.browser.tab import NO_INTERRUPTIONS, OpenContext, Tab
from linkdiver.browser.visit import INCOMPLETE, NOT_SHOWN, Context, Visit
from linkdiver.net.endpoint import Endpoint

T = TypeVar("T")

START_SECONDS = 90  # for the browser, or a tab, to open on a busy machine
CLOSE_SECONDS = 10
PAGES_PER_TAB = 50  # Playwright remembers a tab's requests until it closes
CONTEXTS_PER_BROWSER = {"chromium": 500, "firefox": 16}  # Firefox keeps some 8 MB of each that was closed
CONTEXT_OPTIONS = {"accept_downloads": False, "service_workers": "block"}


class Session(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    def __init__(self, crawler: Crawler, browser: Browser) -> None:
        super().__init__(crawler)
        crawler.signals.disconnect(self._maybe_launch_in_thread, signals.engine_started)
        self._spider, settings = crawler.spider, crawler.settings
        self._setup = Launch(browser)
        self.config.browser_type_name = self._setup.name
        self.config.launch_options = self._setup.options | self.config.launch_options
        # BrowserHandler limits the tabs instead, since this limit loses a place whenever a page is cancelled.
        self.config.max_pages_per_context = 10**9
        self._contexts: dict[Context, OpenContext] = {}
        self._processes: Processes | None = None
        self._ended: asyncio.Future[None] = asyncio.Future()
        self._is_closing = False
        self._contexts_left = max(CONTEXTS_PER_BROWSER[self._setup.name], 2 * settings.getint("BROWSER_TABS"))

    @property
    def is_alive(self) -> bool:
        return not self._ended.done()

    def serves(self, context: Context) -> bool:
        return self.is_alive and (context in self._contexts or self._contexts_left > 0)

    @property
    def is_spent(self) -> bool:
        return not self.is_alive or not (self._contexts or self._contexts_left)

    async def start(self) -> None:
        await self._browser_step(self._start(), START_SECONDS)

    async def _start(self) -> None:
        await self._launch()
        driver = self._driver = self.browser_provider.playwright_context_manager._connection._transport
        driver.on_error_future.add_done_callback(self._end)
        self._processes = Processes(driver._proc.pid)
        launching = _detach(self._maybe_launch_browser())
        while not (launching.done() or self._processes.knows_browser):
            await asyncio.wait([launching], timeout=0.05)
            self._processes.remember_browser()
        await launching

    async def take_tab(self, request: Request, context: OpenContext, new: bool) -> Tab:
        if context.idle and not new:
            return context.idle.pop()
        return await self._browser_step(self._open_tab(request, context), START_SECONDS)

    async def render(self, request: Request, tab: Tab) -> Response:
        is_reusable = False
        try:
            with Loading(tab.page, request.url, request.meta["visit"]) as loading:
                response = await self._load(request, tab, loading)
            is_reusable = NOT_SHOWN not in response.flags
            return response
        except RuntimeError as error:
            if not self._driver._output.is_closing():
                raise
            self._end()
            raise BrowserFailed("the driver stopped") from error
        finally:
            with suppress(BrowserFailed):
                await self._release_tab(tab, is_reusable, request.meta["visit"])

    async def _load(self, request: Request, tab: Tab, loading: Loading) -> Response:
        in_tab = {"playwright_page": tab.page, "playwright_include_page": True, "loading": loading}
        with_tab = request.replace(meta=request.meta | in_tab)
        # Intercepting requests turns the browser's cache off, so it is done only for a spider that has a use for it.
        if self.abort_request or self.process_request_headers:
            work = self._download_request_with_retry(with_tab, self._spider)
        else:
            work = self._download_request_with_page(with_tab, tab.page, self._spider)
        try:
            response: Response = await self._within(work, 2 * request.meta["visit"].seconds, tab.crashed)
        except TimeoutError:
            if not tab.is_empty and loading.was_held_up:
                raise TabOccupied from None
            raise PageTimeout(loading.url) from None
        except (PlaywrightError, NoDocument) as error:
            await self._within(asyncio.sleep(0.1), 1, tab.crashed)  # a crash may be reported after its error
            known = tab.context.proxy.failures.get(Endpoint.of(loading.url).authority)
            if not tab.is_empty and loading.was_cut_off(explained=bool(known)):
                raise TabOccupied from None
            if reply := loading.reply:
                return Response(reply.url, reply.status, reply.headers, flags=[NOT_SHOWN])
            raise known or DownloadFailedError(_first_line(error)) from None
        for key in with_tab.meta.keys() & {"inspection", "redirect_urls", "redirect_reasons", "download_latency"}:
            request.meta[key] = with_tab.meta[key]
        response.request = request
        if not loading.is_complete:
            response.flags.append(INCOMPLETE)
        return response

    async def _get_response_and_download(self, request: Request, page: Page, spider: Spider) -> tuple[Any, None]:
        loading: Loading = request.meta["loading"]
        first = await loading.begin()
        request.meta["inspection"] = await loading.inspect()
        return loading.shown or first, None

    async def open_context(self, context: Context) -> OpenContext:
        if context not in self._contexts:
            proxy = SocksProxy(context.rule)
            options = CONTEXT_OPTIONS | {"proxy": await proxy.open()} | context.options
            self._contexts[context] = OpenContext(str(id(context)), proxy, options)
            self._contexts_left -= 1
        return self._contexts[context]

    async def _open_tab(self, request: Request, context: OpenContext) -> Tab:
        meta = {"playwright_context": context.name, "playwright_context_kwargs": context.options}
        page: Page = await self._create_page(request.replace(meta=meta), self._spider)
        await page.add_init_script(f"{NO_INTERRUPTIONS};\n{request.meta['visit'].context.script}")
        return Tab(page, context)

    async def _release_tab(self, tab: Tab, is_reusable: bool, visit: Visit) -> None:
        tab.pages += 1
        if tab.crashed.done() and self._setup.name == "firefox":
            self._end()  # Playwright has it shut down after any crash, and no page should be given to it meanwhile
        if is_reusable and tab.pages < PAGES_PER_TAB:
            # Emptying costs a quarter of a small page, but without it `watch` would see this page's late requests.
            tab.is_empty = bool(visit.watch) or self._setup.name == "firefox"
            with suppress(BrowserFailed, PlaywrightError, TimeoutError):
                if tab.is_empty:
                    await self._within(tab.empty(), CLOSE_SECONDS / 2, tab.crashed)
                tab.context.idle.append(tab)
                return
        await self._browser_step(tab.page.close(), CLOSE_SECONDS)

    async def close_context(self, context: Context) -> None:
        if opened := self._contexts.pop(context, None):
            opened.proxy.close()
            if wrapper := self.context_wrappers.get(opened.name):
                with suppress(BrowserFailed):
                    await self._browser_step(wrapper.context.close(), CLOSE_SECONDS)

    async def _within(self, work: Awaitable[T], seconds: float, *crashes: "asyncio.Future[None]") -> T:
        """Unlike `asyncio.timeout`, this does not wait for the cancellation, which a stuck driver never confirms."""
        task = _detach(work)
        awaited: list[asyncio.Future[Any]] = [task, self._ended, *crashes]
        try:
            await asyncio.wait(awaited, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            if task.done() and not task.cancelled() and not task.exception():
                return task.result()
            if not self.is_alive or any(crash.done() for crash in crashes):
                raise BrowserFailed("the tab crashed" if self.is_alive else "the browser stopped")
            if task.done():
                return task.result()
            raise TimeoutError
        finally:
            task.cancel()

    async def _browser_step(self, work: Awaitable[T], seconds: float) -> T:
        """Runs a step that no site can influence. If it fails, the browser is at fault and is ended."""
        try:
            return await self._within(work, seconds)
        except Exception as error:  # Playwright reports a dead driver with the base class
            self._end()
            raise BrowserFailed(_first_line(error) or "the browser does not answer") from error

    async def _browser_disconnected_callback(self) -> None:
        if not self._is_closing:
            self._end()

    def _end(self, *_: object) -> None:
        if self.is_alive:
            self._ended.set_result(None)
            if self._processes:
                self._processes.end()

    async def close(self) -> None:
        self._is_closing = True
        if self.is_alive and hasattr(self, "browser"):
            with suppress(BrowserFailed):
                await self._browser_step(self.browser.close(), CLOSE_SECONDS)
        self._end()
        while self._contexts:
            self._contexts.popitem()[1].proxy.close()
        if provider := getattr(self, "browser_provider", None):
            await asyncio.wait([_detach(provider.close())], timeout=CLOSE_SECONDS)
        if self._processes:
            await asyncio.to_thread(self._processes.tidy_up, CLOSE_SECONDS)
        self._setup.close()


def _detach(work: Awaitable[T]) -> "asyncio.Future[T]":
    """Starts a task that may be abandoned without asyncio logging its exception."""
    task = asyncio.ensure_future(work)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    return task


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
