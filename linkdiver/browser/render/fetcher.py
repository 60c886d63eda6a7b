"""Answers the browser's requests with the crawl's own downloader, so that every rule of the crawl holds for them."""

import asyncio
from collections import OrderedDict, defaultdict
from typing import NamedTuple

from scrapy.http import Headers, Response
from w3lib.http import headers_dict_to_raw

from linkdiver.browser.render.posts import Posts
from linkdiver.browser.upstream import Streams, streams_of
from linkdiver.crawl.network import Network
from linkdiver.crawl.pacer import PER_EXTERNAL_HOST
from linkdiver.crawl.request import InlineDownloader, request_for
from linkdiver.crawl.robots import Robots
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.script_versions import version_of
from linkdiver.model import FetchError, LinkType, Need, Reason, type_of_media, urls
from linkdiver.model.version import Version
from linkdiver.net.client import Message
from linkdiver.net.responses import content_type_of
from linkdiver.options.check import Options

CACHE_BYTES = 64 * 2**20
CACHED_TYPES = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FONT, LinkType.IMAGE)
NO_REPLY = b"HTTP/1.1 502 No reply\r\nContent-Length: 0\r\n\r\n"
# Headers about one hop, and those that the crawl has its own values for.
NOT_PASSED_ON = {
    *(b"Connection", b"Keep-Alive", b"Proxy-Connection", b"Proxy-Authorization", b"Host", b"Te"),
    *(b"Content-Length", b"Transfer-Encoding", b"Accept-Encoding", b"Content-Encoding"),
    *(b"User-Agent", b"If-None-Match", b"If-Modified-Since", b"Alt-Svc", b"Strict-Transport-Security"),
}


class BrowserRequest(NamedTuple):
    """A request of the browser."""

    url: str
    method: str
    headers: Headers
    body: bytes = b""

    @property
    def is_stream(self) -> bool:
        """Whether it asks for events, audio or video, which may never end."""
        return self.headers.get(b"Accept") == b"text/event-stream" or self.headers.get(b"Range") == b"bytes=0-"


def _passed_on(headers: Headers) -> dict[bytes, list[bytes]]:
    return {name: values for name, values in headers.items() if name not in NOT_PASSED_ON}


def _spelled(response: Response) -> bytes:
    headers = _passed_on(response.headers) | {b"Content-Length": [b"%d" % len(response.body)]}
    # The browser would take a 407 for the relay's own.
    status = 403 if response.status == 407 else response.status
    return b"HTTP/1.1 %d \r\n%b\r\n\r\n%b" % (status, headers_dict_to_raw(headers), response.body)


class BrowserFetcher:
    def __init__(
        self, options: Options, scope: Scope, downloader: InlineDownloader, robots: Robots, network: Network
    ) -> None:
        self._options, self._scope, self._downloader = options, scope, downloader
        self._robots, self._dialer = robots, network.dialer
        self.at_hand: dict[str, Response] = {}  # pages that are about to be loaded, and need no second download
        self.unanswered: dict[str, Reason] = {}  # why the latest request for a URL got no reply
        self.posts = Posts()
        self._versions: dict[str, Version | None] = {}
        self._cache: OrderedDict[tuple[str, bytes | None], bytes] = OrderedDict()
        self._cached_bytes = 0
        self._turns: dict[bool, dict[str, asyncio.Semaphore]] = {
            True: defaultdict(lambda: asyncio.Semaphore(options.concurrency)),
            False: defaultdict(lambda: asyncio.Semaphore(PER_EXTERNAL_HOST)),
        }

    async def answer(self, request: BrowserRequest) -> bytes:
        """The whole reply, as it goes over the wire."""
        if refusal := self.posts.refusal(request.method, request.url, request.headers, request.body):
            return refusal
        is_get, key = request.method == "GET", (request.url, request.headers.get(b"Origin"))
        if is_get and request.url in self.at_hand and b"Upgrade-Insecure-Requests" in request.headers:  # a navigation
            return _spelled(self.at_hand.pop(request.url))
        if is_get and key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        if request.is_stream or not (response := await self._download(request)):
            return NO_REPLY
        reply = _spelled(response)
        is_shared = response.status == 200 and b"Set-Cookie" not in response.headers
        if (
            is_get
            and is_shared
            and key not in self._cache
            and type_of_media(content_type_of(response)[0]) in CACHED_TYPES
        ):
            self._cache[key] = reply
            self._cached_bytes += len(reply)
            while self._cached_bytes > CACHE_BYTES:
                self._cached_bytes -= len(self._cache.popitem(last=False)[1])
        return reply

    async def _download(self, request: BrowserRequest) -> Response | None:
        try:
            url = self._permitted(request.url)
            ours = request_for(url, Need.BODY).replace(
                method=request.method, headers=_passed_on(request.headers), body=request.body
            )
            async with self._turns[self._scope.is_own(url)][urls.origin_of(url)]:
                response = await self._downloader.download(ours)
            if Reason.TOO_LARGE in response.flags:
                raise FetchError(Reason.TOO_LARGE)
        except FetchError as error:
            self.unanswered[request.url], self._versions[request.url] = error.reason, version_of(error)
            return None
        self.unanswered.pop(request.url, None)
        self._versions[request.url] = version_of(response)
        return response

    def versions(self, inputs: set[str] | None) -> dict[str, Version] | None:
        """None unless each of them is known."""
        known = {url: version for url in inputs or () if (version := self._versions.get(url))}
        return known if known.keys() == inputs else None

    async def upgrade(self, request: BrowserRequest) -> Streams:
        """Sends the opening request of a WebSocket, and returns its connection. Raises FetchError or OSError."""
        url = self._permitted(request.url)
        if self._options.folder and self._scope.is_own(url):
            raise FetchError(Reason.NOT_FOUND)
        await self._robots.wait_for_permission(url)
        route = await self._dialer.route(urls.origin_of(url))
        reader, writer = streams_of(await self._dialer.connect(route))
        headers = Headers(_passed_on(request.headers) | {b"Connection": [b"Upgrade"]})
        headers.update(self._options.origin_headers.get(urls.origin_of(url), {}))
        writer.write(Message(url, headers.to_string() + b"\r\n").spelled(route))
        return reader, writer

    def _permitted(self, url: str) -> str:
        target = self._options.rewrites.hop(url)
        if (reason := self._scope.reason_to_skip(target)) and reason is not Reason.HOST_PATH:  # A page may need it.
            raise FetchError(reason)
        return target
