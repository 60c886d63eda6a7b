"""Tells a single-page app's routes from addresses it does not know, by what it shows for a made-up one."""

import asyncio
import re
from typing import TYPE_CHECKING

from scrapy.http import Headers, Response

from linkdiver.browser.render.fetcher import BrowserRequest
from linkdiver.browser.render.view import NotRendered, View
from linkdiver.crawl.folder import INDEXES
from linkdiver.model.urls import up_to_path
from linkdiver.model.verdict import Reason

if TYPE_CHECKING:
    from linkdiver.browser.render.renderer import Renderer

MADE_UP = "linkdivernosuchpage"
BLOCKED = "was blocked by the browser, as happens when CORS does not allow the address of the site"
DIGITS = re.compile(r"[0-9]+")  # clocks and counters differ from one visit to the next


def _pieces(view: View) -> list[str]:
    """What a visitor sees, and can click."""
    if not (snapshot := view.snapshot):
        return [view.leads_on or ""]
    hrefs = (link.href for link in snapshot.links if link.element.visible)
    return [DIGITS.sub("", piece) for piece in (snapshot.document.title or "", *snapshot.texts, *hrefs)]


def is_like(pieces: list[str], made_up: list[str]) -> bool:
    """Whether two pages are the same but for where they repeat their address.

    >>> unknown = ["Bakery", f"Nothing is at /{MADE_UP}."]
    >>> is_like(["Bakery", "Nothing is at /shop/pies."], unknown), is_like(["Bakery", "Our pies."], unknown)
    (True, False)
    """

    def matches(piece: str, model: str) -> bool:
        parts = model.split(MADE_UP)
        return piece == model or (len(parts) > 1 and piece.startswith(parts[0]) and piece.endswith(parts[-1]))

    return len(pieces) == len(made_up) and all(map(matches, pieces, made_up))


class Routes:
    def __init__(self, renderer: "Renderer") -> None:
        self._renderer = renderer
        self._made_up: dict[str, asyncio.Task[View | None]] = {}
        self._examples: dict[Reason | None, str] = {}  # so that the report has one sentence for all routes

    async def is_unknown(
        self, url: str, view: View, base: str, shell: Response | None = None, as_deep: bool = False
    ) -> bool:
        """`base` is the app's folder. `shell` is what serves all its routes, if the host itself does not.

        `as_deep` is for a page not built to be served at any path, whose relative styles and scripts are lost below
        `base`: the made-up path then lies as many folders down as `url`. Raises NotRendered if there is no telling.
        """
        address = url.partition("?")[0]
        if address in (base, base[:-1], *(base + index for index in INDEXES)):
            return False
        made_up = base + f"{MADE_UP}/" * (address.count("/", len(base)) if as_deep else 0) + MADE_UP
        if made_up not in self._made_up:
            self._made_up[made_up] = asyncio.create_task(self._show(made_up, shell))
        if not (unknown := await self._made_up[made_up]):
            return False
        # An app may send the visitors of unknown addresses on to a real page: its home, or its login.
        if unknown.snapshot and address == up_to_path(unknown.snapshot.url):
            return False
        if is_alike := is_like(_pieces(view), _pieces(unknown)):
            self.insist_on_data(view)
        return is_alike

    def insist_on_data(self, view: View) -> None:
        """Raises NotRendered if it may be our doing that the view shows nothing of its own."""
        for url, reason in view.unanswered.items():
            example = self._examples.setdefault(reason, url.partition("?")[0])
            why = f"got no reply ({reason}). {reason.message.removesuffix('.')}" if reason else BLOCKED
            raise NotRendered(f"data such as {example} {why}")

    async def _show(self, url: str, shell: Response | None) -> View | None:
        reply = shell or await self._renderer.fetcher.download(BrowserRequest(url, "GET", Headers()))
        try:
            return await self._renderer.show(url, reply) if reply and reply.status == 200 else None
        except NotRendered:
            if shell:  # nothing else speaks for a folder's route
                raise
            return None
