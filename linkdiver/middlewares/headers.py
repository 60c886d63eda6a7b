"""The headers of a request: a browser's, and the user's own where they belong."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers

from linkdiver.crawl.fetch_job import fetch_job_of
from linkdiver.model import urls
from linkdiver.options.check import DEFAULT_USER_AGENT

BROWSER_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
    "Accept-Language": "en-US,en;q=0.9",
    "Accept-Encoding": "gzip, deflate, br, zstd",
}


def _normalised(headers: dict[str, str]) -> dict[bytes, list[bytes]]:
    return dict(Headers(headers).items())


class HeadersMiddleware:
    """Each hop of a redirect is a new request, so a header cannot follow one to another origin."""

    def __init__(self, user_agent: str, by_origin: dict[str, dict[str, str]], logins: dict[str, str]) -> None:
        self._common = _normalised({"User-Agent": user_agent, **BROWSER_HEADERS})
        self._by_origin = {origin: _normalised(own) for origin, own in by_origin.items()}
        self._logins = logins

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = fetch_job_of(crawler)
        return cls(job.options.user_agent or DEFAULT_USER_AGENT, job.options.origin_headers, job.logins)

    def process_request(self, request: Request) -> None:
        # Not `Headers.update`, which would normalise the same few headers again for every request.
        own = self._by_origin.get(urls.origin_of(request.url), {})
        dict.update(request.headers, {**self._common, **dict(dict.items(request.headers)), **own})
        if login := self._logins.get(request.url):
            request.headers[b"Authorization"] = login
