"""`linkdiver dive --live`: a server for the explorer that lasts as long as its window."""

import socket
import sys
import threading
import webbrowser
from contextlib import AsyncExitStack
from pathlib import Path
from urllib.parse import urlencode

from starlette.exceptions import HTTPException

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.options.check import Options
from linkdiver.scratch import Scratch
from linkdiver.web.access import Access
from linkdiver.web.server import Server
from linkdiver.web.window import Window, opened_context


class LiveServer(Server):
    def __init__(self, options: Options, scratch: Path, fetch: bool, view: dict[str, str]) -> None:
        super().__init__(options.out, Access(allow_private=options.allow_private), port=0, at_a_time=2)
        self._options, self._scratch, self._fetch, self._view = options, scratch, fetch, view
        self._open = AsyncExitStack()

    async def _serve(self, sockets: list[socket.socket] | None = None) -> None:
        async with self._open:
            await super()._serve(sockets)

    async def announce(self) -> None:
        context = await self._open.enter_async_context(opened_context(self._options))
        self.state.window = window = Window(context, self._options, self.state.crawls, self._scratch)
        try:
            crawl = await window.dive(str(self._options.start[0]), self._fetch)
        except HTTPException as error:
            raise InputError(printable(error.detail)) from None
        self._context = context
        address = f"{self.url}runs/{crawl.id}/explorer?{urlencode(self._view)}".removesuffix("?")
        print(f"The explorer is at {address}", flush=True)
        print("Close the page's window, or press Ctrl-C, to end.", file=sys.stderr)
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # it may wait for the browser

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or not self._context.pages


def explore_live(options: Options, fetch: bool, query: str, sort: str | None) -> None:
    view = {name: value for name, value in [("q", query), ("sort", sort)] if value}
    with Scratch() as scratch:
        LiveServer(options, scratch, fetch, view).run()
