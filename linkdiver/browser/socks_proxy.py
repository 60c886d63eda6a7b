"""A SOCKS 5 proxy on loopback, through which a browser context makes every connection with the crawl's dialler.

Playwright's request interception would not do: it sees no redirect, no WebSocket and no resolved address.
"""

import asyncio
import re
import socket
from contextlib import suppress
from functools import partial

from playwright.async_api import ProxySettings
from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError, DownloadFailedError

from linkdiver.browser.errors import AddressRefused, ProxyFailed
from linkdiver.browser.upstream import HANG_UPS, TLS_HANDSHAKE, LoopbackServer, Rewrite, Streams, join, streams_of
from linkdiver.model import FetchError, Reason, limits
from linkdiver.net.addresses import AddressRule
from linkdiver.net.dialer import Dialer
from linkdiver.net.dns import Names, is_localhost
from linkdiver.net.endpoint import Endpoint
from linkdiver.net.head import BadReply
from linkdiver.net.proxy import Proxy, proxy_for, read_proxies

NO_LOGIN = b"\x05\x00"
CONNECTED, FAILED = (b"\x05%c\x00\x01" % code + bytes(6) for code in (0, 4))
ADDRESS_TYPES = {1: (socket.AF_INET, 4), 4: (socket.AF_INET6, 16)}  # the only other type is a name
REQUEST_LINE = re.compile(rb"\A([A-Z]+ )(/\S* HTTP/1\.1\r\n)")
ERRORS: dict[Reason, type[Exception]] = {
    Reason.NO_SUCH_HOST: CannotResolveHostError,
    Reason.REFUSED: DownloadConnectionRefusedError,
    Reason.PRIVATE_ADDRESS: AddressRefused,
}


class SocksProxy(LoopbackServer):
    def __init__(self, rule: AddressRule) -> None:
        super().__init__()
        self._names = Names((), False, rule=rule)
        self._dialer, self._proxies = Dialer(self._names, {}), read_proxies()
        # A browser only says that its proxy failed, so the reason is kept here, by `Endpoint.authority`.
        self.failures: dict[str, Exception] = {}

    async def open(self) -> ProxySettings:
        """Starts listening, and returns Playwright's `proxy` option."""
        return {"server": f"socks5://{await self.listen(self._serve)}"}

    def close(self) -> None:
        super().close()
        self._names.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(*HANG_UPS):
            authority = await _read_destination(reader, writer)
            plain, secure = Endpoint.of(f"http://{authority}"), Endpoint.of(f"https://{authority}")
            if not (self._proxy_for(plain) or self._proxy_for(secure)):
                if site := await self._dial(plain):
                    writer.write(CONNECTED)
                    await join((reader, writer), site)
                else:
                    writer.write(FAILED)
                return
            # http and https may have different proxies, and only the browser's first bytes tell which this is.
            writer.write(CONNECTED)
            opening = await reader.read(limits.URL_LENGTH)
            endpoint = secure if opening.startswith(TLS_HANDSHAKE) else plain
            if opening and (site := await self._dial(endpoint)):
                rewrite = _rewrite_for(endpoint, self._proxy_for(endpoint))
                site[1].write(rewrite(opening))
                await join((reader, writer), site, rewrite)

    def _proxy_for(self, endpoint: Endpoint) -> Proxy | None:
        """A browser never asks a proxy for localhost."""
        return None if is_localhost(endpoint.hostname) else proxy_for(endpoint, self._proxies)

    async def _dial(self, endpoint: Endpoint) -> Streams | None:
        """Returns None if it fails, and then `failures` says why."""
        self.failures.pop(endpoint.authority, None)
        proxy = self._proxy_for(endpoint)
        try:
            return streams_of(await self._dialer.open(await self._dialer.route(endpoint.origin, proxy)))
        except (OSError, BadReply) as error:
            failure: Exception = DownloadFailedError(f"{endpoint.host}: {error}")
        except FetchError as error:
            failure = ERRORS.get(error.reason, DownloadFailedError)(f"{endpoint.host}: {error.detail or error.reason}")
            if proxy and error.reason is Reason.OFFLINE:
                failure = ProxyFailed(f"the proxy {proxy.endpoint.hostname} cannot be reached, or asks for a login")
        self.failures[endpoint.authority] = failure
        return None


def _rewrite_for(endpoint: Endpoint, proxy: Proxy | None) -> Rewrite:
    """Outside a tunnel, a proxy needs the whole URL and its login in each request."""
    if not proxy or endpoint.secure:
        return bytes
    # A browser sends a request only once the last is answered, so each begins a piece.
    return partial(REQUEST_LINE.sub, lambda line: line[1] + endpoint.origin.encode() + line[2] + proxy.header)


async def _read_destination(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> str:
    """Goes through the opening of RFC 1928, and returns the host and port that the browser asks for."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(NO_LOGIN)
    *_, kind = await reader.readexactly(4)
    if kind in ADDRESS_TYPES:
        family, size = ADDRESS_TYPES[kind]
        host = socket.inet_ntop(family, await reader.readexactly(size))
    else:
        host = (await reader.readexactly(ord(await reader.readexactly(1)))).decode("ascii").strip("[]")
    return f"{f'[{host}]' if ':' in host else host}:{int.from_bytes(await reader.readexactly(2))}"
