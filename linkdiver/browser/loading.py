"""Takes one page from its request to its inspection, through whatever redirects its server and its scripts make."""

import asyncio
from contextlib import suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Page, Request, Response
from playwright.async_api import TimeoutError as PlaywrightTimeout

from linkdiver.browser.visit import Visit
from linkdiver.model.urls import is_web

STATE = """() => [
  document.documentURI,
  document.readyState,
  [...document.querySelectorAll("meta[http-equiv=refresh i]")].some(({ content }) => /^\\s*0+\\s*[;,]/.test(content)),
]"""
REFRESH_SECONDS = 1  # how long an instant <meta refresh> may take to start


class NoDocument(Exception):
    """The browser shows an error page of its own, or nothing."""


class Loading:
    """Follows the navigations of a tab while it is open as a context manager."""

    def __init__(self, page: Page, url: str, visit: Visit) -> None:
        self._page, self._visit = page, visit
        self._deadline = asyncio.get_running_loop().time() + visit.seconds
        self._arrived, self._departed = asyncio.Event(), asyncio.Event()
        self._listeners: dict[Any, Any] = {
            "request": self._on_request,
            "response": self._on_response,
            "requestfailed": self._on_failure,
            "framenavigated": self._on_arrival,
            "download": lambda _: self._arrived.set(),
        }
        self.url = url  # of the latest navigation
        self.reply: Response | None = None  # to that navigation, unless it was a redirect
        self.shown: Response | None = None  # the reply that the document in the tab came from
        self.is_complete = False
        self._has_begun = False  # the tab's previous page has gone
        self._navigations = 0  # how many the tab has begun

    @property
    def was_held_up(self) -> bool:
        """Whether, at a timeout, we may have been waiting for the previous page, rather than for the server."""
        return not self._has_begun and (self._navigations != 1 or self.reply is not None)

    def was_cut_off(self, explained: bool) -> bool:
        """Whether the previous page may have caused an error, by starting a navigation of its own."""
        return not self._has_begun and (self._navigations != 1 or not (self.reply or explained))

    def __enter__(self) -> "Loading":
        for event, listener in self._listeners.items():
            self._page.on(event, listener)
        self._unwatch = self._visit.watch and self._visit.watch(self._page)
        return self

    def __exit__(self, *_: object) -> None:
        for event, listener in self._listeners.items():
            self._page.remove_listener(event, listener)
        if self._unwatch:
            self._unwatch()

    async def begin(self) -> Response | None:
        try:
            first = await self._page.goto(self.url, wait_until="commit", timeout=self._visit.seconds * 1000)
        except PlaywrightTimeout:
            raise TimeoutError from None
        self._has_begun = True
        return first

    async def inspect(self) -> Any:
        while True:
            try:
                await self._wait_until_loaded()
                inspection = await self._visit.inspect(self._page)
                if not self._departed.is_set():
                    return inspection
            except PlaywrightError as error:
                if not (self._departed.is_set() or "navigat" in error.message) or self._page.is_closed():
                    raise
            if not self._seconds_left():
                raise TimeoutError

    async def _wait_until_loaded(self) -> None:
        with suppress(TimeoutError, PlaywrightTimeout):
            await asyncio.wait_for(self._arrived.wait(), self._seconds_left())
            self._departed.clear()
            await self._page.wait_for_load_state(timeout=self._seconds_left() * 1000 + 1)  # 0 would mean no limit
        url, state, refreshes = await self._page.evaluate(STATE)
        if not is_web(url):
            raise NoDocument(f"the browser could not show {self.url}")
        if refreshes:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._departed.wait(), REFRESH_SECONDS)
        if self._departed.is_set():
            raise PlaywrightError("the page navigated away")
        if state == "loading":
            raise TimeoutError
        self.is_complete = state == "complete"

    def _seconds_left(self) -> float:
        return max(0, self._deadline - asyncio.get_running_loop().time())

    def _is_navigation(self, request: Request) -> bool:
        # In Firefox, what an <embed> or <object> loads counts as a navigation too.
        is_document = request.is_navigation_request() and request.resource_type == "document"
        return is_document and is_web(request.url) and request.frame == self._page.main_frame

    def _on_request(self, request: Request) -> None:
        if self._is_navigation(request):
            self.url, self.reply = request.url, None
            self._navigations += not request.redirected_from
            self._arrived.clear()
            self._departed.set()

    def _on_response(self, response: Response) -> None:
        is_redirect = response.status // 100 == 3 and "location" in response.headers
        if self._is_navigation(response.request) and not is_redirect:
            self.reply = response
            if response.status in (204, 205):  # the tab stays where it is
                self._arrived.set()

    def _on_failure(self, request: Request) -> None:
        if self._is_navigation(request) and request.url == self.url:
            self._arrived.set()

    def _on_arrival(self, frame: Frame) -> None:
        if frame == self._page.main_frame:
            self.shown = self.reply
            self._arrived.set()
