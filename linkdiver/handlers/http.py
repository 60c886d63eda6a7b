"""Downloads over http and https.

The stock handlers fail replies that browsers accept, respell some URLs, and cannot be told which addresses to refuse.
"""

import asyncio
import time
from typing import Any

from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Request, Response

from linkdiver.crawl.network import Network
from linkdiver.extract.read import is_file, wants_body
from linkdiver.model import FetchError, Need, Reason
from linkdiver.net.client import Message
from linkdiver.net.connection import SMALL_BODY, Reply
from linkdiver.net.head import Head
from linkdiver.net.proxy import proxy_at
from linkdiver.net.responses import ABANDONED, response_to, split_content_type
from linkdiver.net.tls import Weakness
from linkdiver.shared import Component


def _media_type(head: Head) -> str:
    return split_content_type(head.joined(b"Content-Type"))[0]


def _is_small_file(need: int, head: Head) -> bool:
    """It would be read in any case. It is also waited for, since its first bytes decide the verdict."""
    return bool(need & Need.LOADED) and head.status == 200 and 0 < (head.length or 0) <= SMALL_BODY


class HttpHandler(Component):
    """Reads `meta["need"]` to tell whether a body is wanted. The response's flags name any trouble."""

    lazy = True

    def __init__(self, network: Network) -> None:
        self._network = network

    async def download_request(self, request: Request) -> Response:
        if (awaited := request.meta.get("awaited")) is None:
            return await self._download(request)
        downloading = asyncio.create_task(self._download(request))
        try:
            await asyncio.wait([downloading, awaited], return_when=asyncio.FIRST_COMPLETED)
            if not downloading.done():
                raise DownloadCancelledError("nobody waits for this reply any more")
            return downloading.result()
        finally:
            downloading.cancel()

    async def _download(self, request: Request) -> Response:
        meta, began, sent = request.meta, time.monotonic(), dict(request.headers.items())
        need, proxy = meta.get("need", Need.BODY), None
        if meta.get("proxy"):  # Its login must not travel on to the site.
            logins = sent.pop(b"Proxy-Authorization", None)
            proxy = proxy_at(meta["proxy"], logins[-1].decode() if logins else None)
        headers = b"".join(b"%b: %b\r\n" % (name, values[-1]) for name, values in sent.items() if values)
        message = Message(request.url, headers, request.method, request.body, proxy, meta.get("download_timeout"))
        reply, weakness = await self._send(message, need, meta)
        meta["download_latency"] = time.monotonic() - began  # AutoThrottle reads it.
        flags, body = [], b"".join(reply.parts)
        if reply.truncated:
            flags.append(Reason.TRUNCATED.value)
        elif not reply.complete:
            flags.append(Reason.TOO_LARGE.value if reply.wanted else ABANDONED)
            meta["first_bytes"], body = body[:SMALL_BODY], b""
        if weakness:
            flags.append(Reason.WEAK_TLS.value)
            meta["detail"] = weakness.value
        return response_to(request, reply.head.status, reply.head.headers, body, flags)

    async def _send(self, message: Message, need: int, meta: dict[str, Any]) -> tuple[Reply, Weakness | None]:
        """A PDF or the like that is still arriving at the deadline works for a visitor. It is only too large for us."""
        heads: list[Head] = []

        def is_wanted(head: Head) -> bool:
            heads.append(head)
            return wants_body(need, head.status, _media_type(head)) or _is_small_file(need, head)

        try:
            return await self._network.client.send(message, is_wanted)
        except FetchError as error:
            if error.reason is Reason.TIMEOUT and heads and is_file(need, heads[-1].status, _media_type(heads[-1])):
                meta["detail"] = "it did not arrive within --timeout"
                return Reply(heads[-1], wanted=True), None
            raise

    async def close(self) -> None:
        self._network.close()
