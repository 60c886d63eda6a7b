"""A link as a query gives it."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from linkdiver.model.pdf_places import line_word
from linkdiver.store.batch import as_json
from linkdiver.store.links import document_of, links_by_id

FIRST_CHUNK, LARGEST_CHUNK = 200, 50_000


def place_of(page: str, file: str | None, line: int | None) -> str:
    """Where to mend a link. A file's line is spelled as editors take it.

    >>> place_of("https://a.test/", "index.html", 4), place_of("https://a.test/", None, 4)
    ('index.html:4', 'https://a.test/ line 4')
    """
    if not line:
        return file or page
    return f"{file}:{line}" if file else f"{page} {line_word(page)} {line}"


class LinkRecord(NamedTuple):
    page: str
    line: int | None
    file: str | None
    href: str
    url: str
    tag: str
    attribute: str
    text: str
    type: str
    host: str | None
    internal: bool
    depth: int | None
    visible: bool
    status_code: int | None
    content_type: str | None
    final_url: str | None
    verdict: str
    reason: str
    suggestion: str | None
    state: str | None
    first_seen: str | None
    owner: str | None
    group: str | None
    source_file: str | None = None  # where a person wrote the link, from the working directory of the check
    source_line: int | None = None
    redirects: int | None = None  # None if the link was not requested
    chain: tuple[tuple[int, str], ...] | None = None  # each redirect's status, and where it led

    @property
    def place(self) -> str:
        if self.source_file:
            return place_of(self.page, self.source_file, self.source_line)
        return place_of(self.page, self.file, self.line)


OF_DOCUMENTS = """SELECT documents.id, url, file, depth, owner FROM json_each(?)
                  CROSS JOIN documents ON documents.id = value CROSS JOIN targets ON targets.id = target"""
OF_REFS = """SELECT judged_refs.id, url, tag, attribute, judged_refs.type, host, internal, visible, status_code,
                    content_type, final_url, verdict, reason, suggestion, state, first_seen, chain
             FROM json_each(?) CROSS JOIN judged_refs ON judged_refs.id = value"""
SOURCES = """SELECT link, source_file, source_line FROM json_each(?)
             CROSS JOIN flagged_links ON ref = value AND link = CAST(key AS INTEGER) WHERE source_file IS NOT NULL"""


def _chunks(found: Iterator[tuple[int, str | None]]) -> Iterator[dict[int, str | None]]:
    """A document's links in a row stay together. Chunks grow if documents come again, since each opens them anew."""
    size, opened = FIRST_CHUNK, set[int]()
    chunk: dict[int, str | None] = {}
    for _, in_a_row in groupby(found, lambda pair: document_of(pair[0])):
        chunk.update(in_a_row)
        if len(chunk) >= size:
            yield chunk
            if not opened.isdisjoint(documents := set(map(document_of, chunk))):
                size = min(4 * size, LARGEST_CHUNK)
            opened |= documents
            chunk = {}
    if chunk:
        yield chunk


def _redirects(status_code: int | None, chain: str | None) -> tuple[int | None, tuple[tuple[int, str], ...] | None]:
    if chain is None:
        return None if status_code is None else 0, None
    hops = tuple((status, url) for status, url in json.loads(chain))
    return len(hops), hops


def records(db: sqlite3.Connection, found: Iterator[tuple[int, str | None]]) -> Iterator[LinkRecord]:
    """The record for each pair of a link's id and its group's key."""

    def by_id(sql: str, ids: Collection[int]) -> dict[int, list[Any]]:
        return {id: rest for id, *rest in db.execute(sql, (as_json(ids),))}

    for keys in _chunks(found):
        links = {link.id: link for link in links_by_id(db, keys)}
        documents = by_id(OF_DOCUMENTS, set(map(document_of, keys)))
        refs = by_id(OF_REFS, {link.ref for link in links.values()})
        sources = by_id(SOURCES, {id: link.ref for id, link in links.items()})
        for id, key in keys.items():
            _, ref, fragment, line, text, href = links[id]
            page, file, depth, owner = documents[document_of(id)]
            url, tag, attribute, type, host, internal, visible, *judged, chain = refs[ref]
            written = page, line, file, href, url + fragment, tag, attribute, text, type
            facts = host, bool(internal), depth, bool(visible), *judged
            last = *sources.get(id, (None, None)), *_redirects(judged[0], chain)
            yield LinkRecord._make((*written, *facts, owner, key, *last))
