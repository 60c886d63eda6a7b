"""The headers of a request: a browser's, and the user's own where they belong."""

from scrapy.http import Request

from linkdiver.crawl.scope import Scope
from linkdiver.model import Need, urls
from linkdiver.options.check import Options
from linkdiver.shared import Component
from linkdiver.version import DEFAULT_USER_AGENT

BROWSER_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}
ACCEPT_FOR_FILES = "image/avif,image/webp,image/svg+xml,image/*,text/css,*/*;q=0.8"


class HeadersMiddleware(Component):
    """Each hop of a redirect is a new request, so a header cannot follow one to another origin."""

    def __init__(self, options: Options, scope: Scope) -> None:
        self._common = {"User-Agent": options.user_agent or DEFAULT_USER_AGENT, **BROWSER_HEADERS}
        self._by_origin, self._logins = options.origin_headers, scope.logins

    def process_request(self, request: Request) -> None:
        if request.meta.get("need", 0) & Need.LOADED:
            request.headers.setdefault("Accept", ACCEPT_FOR_FILES)
        for name, value in self._common.items():
            request.headers.setdefault(name, value)
        if own := self._by_origin.get(urls.origin_of(request.url)):
            request.headers.update(own)
        if login := self._logins.get(request.url):
            request.headers[b"Authorization"] = login
