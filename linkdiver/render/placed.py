"""A link together with its place in a page."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from linkdiver.document import Document, Element, Links, Need
from linkdiver.extract.resolver import need_of
from linkdiver.urls import Rewrites

SOURCE_LENGTH = 10_000  # of an element's source; the rest is cut


class Box(NamedTuple):
    """In CSS pixels from the top left corner of the page, however that is scrolled."""

    x: float
    y: float
    width: float
    height: float


class Placement(NamedTuple):
    element: int  # its number in document order
    source: str  # its outer HTML
    box: Box | None  # None without a browser


class PlacedLink(NamedTuple):
    href: str
    url: str
    element: Element
    line: int | None
    text: str
    placement: Placement | None = None  # None if no element holds it, as with a script's request


def links_of(document: Document) -> list[PlacedLink]:
    links = document.links
    return list(map(PlacedLink, links.hrefs, links.urls, links.elements, links.lines, links.texts))


def with_links(document: Document, links: Iterable[PlacedLink], rewrites: Rewrites) -> Document:
    """A copy of a document that has these links, and leads where they do."""
    columns = Links(*list(zip(*links, strict=True))[:-1])
    leads: dict[str, int] = {}
    for url, element in zip(columns.urls, columns.elements, strict=True):
        if (need := need_of(element)) is not None:
            target = rewrites.target(url)
            leads[target] = leads.get(target, 0) | need | (Need.ANCHORS if need == Need.PAGE and "#" in url else 0)
    return replace(document, links=columns, leads=leads)
