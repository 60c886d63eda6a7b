"""An HTTP proxy on loopback, which is the browser's only way out, and has the crawl answer each request.

Playwright's request interception would not do: it sees no redirect, no prefetch and no WebSocket.
"""

import asyncio
import secrets
import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from scrapy.http import Headers
from w3lib.http import basic_auth_header, headers_raw_to_dict

from linkdiver.browser.render.fetcher import BrowserFetcher, BrowserRequest
from linkdiver.browser.upstream import HANG_UPS, TLS_HANDSHAKE, LoopbackServer, Streams, join
from linkdiver.model import FetchError, limits, urls
from linkdiver.scratch import Scratch

CONNECTED = b"HTTP/1.1 200 OK\r\n\r\n"
LOG_IN = b'HTTP/1.1 407 Log in\r\nProxy-Authenticate: Basic realm="linkdiver"\r\nContent-Length: 0\r\n\r\n'
USER = "linkdiver"


def _throwaway_context() -> ssl.SSLContext:
    """Makes the certificate that the browser is shown. The crawl verifies each site's real one."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=linkdiver")
    validity = now - timedelta(days=1), now + timedelta(days=30)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *validity)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with Scratch() as folder, NamedTemporaryFile(buffering=0, dir=folder) as file:  # `ssl` reads only files
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(builder.sign(key, hashes.SHA256()).public_bytes(Encoding.PEM))
        context.load_cert_chain(file.name)
    return context


class InterceptingProxy(LoopbackServer):
    def __init__(self, fetcher: BrowserFetcher) -> None:
        super().__init__()
        self._fetcher, self._tls = fetcher, _throwaway_context()
        # Requests get the user's logins on their way, so no one else on this machine may send any.
        self._password = secrets.token_hex()

    async def open(self) -> dict[str, str]:
        """Starts listening, and returns Playwright's `proxy` option."""
        return {"server": f"http://{await self.listen(self._serve)}", "username": USER, "password": self._password}

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, origin: str = "") -> None:
        """`origin` is empty outside a tunnel, where each request names its own."""
        with suppress(*HANG_UPS, FetchError):
            opening = b""
            while True:
                line, _, fields = (opening + await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
                method, target, _ = line.decode().split(" ")
                headers = Headers(headers_raw_to_dict(fields))
                body = await reader.readexactly(int(headers.get(b"Content-Length") or 0))
                login, opening = headers.get(b"Proxy-Authorization") or b"", b""
                if not (origin or secrets.compare_digest(login, basic_auth_header(USER, self._password))):
                    writer.write(LOG_IN)
                elif method == "CONNECT":
                    return await self._tunnel(target, (reader, writer))
                elif not (url := urls.join(origin + target, "")):
                    return None
                elif b"Upgrade" in headers:
                    site = await self._fetcher.upgrade(BrowserRequest(url, method, headers))
                    return await join((reader, writer), site)
                else:
                    opening = await self._answer(BrowserRequest(url, method, headers, body), reader, writer)

    async def _answer(
        self, request: BrowserRequest, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> bytes:
        """Returns the first byte of the next request. If the browser hangs up instead, the download is given up."""

        async def answer() -> None:
            writer.write(await self._fetcher.answer(request))

        answering = asyncio.create_task(answer())
        try:
            return await reader.readexactly(1)
        finally:
            answering.cancel()

    async def _tunnel(self, authority: str, browser: Streams) -> None:
        browser[1].write(CONNECTED)
        opening = await browser[0].readexactly(1)
        tls = self._tls if opening == TLS_HANDSHAKE else None  # ws:// comes through a tunnel too
        # A stream cannot take that byte back, so all goes on to a fresh socket, which can start with TLS.
        near, far = socket.socketpair()
        inner = await asyncio.open_connection(sock=near)
        inner[1].write(opening)
        origin, reader = f"{'https' if tls else 'http'}://{authority}", asyncio.StreamReader(limits.URL_LENGTH)
        protocol = asyncio.StreamReaderProtocol(
            reader, lambda _, writer: self.start(self._serve(reader, writer, origin), writer)
        )
        self.start(join(browser, inner), inner[1])
        await asyncio.get_running_loop().connect_accepted_socket(lambda: protocol, far, ssl=tls)
        await inner[1].wait_closed()
