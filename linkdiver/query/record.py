"""A link as a query gives it."""

import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from linkdiver.store.batch import as_json
from linkdiver.store.links import document_of, links_by_id

# The first records must come at once. Later chunks are large, since each may have to open every document.
FIRST_CHUNK, LARGEST_CHUNK = 200, 50_000


def place_of(page: str, file: str | None, line: int | None) -> str:
    """Where to mend a link. A file's line is spelled as editors take it.

    >>> place_of("https://a.test/", "index.html", 4), place_of("https://a.test/", None, 4)
    ('index.html:4', 'https://a.test/ line 4')
    """
    if not line:
        return file or page
    return f"{file}:{line}" if file else f"{page} line {line}"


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

    @property
    def place(self) -> str:
        if self.source_file:
            return place_of(self.page, self.source_file, self.source_line)
        return place_of(self.page, self.file, self.line)


OF_DOCUMENTS = """SELECT documents.id, url, file, depth, owner FROM json_each(?)
                  CROSS JOIN documents ON documents.id = value CROSS JOIN targets ON targets.id = target"""
OF_REFS = """SELECT judged_refs.id, url, tag, attribute, judged_refs.type, host, internal, visible, status_code,
                    content_type, final_url, verdict, reason, suggestion, state, first_seen
             FROM json_each(?) CROSS JOIN judged_refs ON judged_refs.id = value"""
SOURCES = """SELECT link, source_file, source_line FROM json_each(?)
             CROSS JOIN flagged_links ON ref = value WHERE source_file IS NOT NULL"""


def records(db: sqlite3.Connection, found: Iterator[tuple[int, str | None]]) -> Iterator[LinkRecord]:
    """The record for each pair of a link's id and its group's key."""

    def by_id(sql: str, ids: set[int]) -> dict[int, list[Any]]:
        return {id: rest for id, *rest in db.execute(sql, (as_json(ids),))}

    size = FIRST_CHUNK
    while keys := dict(islice(found, size)):
        links = {link.id: link for link in links_by_id(db, keys)}
        documents = by_id(OF_DOCUMENTS, set(map(document_of, keys)))
        refs = by_id(OF_REFS, {link.ref for link in links.values()})
        sources = by_id(SOURCES, set(refs))
        for id, key in keys.items():
            _, ref, fragment, line, text, href = links[id]
            page, file, depth, owner = documents[document_of(id)]
            url, tag, attribute, type, host, internal, visible, *judged = refs[ref]
            written = page, line, file, href, url + fragment, tag, attribute, text, type
            facts = host, bool(internal), depth, bool(visible), *judged
            yield LinkRecord._make((*written, *facts, owner, key, *sources.get(id, (None, None))))
        size = min(4 * size, LARGEST_CHUNK)
