"""Asks whether a browser would get past a failure that stopped us. Each question is put to an origin only once."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from ssl import SSLObject
from typing import TypeVar

from linkdiver.model import FetchError, Reason
from linkdiver.net import tls
from linkdiver.net.dialer import Dialer, Route, shake_hands
from linkdiver.net.head import BadReply

T = TypeVar("T")

FAILURES = (OSError, BadReply, FetchError)  # A timeout is an OSError.


class Diagnosis:
    """`download` gets an issuer's certificate, or no bytes."""

    def __init__(self, dialer: Dialer, timeout: float, download: Callable[[str], Awaitable[bytes]]) -> None:
        self._dialer, self._timeout, self._download = dialer, timeout, download
        self._chains: dict[Route, asyncio.Task[FetchError | None]] = {}
        self._protocols: dict[Route, asyncio.Task[bool]] = {}

    async def of_chain(self, route: Route) -> FetchError:
        """What a visitor meets where the certificates that the server sends lead to no trusted root."""
        if route not in self._chains:
            self._chains[route] = asyncio.create_task(self._judge_chain(route))
        if not (error := await asyncio.shield(self._chains[route])):
            self._chains.pop(route, None)  # The request's next try asks again.
            return FetchError(Reason.CONNECTION_FAILED, "TLS: handshake failed")
        return FetchError(error.reason, error.detail)  # A shared one would collect every request's traceback.

    async def speaks_only_http2(self, route: Route) -> bool:
        if route not in self._protocols:
            self._protocols[route] = asyncio.create_task(self._takes_only_http2(route))
        return await asyncio.shield(self._protocols[route])

    async def _judge_chain(self, route: Route) -> FetchError | None:
        from linkdiver.net.chain import judge_chain

        sent = await self._handshake(route, tls.HTTP1, tls.chain_of)
        return await judge_chain(sent, self._download) if sent else None

    async def _takes_only_http2(self, route: Route) -> bool:
        async def takes(protocol: str) -> bool:
            return await self._handshake(route, protocol, SSLObject.selected_alpn_protocol) == protocol

        # HTTP/1.1 is offered once more, since the failure may have been a passing one.
        return await takes(tls.HTTP2) and not await takes(tls.HTTP1)

    async def _handshake(self, route: Route, protocol: str, read: Callable[[SSLObject], T]) -> T | None:
        """Makes a TLS handshake that trusts any certificate, and hangs up without a request."""
        with suppress(*FAILURES):
            async with asyncio.timeout(self._timeout):
                with closing(await self._dialer.open(route)) as connection:
                    return read(await shake_hands(connection, route.endpoint, tls.trusting_context(protocol)))
        return None

    def close(self) -> None:
        for task in (*self._chains.values(), *self._protocols.values()):
            task.cancel()
