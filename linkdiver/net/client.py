"""Sends GET requests over kept-alive connections, spelled exactly as given."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from linkdiver import urls
from linkdiver.net.connection import Closed, Connection, Reply
from linkdiver.net.dialer import Dialer, Route
from linkdiver.net.head import BadReply, Head
from linkdiver.net.tls import Weakness
from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason

IDLE_ORIGINS = 64  # that we keep connections to


class Client:
    def __init__(self, dialer: Dialer) -> None:
        self._dialer = dialer
        self._idle: dict[Route, list[Connection]] = {}  # least recently used first

    async def get(
        self, url: str, headers: bytes, timeout: float, wants_body: Callable[[Head], bool]
    ) -> tuple[Reply, Weakness | None]:
        """`headers` are whole lines. Raises FetchError if there is no reply."""
        origin = urls.origin_of(url)
        route = await self._dialer.route(origin)
        target = url[len(origin) :]
        if route.proxy and not route.secure:
            target, headers = url, headers + route.proxy.header
        if not headers.startswith(b"Host:") and b"\nHost:" not in headers:
            headers = b"Host: %b\r\n%b" % (route.url.host.encode(), headers)
        request = b"GET %b HTTP/1.1\r\n%b\r\n" % (target.encode(), headers)
        try:
            async with asyncio.timeout(timeout):
                return await self._exchange(route, request, wants_body), route.weakness
        except TimeoutError:
            raise FetchError(Reason.TIMEOUT) from None
        except BadReply as error:
            raise FetchError(Reason.CONNECTION_FAILED, str(error)) from None
        except OSError as error:
            detail = os.strerror(error.errno).lower() if error.errno else "the connection was lost"
            raise FetchError(Reason.CONNECTION_FAILED, detail) from None

    async def _exchange(self, route: Route, request: bytes, wants_body: Callable[[Head], bool]) -> Reply:
        idle, reply = self._idle.get(route), None
        while idle and not idle[-1].reusable:
            idle.pop()
        if idle:
            connection = idle.pop()
            with suppress(Closed):  # a server may close an idle connection just as we use it
                reply = await connection.exchange(request, wants_body)
        if not reply:
            connection = await self._dialer.connect(route)
            reply = await connection.exchange(request, wants_body)
        if connection.reusable:
            self._keep(route, connection)
        return reply

    def _keep(self, route: Route, connection: Connection) -> None:
        idle = self._idle[route] = self._idle.pop(route, [])
        idle.append(connection)
        if len(self._idle) > IDLE_ORIGINS:
            self._drop(next(iter(self._idle)))

    def _drop(self, route: Route) -> None:
        for connection in self._idle.pop(route):
            connection.close()

    def close(self) -> None:
        for route in list(self._idle):
            self._drop(route)
