"""Tells a single-page app's routes from addresses it does not know, by what it shows for a made-up one."""

import asyncio

from scrapy.http import Response

from linkdiver.browser.render.renderer import Renderer
from linkdiver.browser.render.view import NotRendered, View
from linkdiver.crawl.probe import Probe
from linkdiver.detect.soft_404 import MADE_UP, is_same_view
from linkdiver.model import Reason
from linkdiver.model.page_names import INDEXES
from linkdiver.model.urls import up_to_path

BLOCKED = "was blocked by the browser, as happens when CORS does not allow the address of the site"


class Routes:
    def __init__(self, renderer: Renderer, probe: Probe) -> None:
        self._renderer, self._probe = renderer, probe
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
        if is_alike := is_same_view(view.pieces, unknown.pieces):
            self.insist_on_data(view)
        return is_alike

    def insist_on_data(self, view: View) -> None:
        """Raises NotRendered if it may be our doing that the view shows nothing of its own."""
        for url, reason in view.unanswered.items():
            example = self._examples.setdefault(reason, url.partition("?")[0])
            why = f"got no reply ({reason}). {reason.message.removesuffix('.')}" if reason else BLOCKED
            raise NotRendered(f"data such as {example} {why}")

    async def _show(self, url: str, shell: Response | None) -> View | None:
        reply = shell or next(iter(await self._probe.replies(url)), None)
        try:
            return await self._renderer.show(url, reply) if reply and reply.status == 200 else None
        except NotRendered:
            if shell:  # In a folder, only this comparison can show that a route exists.
                raise
            return None
