"""Reads back what a stored dive saw of its page."""

import json

from linkdiver.errors import InputError
from linkdiver.model import Capture, Document, Element, Kind, LinkType, PlacedLink, Role
from linkdiver.query.placed import placement_of
from linkdiver.store.run import Run

PAGE = """SELECT url, title, names, has_scripts, first_link, first_link + link_count - 1 FROM documents
          JOIN targets ON targets.id = documents.target JOIN anchors USING (target) WHERE NOT gone"""
LINKS = """SELECT links.id, hrefs.text, url, line, texts.text, tag, attribute, type, role, visible, expects FROM links
           JOIN refs ON refs.id = ref JOIN elements ON elements.id = element
           JOIN strings AS hrefs ON hrefs.id = href JOIN strings AS texts ON texts.id = links.text
           WHERE links.id BETWEEN ? AND ? ORDER BY links.id"""


def screenshot_of(run: Run) -> bytes | None:
    row = run.db.execute("SELECT png FROM screenshots").fetchone()
    return row[0] if row else None


def capture_of(run: Run) -> Capture:
    if not (page := run.db.execute(PAGE).fetchone()):
        raise InputError("this dive found no page, so it has no links to fetch")
    url, title, anchors, has_scripts, *span = page
    links = []
    for link, href, link_url, line, text, tag, attribute, type, role, visible, expects in run.db.execute(LINKS, span):
        element = Element(tag, attribute, type and LinkType(type), Role(role), bool(visible), expects)
        links.append(PlacedLink(href, link_url, element, line, text, placement_of(run, link)))
    document = Document(Kind.PAGE, title=title, anchors=json.loads(anchors), has_scripts=bool(has_scripts))
    return Capture(url, document, links, screenshot_of(run))
