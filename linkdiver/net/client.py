"""Sends requests over kept-alive connections, spelled exactly as given."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from linkdiver.model import TRANSIENT, FetchError, Reason, urls
from linkdiver.net.connection import Closed, Connection, Http2Reply, Reply
from linkdiver.net.diagnosis import Diagnosis
from linkdiver.net.dialer import Dialer, Route
from linkdiver.net.head import BadReply, Head
from linkdiver.net.proxy import Proxy
from linkdiver.net.sockets import socket_share
from linkdiver.net.tls import UntrustedChain, Weakness

IDLE_ORIGINS = 64  # We keep about six idle connections to each of so many origins.
VERSION_NOT_SUPPORTED = 505
WEAKNESS_BY_REASON = {Reason.WEAK_TLS: Weakness.MISSING_INTERMEDIATE, Reason.UNKNOWN_ISSUER: Weakness.UNKNOWN_ISSUER}


class Message(NamedTuple):
    url: str
    headers: bytes  # whole lines
    method: str = "GET"  # only a page's own scripts use another
    body: bytes = b""
    proxy: Proxy | None = None  # replaces the proxy that the environment names
    timeout: float | None = None  # replaces the client's

    def spelled(self, route: Route) -> bytes:
        target, headers = self.url[len(route.endpoint.origin) :], self.headers
        if route.proxy and not route.endpoint.secure:
            target, headers = self.url, headers + route.proxy.header
        if not headers.startswith(b"Host:") and b"\nHost:" not in headers:
            headers = b"Host: %b\r\n%b" % (route.endpoint.host.encode(), headers)
        if self.method not in ("GET", "HEAD"):
            headers += b"Content-Length: %d\r\n" % len(self.body)
        return b"%b %b HTTP/1.1\r\n%b\r\n%b" % (self.method.encode(), target.encode(), headers, self.body)


class Client:
    """`issuer_request` makes the request for a certificate that a server has left out, unless that is not allowed."""

    def __init__(
        self, dialer: Dialer, timeout: float, issuer_request: Callable[[str], Message | None] = lambda _: None
    ) -> None:
        self._dialer, self._timeout, self._issuer_request = dialer, timeout, issuer_request
        self._diagnosis = Diagnosis(dialer, timeout, self._download_issuer)
        self._idle: dict[Route, list[Connection]] = {}  # least recently used first
        self._idle_origins = min(IDLE_ORIGINS, socket_share() // 6 + 1)

    async def send(self, message: Message, wants_body: Callable[[Head], bool]) -> tuple[Reply, Weakness | None]:
        """Raises FetchError if there is no reply."""
        # Waiting for DNS is not charged to the timeout, since it may be our own queue of look-ups that is slow.
        route = await self._dialer.route(urls.origin_of(message.url), message.proxy)
        try:
            async with asyncio.timeout(message.timeout or self._timeout):
                reply = await self._exchange(route, message.spelled(route), wants_body)
        except UntrustedChain:
            error = await self._diagnosis.of_chain(route)
            if not (weakness := WEAKNESS_BY_REASON.get(error.reason)):
                raise error from None
            route.weaknesses[weakness] = error
            return await self.send(message, wants_body)
        except (OSError, BadReply, FetchError) as failure:
            error = _explain(failure)
            may_need_http2 = error.reason in TRANSIENT and route.declined_http1 and not route.answered
            if may_need_http2 and await self._diagnosis.speaks_only_http2(route):
                error = FetchError(Reason.HTTP2_ONLY)
            raise error from None
        if reply.head.status == VERSION_NOT_SUPPORTED and route.endpoint.secure:  # Browsers use HTTP/2 only with TLS.
            raise FetchError(Reason.HTTP2_ONLY, f"status {VERSION_NOT_SUPPORTED}")
        route.answered = True
        return reply, next(reversed(route.weaknesses), None)

    async def _download_issuer(self, url: str) -> bytes:
        if message := self._issuer_request(url):
            with suppress(FetchError):
                reply, _ = await self.send(message, lambda head: head.status == 200)
                return b"".join(reply.parts) if reply.wanted else b""
        return b""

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
        if len(self._idle) > self._idle_origins:
            self._drop(next(iter(self._idle)))

    def _drop(self, route: Route) -> None:
        for connection in self._idle.pop(route):
            connection.close()

    def close(self) -> None:
        self._diagnosis.close()
        for route in list(self._idle):
            self._drop(route)


def _explain(error: OSError | BadReply | FetchError) -> FetchError:
    if isinstance(error, FetchError):
        return error
    if isinstance(error, TimeoutError):
        return FetchError(Reason.TIMEOUT)
    if isinstance(error, Http2Reply):
        return FetchError(Reason.HTTP2_ONLY)
    if isinstance(error, BadReply):
        return FetchError(Reason.CONNECTION_FAILED, str(error))
    detail = os.strerror(error.errno).lower() if error.errno else "the connection was lost"
    return FetchError(Reason.CONNECTION_FAILED, detail)
