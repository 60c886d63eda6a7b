"""The address rule in the browser: a SOCKS 5 proxy on loopback, through which a context makes every connection.

Playwright's request interception would not do: it sees no redirect, no WebSocket and no resolved address.
"""

import asyncio
import socket
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import closing, suppress
from urllib.parse import urlsplit

import aiohappyeyeballs
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError, DownloadFailedError

from linkdiver.browser.errors import AddressRefused, ProxyFailed
from linkdiver.browser.upstream import Rewrite, Streams, introduce, proxy_for, uses_proxy
from linkdiver.net.addresses import AddressRule

NO_LOGIN = b"\x05\x00"
CONNECTED, FAILED = (b"\x05%c\x00\x01" % code + bytes(6) for code in (0, 4))
ADDRESS_TYPES = {1: (socket.AF_INET, 4), 4: (socket.AF_INET6, 16)}  # the only other type is a name
ERRORS: dict[type, type[Exception]] = {
    socket.gaierror: CannotResolveHostError,
    ConnectionRefusedError: DownloadConnectionRefusedError,
}
FAILURES_KEPT = 1000
PIECE = 2**16
HANG_UPS = (OSError, EOFError, RuntimeError, ValueError, asyncio.LimitOverrunError)

Addresses = Sequence[aiohappyeyeballs.AddrInfoType]


class SocksProxy:
    def __init__(self, rule: AddressRule) -> None:
        self._rule = rule
        self._connections: set[asyncio.Task[None]] = set()
        # A browser only says that its proxy failed; the reason is kept here, by host and port.
        self.failures: OrderedDict[tuple[str, int], Exception] = OrderedDict()

    async def open(self) -> str:
        """Starts listening, and returns the proxy's URL."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        connection = asyncio.create_task(self._serve(reader, writer))
        self._connections.add(connection)
        connection.add_done_callback(self._connections.discard)
        connection.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*HANG_UPS):
            host, port = await _read_destination(reader, writer)
            self.failures.pop((host, port), None)
            try:
                (site_reader, site_writer), rewrite = await self._connect(host, port, reader, writer)
            except (OSError, UnicodeError, AddressRefused, ProxyFailed) as error:
                self._remember(host, port, error)
                writer.write(FAILED)
                return
            await asyncio.gather(copy_stream(reader, site_writer, rewrite), copy_stream(site_reader, writer, bytes))

    async def _connect(
        self, host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> tuple[Streams, Rewrite]:
        if not uses_proxy(host):
            site = await self._dial(host, port)
            writer.write(CONNECTED)
            return site, bytes
        # The user's proxy resolves names, so only an address that is spelled out can be judged here.
        with suppress(socket.gaierror):
            self._allowed(host, socket.getaddrinfo(host, port, flags=socket.AI_NUMERICHOST))
        writer.write(CONNECTED)
        opening = await reader.read(PIECE)  # it tells http from https, which may have different proxies
        proxy = proxy_for(opening)
        site, rewrite = await introduce(proxy, host, port, opening) if proxy else (await self._dial(host, port), bytes)
        site[1].write(rewrite(opening))
        return site, rewrite

    async def _dial(self, host: str, port: int) -> Streams:
        allowed = self._allowed(host, await _resolve(host, port))
        connection = await aiohappyeyeballs.start_connection(allowed, happy_eyeballs_delay=0.25)
        return await asyncio.open_connection(sock=connection)

    def _allowed(self, host: str, found: Addresses) -> Addresses:
        if allowed := [info for info in found if self._rule.permits(info[4][0])]:
            return allowed
        raise AddressRefused(f"{host} is on a private address")

    def _remember(self, host: str, port: int, error: Exception) -> None:
        if not isinstance(error, DownloadFailedError):
            cause, error = error, ERRORS.get(type(error), DownloadFailedError)(f"{host}: {error}")
            error.__cause__ = cause.with_traceback(None)
        self.failures[host, port] = error.with_traceback(None)
        if len(self.failures) > FAILURES_KEPT:
            self.failures.popitem(last=False)


async def rule_for(url: str, allow_private: bool) -> AddressRule:
    """The rule for a visit that starts at this URL."""
    found: Addresses = []
    with suppress(OSError, UnicodeError):  # loading the page will tell of this
        found = await _resolve(*destination_of(url))
    return AddressRule.for_start((info[4][0] for info in found), allow_private)


def destination_of(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


async def _resolve(host: str, port: int) -> Addresses:
    name = "localhost" if host.endswith(".localhost") else host  # as browsers resolve it
    return await asyncio.get_running_loop().getaddrinfo(name, port, type=socket.SOCK_STREAM)


async def _read_destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """The opening of RFC 1928."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(NO_LOGIN)
    *_, kind = await reader.readexactly(4)
    if kind in ADDRESS_TYPES:
        family, size = ADDRESS_TYPES[kind]
        host = socket.inet_ntop(family, await reader.readexactly(size))
    else:
        host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode("ascii")
    return host.strip("[]"), int.from_bytes(await reader.readexactly(2))


async def copy_stream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, rewrite: Rewrite) -> None:
    with closing(writer), suppress(*HANG_UPS):
        while piece := await reader.read(PIECE):
            writer.write(rewrite(piece))
            await writer.drain()
