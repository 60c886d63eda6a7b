"""Has one site request an external link, and gives its reply to the others."""

from collections import Counter
from typing import Any, Self

from msgspec import Struct
from scrapy.http import Request, Response

from linkdiver.crawl.batch.folder import BatchFolder
from linkdiver.crawl.batch.hosts import Download
from linkdiver.crawl.network import Network
from linkdiver.crawl.scope import Scope
from linkdiver.model import FetchError, Need, Reason, urls
from linkdiver.model.secrets import Secrets
from linkdiver.net.responses import asks_to_wait, header, location_of, response_to
from linkdiver.options.check import DEFAULT_BASE_URL, Options

KEPT_META = ("download_latency", "first_bytes", "detail")
# These are about the moment, not about the link.
NOT_SHARED = (Reason.RATE_LIMITED, Reason.OFFLINE, Reason.LIMIT)


def _varies(response: Response) -> bool:
    return "referer" in (header(response, b"Vary") or "").lower()


class SharedReply(Struct):
    """A reply, or the reason why there was none."""

    tries: int
    status: int = 0
    headers: dict[bytes, list[bytes]] = {}
    body: bytes = b""
    flags: list[str] = []
    meta: dict[str, Any] = {}
    error: tuple[Reason, str | None, bool] | None = None

    @classmethod
    def of(cls, request: Request, response: Response, tries: int) -> Self:
        meta = {key: request.meta[key] for key in KEPT_META if key in request.meta}
        return cls(tries, response.status, dict(response.headers.items()), response.body, response.flags, meta)

    def given_to(self, request: Request) -> Response:
        if self.error:
            raise FetchError(*self.error)
        request.meta.update(self.meta)
        return response_to(request, self.status, self.headers, self.body, self.flags)


class SharedReplies:
    def __init__(self, options: Options, scope: Scope, network: Network, secrets: Secrets, folder: BatchFolder) -> None:
        self._options, self._scope, self._dialer = options, scope, network.dialer
        self._secrets, self._folder = secrets, folder
        self._tries = Counter[str]()
        self._after_a_cookie: set[str] = set()  # Redirects that set a cookie lead to these, which may depend on it.

    async def download(self, request: Request, download: Download) -> Response:
        if not self._is_the_same_for_all(request):
            return await download(request)
        await self._dialer.route(urls.origin_of(request.url))  # Each site has its own address rule.
        if request.meta["need"] & Need.LOADED:
            response = await self._for_any_site(request, download) or await download(request)
        else:
            response = await self._shared(request, download)
        if (location := location_of(response)) and (
            header(response, b"Set-Cookie") or request.url in self._after_a_cookie
        ):
            self._after_a_cookie.add(self._options.rewrites.hop(location))
        return response

    async def _for_any_site(self, request: Request, download: Download) -> Response | None:
        """A host may serve its images and scripts to some sites only. What an unknown site gets, all get."""
        anonymous = request.copy()
        anonymous.headers[b"Referer"] = DEFAULT_BASE_URL
        try:
            response = await self._shared(anonymous, download)
        except FetchError as error:
            if error.reason is Reason.CONNECTION_FAILED:  # Some hosts refuse by hanging up.
                return None
            raise
        is_final = (200 <= response.status < 300 and not _varies(response)) or asks_to_wait(response)
        return SharedReply.of(anonymous, response, 0).given_to(request) if is_final else None

    def _is_the_same_for_all(self, request: Request) -> bool:
        url, options = request.url, self._options
        is_a_link = not request.meta.get("need", Need.BODY) & Need.BODY  # The others are made by a page's scripts.
        has_login = b"Authorization" in request.headers or (options.has_credentials and b"Cookie" in request.headers)
        is_private = has_login or urls.origin_of(url) in options.origin_headers or self._secrets.mask(url) != url
        return is_a_link and not is_private and not self._scope.is_own(url)

    async def _shared(self, request: Request, download: Download) -> Response:
        """A site that tries again gets the latest reply, until it has tried as often as the link was requested."""
        url, need, agent = request.url, request.meta["need"], request.headers.get(b"User-Agent")
        name = repr((url, need, agent, self._options.timeout, url in self._after_a_cookie))
        self._tries[name] += 1
        async with self._folder.locks.one_of(name):
            tries = self._tries[name]
            if (reply := self._folder.get(name, SharedReply)) and reply.tries >= tries:
                return reply.given_to(request)
            try:
                response = await download(request)
            except FetchError as error:
                if error.reason not in NOT_SHARED:
                    self._folder.put(name, SharedReply(tries, error=(error.reason, error.detail, error.tried)))
                raise
            varies = _varies(response) and not need & Need.LOADED  # All sites ask for those with the same Referer.
            if not varies and not asks_to_wait(response):
                self._folder.put(name, SharedReply.of(request, response, tries))
            return response
