"""Hands a browser's connection on to the proxy that http_proxy or https_proxy names."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from w3lib.http import basic_auth_header

from linkdiver.browser.errors import ProxyFailed

TLS_HANDSHAKE = b"\x16"
REQUEST_LINE = re.compile(rb"\A([A-Z]+ )(/\S* HTTP/1\.1\r\n)")

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Rewrite = Callable[[bytes], bytes]


def uses_proxy(host: str) -> bool:
    is_local = host.rstrip(".").rpartition(".")[2] == "localhost"  # which browsers never ask a proxy for
    return bool({"http", "https"} & getproxies_environment().keys()) and not is_local and not proxy_bypass(host)


def proxy_for(opening: bytes) -> SplitResult | None:
    """The proxy for a connection that begins with these bytes."""
    url = getproxies_environment().get("https" if opening.startswith(TLS_HANDSHAKE) else "http")
    return urlsplit(url if "://" in url else f"http://{url}") if url else None


async def introduce(proxy: SplitResult, host: str, port: int, opening: bytes) -> tuple[Streams, Rewrite]:
    """A connection to the proxy, and what to do to each piece that the browser sends on it."""
    secure = proxy.scheme == "https"
    try:
        reader, writer = await asyncio.open_connection(
            proxy.hostname, proxy.port or (443 if secure else 80), ssl=secure
        )
    except OSError as error:
        raise ProxyFailed(f"the proxy {proxy.hostname} cannot be reached: {error}") from None
    authority = (f"[{host}]:{port}" if ":" in host else f"{host}:{port}").encode()
    login = b""
    if proxy.username:
        header = basic_auth_header(unquote(proxy.username), unquote(proxy.password or ""))
        login = b"Proxy-Authorization: %s\r\n" % header
    if not opening.startswith(TLS_HANDSHAKE):
        # A browser sends a request only once the last is answered, so each begins a piece.
        origin = b"http://" + authority.removesuffix(b":80")
        return (reader, writer), partial(REQUEST_LINE.sub, lambda line: line[1] + origin + line[2] + login)
    writer.write(b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (authority, authority, login))
    if not re.match(rb"\S+ 2", await reader.readuntil(b"\r\n\r\n")):
        writer.close()
        raise OSError("the proxy refused the connection")
    return (reader, writer), bytes
