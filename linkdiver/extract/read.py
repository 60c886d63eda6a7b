"""The table of readers: which kind of document a reply's body is, and which function reads it."""

import re
from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

from linkdiver.detect.feed import is_feed
from linkdiver.model import HTML_TYPES, Kind, Need, source_files
from linkdiver.model.outcome import NO_CONTENT_TYPE
from linkdiver.model.pdf_places import PDF_TYPE
from linkdiver.model.policy import Policy

# How a browser tells HTML when the server names no type (the MIME Sniffing standard).
LOOKS_LIKE_HTML = re.compile(
    rb"\s*<(!--|(!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[ >])", re.IGNORECASE
)
ANY_XML = ("application/xml", "text/xml", "application/rdf+xml")  # Only the body tells whether this is a feed.
FEED_TYPES = ("application/rss+xml", "application/x-rss+xml", "application/atom+xml", *ANY_XML)


class ParseOrder(NamedTuple):
    """A body to be read."""

    kind: Kind
    url: str
    body: bytes
    charset: str | None
    links: bool  # false: only the anchors are wanted
    likeness: bool = False
    refresh: str | None = None  # the header, which does what <meta http-equiv=refresh> does
    link: str = ""  # the `Link` headers, joined by commas
    policy: Policy | None = None  # by default, that of its URL without any header
    is_served_html: bool = False  # false for XHTML, and for a folder's file, whose host will most likely declare UTF-8


class Reader(NamedTuple):
    links: int  # it reads a body's links and anchors if any of these needs is wanted
    media_types: Container[str] | None  # None stands for any
    function: str  # by name, since only a parser process should load the parsers; it takes an order and a Resolver
    anchors: int = 0  # for this need, it reads only the anchors


def _source(media_type: str, function: str) -> Reader:
    return Reader(Need.PAGE, (media_type,), f"linkdiver.extract.sources.{function}", Need.ANCHORS)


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
    Kind.PAGE: Reader(Need.PAGE, HTML_TYPES, "linkdiver.extract.html:read_html", Need.ANCHORS),
    Kind.MANIFEST: Reader(Need.MANIFEST, None, "linkdiver.extract.manifest:read_manifest"),
    Kind.FEED: Reader(Need.FILE_LINKS, FEED_TYPES, "linkdiver.extract.feed:read_feed"),
    Kind.PDF: Reader(Need.FILE_LINKS, (PDF_TYPE,), "linkdiver.extract.pdf:read_pdf", Need.FILE_ANCHORS),
    **SOURCES,
}
# A link to one of these works as soon as it answers. Whether we can read it never decides more than a warning.
FILES = (Kind.MANIFEST, Kind.FEED, Kind.PDF)
MET_UNLESS_READ = (Need.ANCHORS, Need.STYLESHEET, Need.PAGE, Need.FILE_LINKS, Need.FILE_ANCHORS)


def kind_to_read(need: int, media_type: str, body: bytes | None = None) -> Kind | None:
    """The kind of document to read this body as, if it is to be read. Without the body, the kind that it may be."""
    if media_type == NO_CONTENT_TYPE and (body is None or LOOKS_LIKE_HTML.match(body)):
        media_type = "text/html"
    kind = _first_reader(need, media_type)
    return None if kind is Kind.FEED and body is not None and media_type in ANY_XML and not is_feed(body) else kind


@lru_cache(512)
def _first_reader(need: int, media_type: str) -> Kind | None:
    for kind, (links, media_types, _, anchors) in READERS.items():
        if need & (links | anchors) and (media_types is None or media_type in media_types):
            return kind
    return None


def is_crawled(kind: Kind, need: int) -> bool:
    """Whether a document was read for its links, and not only for its anchors."""
    return bool(need & READERS[kind].links)


def is_file(need: int, status: int | None, media_type: str | None) -> bool:
    """Whether a reply is read as a manifest, a feed or a PDF."""
    return 200 <= (status or 0) < 300 and kind_to_read(need | Need.ANCHORS, media_type or "") in FILES


def may_be_other_xml(need: int, media_type: str) -> bool:
    """Whether a body is wanted only to see if it is a feed."""
    return media_type in ANY_XML and kind_to_read(need, media_type) is Kind.FEED


def wants_body(need: int, status: int, media_type: str) -> bool:
    if need & (Need.HASHES | Need.IDS) and 200 <= status < 300:
        return True
    return bool(need & Need.BODY) or (200 <= status < 300 and kind_to_read(need, media_type) is not None)


@lru_cache(512)
def needs_met(need: int, media_type: str) -> int:
    """The needs that a successful request has met, and those that no further request could meet."""
    if kind_to_read(need, media_type) is Kind.STYLESHEET:
        need |= Need.STYLESHEET | Need.PAGE
    if media_type not in HTML_TYPES:
        need |= Need.LOADED
    if need & Need.PAGE:
        need |= Need.ANCHORS
    if need & Need.FILE_LINKS:
        need |= Need.FILE_ANCHORS
    return need | sum(bit for bit in MET_UNLESS_READ if not kind_to_read(bit, media_type))
