"""Reads the table `links`, which has a row for each document."""

import sqlite3
from collections.abc import Iterable, Iterator, Set
from itertools import compress, count, groupby
from typing import Any, NamedTuple

from msgspec import json

from linkdiver.model.columns import unpack

PLACE_BITS = 32
LAST_PLACE = 2**PLACE_BITS - 1

decode_ids = json.Decoder(list[int]).decode


class StoredLink(NamedTuple):
    id: int
    ref: int
    fragment: str  # Its URL is that of its ref, followed by this.
    line: int | None
    text: str
    href: str


def first_link(document: int) -> int:
    """The id of a document's first link. Those of its others follow."""
    return document << PLACE_BITS


def document_of(link: int) -> int:
    return link >> PLACE_BITS


def refs_in(db: sqlite3.Connection, document: int) -> list[int]:
    return decode_ids(db.execute("SELECT refs FROM links WHERE document = ?", (document,)).fetchone()[0])


def fragments_in(db: sqlite3.Connection, document: int) -> bytes | None:
    packed: bytes | None = db.execute("SELECT fragments FROM links WHERE document = ?", (document,)).fetchone()[0]
    return packed


def _columns(db: sqlite3.Connection, document: int) -> list[list[Any]]:
    sql = "SELECT refs, fragments, lines, texts, hrefs FROM links WHERE document = ?"
    listed, fragments, *others = db.execute(sql, (document,)).fetchone()
    refs = decode_ids(listed)
    return [refs, unpack(fragments) if fragments else [""] * len(refs), *map(unpack, others)]


def links_in(db: sqlite3.Connection, document: int) -> Iterator[StoredLink]:
    return map(StoredLink, count(first_link(document)), *_columns(db, document))


def links_by_id(db: sqlite3.Connection, ids: Iterable[int]) -> Iterator[StoredLink]:
    """They come in the order of their ids, so that each document is opened once."""
    for document, its_ids in groupby(sorted(ids), document_of):
        refs, fragments, lines, texts, hrefs = _columns(db, document)
        for link in its_ids:
            place = link & LAST_PLACE
            yield StoredLink(link, refs[place], fragments[place], lines[place], texts[place], hrefs[place])


def documents_with(db: sqlite3.Connection, wanted: Set[int]) -> Iterator[tuple[int, list[int]]]:
    """Each document that has one of these refs, with the refs of all its links. It takes a pass over all documents."""
    for document, listed in db.execute("SELECT document, refs FROM links") if wanted else ():
        if not wanted.isdisjoint(refs := decode_ids(listed)):
            yield document, refs


def links_with(db: sqlite3.Connection, wanted: Set[int]) -> Iterator[tuple[int, int, int]]:
    """The ref, id and document of each link that has one of these refs."""
    for document, refs in documents_with(db, wanted):
        for place in compress(count(), map(wanted.__contains__, refs)):
            yield refs[place], first_link(document) + place, document
