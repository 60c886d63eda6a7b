"""Writes a crawl into a run's file, which may already hold documents from an earlier crawl."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

from msgspec import json

from linkdiver.extract.read import SOURCES, is_crawled, kind_to_read
from linkdiver.model import Document, Element, Kind, Links, LinkType, Outcome, Reading, Rewrites, Role
from linkdiver.model.columns import unpack
from linkdiver.model.secrets import Secrets
from linkdiver.store import outcomes
from linkdiver.store.batch import Batch, as_json
from linkdiver.store.fragments import Fragments
from linkdiver.store.ids import Ids
from linkdiver.store.links import decode_ids, first_link, fragments_in, links_with, refs_in
from linkdiver.store.masking import masked_links

COMMIT_SECONDS = 1.0  # the most work that a kill can cost
REFRESHES = "SELECT target, refresh FROM anchors WHERE refresh NOT NULL"


class Stored(NamedTuple):
    id: int
    kind: Kind


def delete_document(db: sqlite3.Connection, document: int) -> None:
    for rows in ("links WHERE document", "leads WHERE document", "documents WHERE id"):
        db.execute(f"DELETE FROM {rows} = ?", (document,))


class Writer:
    def __init__(self, db: sqlite3.Connection, rewrites: Rewrites, uses: Counter[int], secrets: Secrets) -> None:
        self.db, self.uses, self._target_of, self._secrets = db, uses, rewrites.target, secrets
        self.targets: Ids[str] = Ids(db, "targets", "url")
        self.targets.update(db.execute("SELECT url, id FROM targets"))
        self._urls = {id: url for url, id in self.targets.items()}  # of the targets that stored documents lead to
        self.elements: Ids[Element] = Ids(db, "elements", "tag, attribute, type, role, visible, expects", tuple)
        for id, tag, attribute, type, role, visible, expects in db.execute("SELECT * FROM elements"):
            self.elements[Element(tag, attribute, type and LinkType(type), Role(role), bool(visible), expects)] = id
        self.documents = {
            self._urls[target]: Stored(id, Kind(kind))
            for id, target, kind in db.execute("SELECT id, target, kind FROM documents")
        }
        self._with_anchors = {target for (target,) in db.execute("SELECT target FROM anchors")}
        # This says where each page with an instant <meta refresh> leads.
        self.refreshes: dict[str, str] = {self._urls[target]: url for target, url in db.execute(REFRESHES)}
        self.fragments = Fragments(db)
        self._last_document = max((stored.id for stored in self.documents.values()), default=0)
        self._outcomes = Batch(db, "outcomes", f"target, {outcomes.COLUMNS}", replaces=True)
        self._anchors = Batch(db, "anchors", "target, names, refresh, has_scripts", replaces=True)
        self._documents = Batch(db, "documents", "id, target, kind, link_count, file, title, canonical, noindex")
        self._outlinks = Batch(db, "leads", "document, targets, needs")
        self._links = Batch(db, "links", "document, refs, fragments, lines, texts, hrefs")
        self._batches = [self.targets.batch, self.elements.batch, self._outcomes]
        self._batches += [self._anchors, self._documents, self._outlinks, self._links]
        self.commit()
        self.written = 0  # This counts the outcomes that this process has stored.

    @cached_property
    def refs(self) -> Ids[tuple[str, int]]:
        """By URL and id of the element. Loaded when links are first written, which in an unchanged site is never."""
        refs: Ids[tuple[str, int]] = Ids(
            self.db, "refs", "url, element, target", lambda ref: (*ref, self.targets[self._target_of(ref[0])])
        )
        refs.update(((url, element), id) for id, url, element in self.db.execute("SELECT id, url, element FROM refs"))
        self._batches.append(refs.batch)
        return refs

    def add(self, outcome: Outcome, document: Document | None, file: str | None) -> None:
        """Stores a target's outcome, and replaces whatever an earlier request for it left."""
        url, target = outcome.url, self.targets[outcome.url]
        self.forget(url)
        if target in self._with_anchors:
            self._anchors.flush()
            for table in ("anchors", "script_answers"):
                self.db.execute(f"DELETE FROM {table} WHERE target = ?", (target,))
            self._with_anchors.remove(target)
            self.refreshes.pop(url, None)
        if document and document.kind in (Kind.PAGE, Kind.PDF):
            self._anchors.values += target, as_json(document.anchors), document.refresh, int(document.has_scripts)
            self._with_anchors.add(target)
            if document.refresh:
                self.refreshes[url] = document.refresh
        if document and is_crawled(document.kind, outcome.need):
            self.documents[url] = self.add_document(url, document, file)
        self.confirm(outcome)

    def confirm(self, outcome: Outcome) -> None:
        """Stores the outcome of a target whose links and anchors are already in the file."""
        self._outcomes.values += self.targets[outcome.url], *outcomes.row_of(outcome)
        self.written += 1
        if time.monotonic() > self._committed + COMMIT_SECONDS:
            self.commit()

    def add_document(self, url: str, document: Document, file: str | None) -> Stored:
        self._last_document += 1
        stored = Stored(self._last_document, document.kind)
        self._add_links(stored.id, masked_links(document.links, self._secrets) if self._secrets else document.links)
        self._documents.values += stored.id, self.targets[url], document.kind.value, len(document.links), file
        self._documents.values += document.title, document.canonical, int(document.noindex)
        targets = list(map(self.targets.__getitem__, document.outlinks))
        self._outlinks.values += stored.id, as_json(targets), as_json(list(document.outlinks.values()))
        return stored

    def _add_links(self, document: int, links: Links) -> None:
        elements = list(map(self.elements.__getitem__, links.elements))
        keys = zip(links.ref_urls, map(elements.__getitem__, links.ref_elements), strict=True)
        refs = list(map(list(map(self.refs.__getitem__, keys)).__getitem__, links.refs))
        self.uses.update(refs)
        self.fragments.add(refs, links.columns.fragments)
        self._links.values += document, as_json(refs), *links.columns

    def add_placements(self, reading: Reading) -> None:
        stored = self.documents[reading.url]
        for link, place in enumerate(reading.placements or (), first_link(stored.id)):
            if place:
                row = link, place.element, place.source, *(place.box or (None,) * 4), place.clipped
                self.db.execute("INSERT INTO placements VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        if reading.screenshot:
            self.db.execute("INSERT INTO screenshots VALUES (?, ?)", (stored.id, reading.screenshot))

    def stored_document(self, outcome: Outcome) -> Document | None:
        """What the crawl needs of a document that is already in the file: its title, and where it leads."""
        kind = kind_to_read(outcome.need, outcome.content_type or "") if outcome.succeeded else None
        kind = Kind.PAGE if kind in SOURCES else kind
        if not kind or outcome.location:
            return None
        stored = self.documents.get(outcome.url)
        document = Document(kind := stored.kind if stored and is_crawled(stored.kind, outcome.need) else kind)
        if kind is Kind.PAGE:
            if self.targets[outcome.url] not in self._with_anchors:
                return None
            document.refresh = self.refreshes.get(outcome.url)
        if not is_crawled(kind, outcome.need):
            return document
        if not stored or stored.kind is not kind:
            return None
        sql = "SELECT title, targets, needs FROM documents JOIN leads ON document = id WHERE id = ?"
        document.title, targets, needs = self.db.execute(sql, (stored.id,)).fetchone()
        document.outlinks = dict(
            zip(map(self._urls.__getitem__, json.decode(targets)), json.decode(needs), strict=True)
        )
        return document

    def links_whose_text(self, matches: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """The page and the ref's URL of each stored link with such a text."""
        matches = lru_cache(2**16)(matches)
        return self._places(
            (document, ref)
            for document, refs, texts in self.db.execute("SELECT document, refs, texts FROM links")
            for ref in compress(decode_ids(refs), map(matches, unpack(texts)))
        )

    def links_with_role(self, role: Role) -> Iterator[tuple[str, str]]:
        """The page and the URL of each stored link with this role."""
        sql = "SELECT id FROM refs WHERE element IN (SELECT id FROM elements WHERE role = ?)"
        refs = {ref for (ref,) in self.db.execute(sql, (role.value,))}
        return self._places((document, ref) for ref, _, document in links_with(self.db, refs))

    def _places(self, links: Iterable[tuple[int, int]]) -> Iterator[tuple[str, str]]:
        sql = """SELECT targets.url, refs.url FROM documents JOIN targets ON targets.id = documents.target, refs
                 WHERE documents.id = ? AND refs.id = ?"""
        return (self.db.execute(sql, link).fetchone() for link in set(links))

    def forget(self, url: str) -> None:
        """Removes a document and its links."""
        if stored := self.documents.pop(url, None):
            self.flush()
            self.uses.subtract(refs := refs_in(self.db, stored.id))
            self.fragments.remove(refs, fragments_in(self.db, stored.id))
            delete_document(self.db, stored.id)

    def flush(self) -> None:
        for batch in self._batches:
            batch.flush()

    def commit(self) -> None:
        self.flush()
        self.db.commit()
        self.db.execute("BEGIN")  # Outside a transaction, each read would lock the file anew.
        self._committed = time.monotonic()
