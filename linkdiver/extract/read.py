"""Chooses how a reply's body is read."""

import re
from functools import lru_cache
from typing import NamedTuple

from linkdiver.model.document import Kind, Need
from linkdiver.model.link_type import HTML_TYPES
from linkdiver.model.outcome import NO_CONTENT_TYPE

# How a browser tells HTML when the server names no type (the MIME Sniffing standard).
LOOKS_LIKE_HTML = re.compile(
    rb"\s*<(!--|(!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[ >])", re.IGNORECASE
)


class ParseOrder(NamedTuple):
    """A body to be read."""

    kind: Kind
    url: str
    body: bytes
    charset: str | None
    links: bool  # false: only the anchors are wanted
    likeness: bool = False
    refresh: str | None = None  # the header, which does what <meta http-equiv=refresh> does


def kind_to_read(need: int, media_type: str, body: bytes | None = None) -> Kind | None:
    """As what this body is to be read, if at all. Without the body: as what it may be."""
    if need & Need.SITEMAP:
        return Kind.SITEMAP
    if media_type == "text/css":
        return Kind.STYLESHEET if need & (Need.STYLESHEET | Need.PAGE) else None
    unnamed = media_type == NO_CONTENT_TYPE and (body is None or LOOKS_LIKE_HTML.match(body))
    return Kind.PAGE if need & (Need.PAGE | Need.ANCHORS) and (media_type in HTML_TYPES or unnamed) else None


def wants_body(need: int, status: int, media_type: str) -> bool:
    return bool(need & Need.BODY) or (200 <= status < 300 and kind_to_read(need, media_type) is not None)


@lru_cache(512)
def needs_met(need: int, media_type: str) -> int:
    """All that a successful request has given, or that no further request could give."""
    if kind_to_read(need, media_type) is Kind.STYLESHEET:
        need |= Need.STYLESHEET | Need.PAGE
    if need & Need.PAGE:
        need |= Need.ANCHORS
    return need | sum(bit for bit in (Need.ANCHORS, Need.STYLESHEET, Need.PAGE) if not kind_to_read(bit, media_type))
