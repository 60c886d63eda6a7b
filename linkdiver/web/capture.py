"""Reads back what a stored dive saw of its page."""

import json

from linkdiver.errors import InputError
from linkdiver.model import Capture, Document, Element, Kind, LinkType, PlacedLink, Role
from linkdiver.query.placed import placement_of
from linkdiver.store.links import links_in
from linkdiver.store.run import Run

PAGE = """SELECT url, title, names, has_scripts, documents.id FROM documents
          JOIN targets ON targets.id = documents.target JOIN anchors USING (target) WHERE NOT gone"""
REF = """SELECT url, tag, attribute, type, role, visible, expects FROM refs JOIN elements ON elements.id = element
         WHERE refs.id = ?"""


def screenshot_of(run: Run) -> bytes | None:
    row = run.db.execute("SELECT png FROM screenshots").fetchone()
    return row[0] if row else None


def capture_of(run: Run) -> Capture:
    if not (page := run.db.execute(PAGE).fetchone()):
        raise InputError("this dive found no page, so it has no links to fetch")
    url, title, anchors, has_scripts, document_id = page
    links = []
    for link, ref, fragment, line, text, href in links_in(run.db, document_id):
        ref_url, tag, attribute, type, role, visible, expects = run.db.execute(REF, (ref,)).fetchone()
        element = Element(tag, attribute, type and LinkType(type), Role(role), bool(visible), expects)
        links.append(PlacedLink(href, ref_url + fragment, element, line, text, placement_of(run, link)))
    document = Document(Kind.PAGE, title=title, anchors=json.loads(anchors), has_scripts=bool(has_scripts))
    return Capture(url, document, links, screenshot_of(run))
