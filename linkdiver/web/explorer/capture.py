"""Reads back what a stored dive saw of its page, and finds another run's link in that."""

import json
import struct
from functools import cache
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError
from linkdiver.model import Capture, Document, Element, Kind, LinkType, PlacedLink, Role
from linkdiver.model.readable import readable
from linkdiver.model.sought_link import SoughtLink
from linkdiver.query.pages import PAGES
from linkdiver.query.placed import placement_of
from linkdiver.store.links import LAST_PLACE, document_of, links_in
from linkdiver.store.run import Run

PAGE = """SELECT url, title, names, has_scripts, documents.id FROM documents
          JOIN targets ON targets.id = documents.target JOIN anchors USING (target) WHERE NOT gone"""
REF = """SELECT url, tag, attribute, type, role, visible, expects FROM refs JOIN elements ON elements.id = element
         WHERE refs.id = ?"""
PNG_SIZE = struct.Struct(">16xII")


def screenshot_of(run: Run) -> bytes | None:
    row = run.db.execute("SELECT png FROM screenshots").fetchone()
    return row[0] if row else None


def _links_of(run: Run, document: int) -> list[PlacedLink]:
    @cache
    def described(ref: int) -> tuple[str, Element]:
        url, tag, attribute, type, role, visible, expects = run.db.execute(REF, (ref,)).fetchone()
        return url, Element(tag, attribute, type and LinkType(type), Role(role), bool(visible), expects)

    links = []
    for link, ref, fragment, line, text, href in links_in(run.db, document):
        url, element = described(ref)
        links.append(PlacedLink(href, url + fragment, element, line, text, placement_of(run, link)))
    return links


def capture_of(run: Run) -> Capture:
    if not (page := run.db.execute(PAGE).fetchone()):
        raise InputError("this dive found no page, so it has no links to fetch")
    url, title, anchors, has_scripts, document_id = page
    document = Document(Kind.PAGE, title=title, anchors=json.loads(anchors), has_scripts=bool(has_scripts))
    return Capture(url, document, _links_of(run, document_id), screenshot_of(run))


def is_on_page(run: Run, link: int) -> bool:
    """A list, a sitemap and a stylesheet hold links too, but no browser shows those."""
    return bool(run.db.execute(f"SELECT 1 FROM {PAGES} WHERE id = ?", (document_of(link),)).fetchone())


def sought_link(file: Path, link: int) -> SoughtLink:
    document, place = document_of(link), link & LAST_PLACE
    with Run(file) as run:
        if not run.db.execute("SELECT 1 FROM documents WHERE id = ? AND link_count > ?", (document, place)).fetchone():
            raise InputError("this run has no such link")
        links = _links_of(run, document)
    url = links[place].url
    return SoughtLink([each for each in links if each.url == url], sum(each.url == url for each in links[:place]))


def element_in(file: Path, link: int, dive: Path) -> dict[str, Any]:
    """The `source` is None if the dive did not see the link, and the `box` if its screenshot does not show it."""
    with Run(dive) as run:
        if not run.info.is_dive:
            raise InputError("dive: that run is a check")
        capture = capture_of(run)
    found, png = sought_link(file, link).among(capture.links), capture.screenshot
    if not (found and (placement := found.placement)):
        return {"source": None}
    is_pictured = png and placement.is_within(*PNG_SIZE.unpack_from(png))
    seen = {
        "page": readable(capture.url),
        "source": placement.source,
        "visible": found.element.visible or placement.has_area,
    }
    return seen | {"screenshot": bool(png), "box": placement.box if is_pictured else None}
