"""A link together with its place in a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from linkdiver.model.document import Document, Element, Links
from linkdiver.model.mixed_content import as_loaded, passed_on
from linkdiver.model.outlinks import merged, outlink_of
from linkdiver.model.urls import Rewrites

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
    clipped: bool = False  # whether it is scrolled out of its pane, or folded away

    @property
    def has_area(self) -> bool:
        return bool(self.box and self.box.width and self.box.height)

    def is_within(self, width: int, height: int) -> bool:
        """Whether a picture of the page that has this size shows the element's middle."""
        if not (box := self.box) or self.clipped:
            return False
        return 0 <= box.x + box.width / 2 < width and 0 <= box.y + box.height / 2 < height


class PlacedLink(NamedTuple):
    href: str
    url: str
    element: Element
    line: int | None
    text: str
    placement: Placement | None = None  # None if no element holds it, as with a script's request


@dataclass
class Capture:
    """A page as a browser once showed it: in a live window, or in a stored dive."""

    url: str
    document: Document
    links: list[PlacedLink]
    screenshot: bytes | None = None


def exported(placement: Placement | None) -> dict[str, Any]:
    box = placement.box if placement else None
    return {"source": placement.source if placement else None, "box": box._asdict() if box else None}


def links_of(document: Document) -> list[PlacedLink]:
    return [PlacedLink(*row) for row in document.links.rows()]


def with_links(document: Document, links: Sequence[PlacedLink], rewrites: Rewrites) -> Document:
    """A copy of a document that has these links, and leads where they do."""
    rows = [(link.href, *as_loaded(link.url, link.element, document.policy), link.line, link.text) for link in links]
    outlinks = merged(outlink_of(element, url, rewrites.target(url)) for _, url, element, _, _ in rows)
    return replace(document, links=Links.of(rows), outlinks=passed_on(outlinks, document.policy))
