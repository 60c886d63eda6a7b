"""Puts the app together, and serves it."""

import asyncio
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Route

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.web import replies
from linkdiver.web.access import Access
from linkdiver.web.app_state import AppState
from linkdiver.web.explorer import answers
from linkdiver.web.guard import Guard
from linkdiver.web.query_pool import VIEW_SECONDS
from linkdiver.web.routes import again, explorer_routes, openapi, pages

LARGEST_BODY = 2**16
LARGEST_HEAD = 2**18  # the longest query, percent-encoded


def _listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"cannot listen on {printable(host)} port {port}: {cause}") from None


class Server(uvicorn.Server):
    def __init__(self, out: Path, access: Access, port: int, at_a_time: int, config: Path | None = None) -> None:
        self.state, self._socket = AppState(out, access, at_a_time, config), _listen(access.host, port)
        self._background: list[asyncio.Task[Any]] = []
        # asyncio does this only for sockets that it made, and a reply's body would wait 40 ms behind its head.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host, port, *_ = self._socket.getsockname()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        routes = [each.route for each in openapi.OPERATIONS] + explorer_routes.ROUTES
        routes += [Route("/api", openapi.description), Route("/api/openapi.json", openapi.description), *pages.ROUTES]
        app = Starlette(routes=routes, exception_handlers=replies.HANDLERS, max_body_size=LARGEST_BODY)
        app.state.linkdiver = self.state
        settings = uvicorn.Config(
            Guard(app, access),
            http="h11",  # httptools fails on a URL of over 64 kB
            h11_max_incomplete_event_size=LARGEST_HEAD,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            log_level="error",
            timeout_graceful_shutdown=2,
        )
        super().__init__(settings)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        # uvicorn raises the signal again once it has stopped, and temporary folders must still be removed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):  # Ctrl-C is the normal way to end a server
            super().run([self._socket])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._background.append(asyncio.create_task(self.state.pool.run(VIEW_SECONDS, answers.warm_up)))
        if self.state.scheduler:
            self._background.append(asyncio.create_task(self.state.scheduler.run()))
        await self.announce()

    async def announce(self) -> None:
        again.restore(self.state)  # The server of `dive --live` replaces this method, and so starts no checks.
        print(f"Serving {printable(str(self.state.archive.out))} at {self.url}", flush=True)
        if self.state.access.exposed:
            warning = "Other machines can reach it. The token travels as plain text unless a proxy adds TLS."
            print(warning, file=sys.stderr)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.gather(*self._background, return_exceptions=True)
        await self.state.crawls.close()
        await super().shutdown(sockets)
