"""A crawl's use of the browser. Nothing is looked for, imported or started before the first page needs it."""

import asyncio
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler
from scrapy.http import Response

from linkdiver.browser.render.view import NoBrowser, NotRendered, View, Wanted
from linkdiver.crawl.probe import Probe
from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.shared import build, shared

if TYPE_CHECKING:
    from linkdiver.browser.render.renderer import Renderer
    from linkdiver.browser.render.routes import Routes

BLANK_URL = "http://blank.invalid/"  # The browser is handed this page, so nothing is requested.
BLANK = b'<link rel="icon" href="data:,">Ready'  # A page without text would be waited for, and hold up a tab.


class Browsing:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self._crawler, self._options = crawler, options
        self._started: Renderer | None = None
        self._warming: asyncio.Task[None] | None = None

    @cached_property
    def obstacle(self) -> str | None:
        """Why no page can be rendered."""
        from linkdiver.browser.finder import find_browser, how_to_install

        if self._options.render == "never":
            return "--render is never"
        name, path = (self._crawler.settings[key] for key in ("PLAYWRIGHT_BROWSER_TYPE", "BROWSER_PATH"))
        try:
            return None if find_browser(name, path) else how_to_install(name)
        except InputError as error:
            return str(error)

    @property
    def _renderer(self) -> "Renderer":
        from linkdiver.browser.render.fetcher import BrowserFetcher
        from linkdiver.browser.render.renderer import Renderer

        if not self._started:
            build(self._crawler, BrowserFetcher)
            self._started = build(self._crawler, Renderer)
        return self._started

    @cached_property
    def routes(self) -> "Routes":
        from linkdiver.browser.render.routes import Routes

        return Routes(self._renderer, shared(self._crawler, Probe))

    async def show(self, url: str, reply: Response, extra: Wanted = None) -> View:
        """Raises NotRendered."""
        if self.obstacle:
            raise NoBrowser(self.obstacle)
        try:
            return await self._renderer.show(url, reply, extra)
        except NoBrowser as error:
            self.obstacle = str(error)
            raise

    def warm_up(self) -> None:
        """Starts the browser now, for pages that still wait for their turn."""
        if not (self._warming or self._started):
            self._warming = asyncio.create_task(self._show_blank())

    async def _show_blank(self) -> None:
        with suppress(NotRendered):
            await self.show(BLANK_URL, Response(BLANK_URL, headers={"Content-Type": "text/html"}, body=BLANK))

    async def close(self) -> None:
        if self._warming:
            self._warming.cancel()
            await asyncio.wait([self._warming])
        if self._started:
            await self._started.close()
