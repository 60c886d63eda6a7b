"""Reads what matters to us out of Scrapy's responses."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import cast
from urllib.parse import quote_from_bytes

from scrapy.http import HtmlResponse, Request, Response, TextResponse

from linkdiver.detect.bot_wall import is_bot_wall
from linkdiver.model import HTML_TYPES, Reason, urls
from linkdiver.model.outcome import NO_CONTENT_TYPE, REDIRECTS
from linkdiver.net.times import seconds_to_wait

ABANDONED = "download_stopped"  # This flag says that the body was not wanted, and was not read.
FLAGGED_TROUBLE = (Reason.TOO_LARGE, Reason.TRUNCATED, Reason.WEAK_TLS)  # gravest first
MEDIA_TYPE = re.compile(r"(?:^|,)\s*([\w.+*-]{1,100}/[\w.+*-]{1,100})", re.ASCII)
UNKNOWN_TYPES = ("*/*", "unknown/unknown", "application/unknown")  # browsers look at the body instead
CHARSET = re.compile(r""";\s*charset=\s*["']?([\w.:-]+)""", re.ASCII)


@lru_cache(512)
def split_content_type(header: bytes) -> tuple[str, str | None]:
    """Of several types, the last counts.

    >>> split_content_type(b'text/plain, Text/HTML; charset="KOI8-R"'), split_content_type(b"html")
    (('text/html', 'koi8-r'), ('none', None))
    """
    text = header.decode("latin-1").lower()
    named = [media_type for media_type in MEDIA_TYPE.findall(text) if media_type not in UNKNOWN_TYPES]
    charset = CHARSET.search(text)
    return named[-1] if named else NO_CONTENT_TYPE, charset and charset[1]


def response_class(media_type: str) -> type[Response]:
    """The class on which a user's callback can call `css`, `json` and the like."""
    if media_type in HTML_TYPES:
        return HtmlResponse
    return TextResponse if media_type.startswith("text/") or media_type.endswith(("xml", "json")) else Response


def response_to(
    request: Request, status: int, headers: Mapping[bytes, list[bytes]], body: bytes, flags: list[str]
) -> Response:
    """A compressed body gets its class once it is decompressed."""
    media_type = split_content_type(b",".join(headers.get(b"Content-Type", ())))[0]
    kind = Response if b"Content-Encoding" in headers else response_class(media_type)
    return kind(request.url, status=status, headers=headers, body=body, flags=flags, request=request)


def header_lines(response: Response, name: bytes) -> list[bytes]:
    """Most headers that we ask for are absent, and Scrapy takes five times as long to find that out."""
    return response.headers.getlist(name) if name.lower() in map(bytes.lower, response.headers) else []


def header(response: Response, name: bytes) -> str | None:
    return lines[-1].decode("latin-1") if (lines := header_lines(response, name)) else None


def content_type_of(response: Response) -> tuple[str, str | None]:
    return split_content_type(b",".join(response.headers.getlist(b"Content-Type")))


def location_of(response: Response) -> str | None:
    """Where a redirect leads. Browsers escape the header's raw bytes, whatever their encoding."""
    if response.status not in REDIRECTS or not (written := response.headers.get(b"Location")):
        return None
    reference = re.sub(rb"[\x80-\xff]+", lambda run: quote_from_bytes(run[0]).encode(), written).decode()
    location = urls.join(response.url, reference)
    return urls.split_login(location)[0] if location else urls.without_password(reference)


def retry_after(response: Response) -> float | None:
    """The seconds that the host asks us to wait."""
    return seconds_to_wait(header(response, b"Retry-After"), header(response, b"Date"))


def asks_to_wait(response: Response) -> bool:
    return response.status == 429 or (response.status == 503 and retry_after(response) is not None)


def trouble_of(response: Response) -> Reason | None:
    """What is wrong that the status does not tell."""
    meta = response.meta
    if "trouble" not in meta:  # Several components ask, so the answer is kept.
        meta["trouble"] = _trouble(response)
    return cast(Reason | None, meta["trouble"])


def _trouble(response: Response) -> Reason | None:
    markup = response.body if content_type_of(response)[0] in HTML_TYPES else b""
    if is_bot_wall(response.status, set(response.headers).__contains__, markup):
        return Reason.BOT_WALL
    if asks_to_wait(response):
        return Reason.RATE_LIMITED
    return next((trouble for trouble in FLAGGED_TROUBLE if trouble in response.flags), None)
