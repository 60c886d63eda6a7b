"""The table of readers: which kind of document a reply's body is, and which function reads it."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from linkdiver.model import HTML_TYPES, Kind, Need, source_files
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


class Reader(NamedTuple):
    needs: int  # it reads a body if any of these is wanted
    media_types: Container[str] | None  # None stands for any
    function: str  # by name, since only a parser process should load the parsers; it takes an order and a Resolver


def _source(media_type: str, function: str) -> Reader:
    return Reader(Need.PAGE | Need.ANCHORS, (media_type,), f"linkdiver.extract.sources.{function}")


SOURCES = {
    Kind.MARKDOWN: _source(source_files.MARKDOWN, "github:read_markdown"),
    Kind.MKDOCS: _source(source_files.MKDOCS, "mkdocs:read_mkdocs"),
    Kind.MDX: _source(source_files.MDX, "mdx:read_mdx"),
    Kind.NOTEBOOK: _source(source_files.NOTEBOOK, "notebook:read_notebook"),
    Kind.RST: _source(source_files.RST, "rst:read_rst"),
    Kind.ASCIIDOC: _source(source_files.ASCIIDOC, "asciidoc:read_asciidoc"),
    Kind.PLAIN_TEXT: _source(source_files.PLAIN_TEXT, "plain_text:read_plain_text"),
    Kind.HTML_TEMPLATE: _source(source_files.HTML_TEMPLATE, "html_template:read_html_template"),
}
# The first that fits is used.
READERS = {
    Kind.SITEMAP: Reader(Need.SITEMAP, None, "linkdiver.extract.sitemap:read_sitemap"),
    Kind.STYLESHEET: Reader(Need.STYLESHEET | Need.PAGE, ("text/css",), "linkdiver.extract.css:read_stylesheet"),
    Kind.PAGE: Reader(Need.PAGE | Need.ANCHORS, HTML_TYPES, "linkdiver.extract.html:read_html"),
    **SOURCES,
}


def kind_to_read(need: int, media_type: str, body: bytes | None = None) -> Kind | None:
    """The kind of document to read this body as, if it is to be read. Without the body, the kind that it may be."""
    if media_type == NO_CONTENT_TYPE and (body is None or LOOKS_LIKE_HTML.match(body)):
        media_type = "text/html"
    for kind, (needs, media_types, _) in READERS.items():
        if need & needs and (media_types is None or media_type in media_types):
            return kind
    return None


def wants_body(need: int, status: int, media_type: str) -> bool:
    return bool(need & Need.BODY) or (200 <= status < 300 and kind_to_read(need, media_type) is not None)


@lru_cache(512)
def needs_met(need: int, media_type: str) -> int:
    """The needs that a successful request has met, and those that no further request could meet."""
    if kind_to_read(need, media_type) is Kind.STYLESHEET:
        need |= Need.STYLESHEET | Need.PAGE
    if need & Need.PAGE:
        need |= Need.ANCHORS
    return need | sum(bit for bit in (Need.ANCHORS, Need.STYLESHEET, Need.PAGE) if not kind_to_read(bit, media_type))
