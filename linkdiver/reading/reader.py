"""Reads a reply: first its status and headers, and then its body, in steps."""

import time
from collections.abc import Awaitable, Callable

from msgspec.structs import astuple
from scrapy.http import Response

from linkdiver.crawl.previous_outcomes import tell_versions_apart
from linkdiver.model import Reading
from linkdiver.net.responses import ABANDONED, content_type_of, header, location_of, trouble_of
from linkdiver.net.times import http_time

Step = Callable[[Reading, Response], Awaitable[Reading]]


def _validators(response: Response) -> tuple[str | None, str | None]:
    if digest := response.meta.get("digest"):
        return digest, None
    etag, modified = header(response, b"Etag"), header(response, b"Last-Modified")
    if not (etag or modified) or "no-store" in (header(response, b"Cache-Control") or ""):
        return None, None
    served = http_time(header(response, b"Date")) or time.time()
    return (etag, modified) if tell_versions_apart(etag, http_time(modified), served) else (None, None)


def _size(response: Response) -> int | None:
    if ABANDONED not in response.flags and response.body:
        return len(response.body)
    declared = header(response, b"Content-Length") or ""
    return int(declared) if declared.isdecimal() and len(declared) < 19 else None


def read_head(url: str, need: int, response: Response) -> Reading:
    """A middleware or handler may have left an earlier outcome, or a worker's reading, in the `meta`."""
    meta = response.meta
    if earlier := meta.get("earlier"):
        return Reading(*astuple(earlier), unchanged=True)  # type: ignore[misc]
    if isinstance(remote := meta.get("reading"), Reading):
        return remote
    location = meta.get("location") or location_of(response)
    status, media_type, trouble = response.status, content_type_of(response)[0], trouble_of(response)
    facts = url, status, media_type, location, None, trouble, meta.get("detail"), need
    size, seconds = _size(response), meta.get("download_latency")
    return Reading(*facts, *_validators(response), size=size, seconds=seconds, file=meta.get("file"))


class Reader:
    def __init__(self, *steps: Step) -> None:
        self._steps = steps

    async def read(self, url: str, need: int, response: Response) -> Reading:
        """Raises Stopped if the crawl ends while a browser shows the page."""
        reading = read_head(url, need, response)
        for step in self._steps:
            reading = await step(reading, response)
        return reading
