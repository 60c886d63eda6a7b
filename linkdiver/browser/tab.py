"""A tab that shows one page after another, and the context that it belongs to."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page

from linkdiver.browser.socks_proxy import SocksProxy

# This script declines every pop-up and dialog. The browsers' own pop-up blockers take automation for a user's
# gesture, and in Firefox a real dialog can hold up other tabs. Playwright dismisses any that gets past this.
NO_INTERRUPTIONS = "open = prompt = () => null; confirm = () => false; alert = print = () => {}"


@dataclass
class OpenContext:
    name: str
    proxy: SocksProxy
    options: dict[str, Any]
    idle: list["Tab"] = field(default_factory=list)  # kept, since a new tab costs several times a small page


class Tab:
    def __init__(self, page: Page, context: OpenContext) -> None:
        self.page, self.context = page, context
        self.pages, self.is_empty = 0, True
        self.crashed: asyncio.Future[None] = asyncio.Future()
        page.content = _no_content  # type: ignore[assignment, method-assign]
        page.on("crash", self._on_end)
        page.on("close", self._on_end)
        page.on("popup", _close_popup)

    async def empty(self) -> None:
        """Has the page leave by itself, so that the tab keeps its process and an endless script is noticed."""
        async with self.page.expect_navigation(url="about:blank"):
            with suppress(PlaywrightError):  # the page may be gone before it answers
                await self.page.evaluate("location.replace('about:blank')")

    def _on_end(self, _: Page) -> None:
        if not self.crashed.done():
            self.crashed.set_result(None)


async def _no_content() -> str:
    """scrapy-playwright would have each page serialised, for a body that nobody reads."""
    return ""


async def _close_popup(popup: Page) -> None:
    with suppress(Exception):  # it may be gone already, and the driver too
        await popup.close()
