"""Writes a crawl into a run's file, which may already hold documents from an earlier crawl."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.resources import files
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import json

from linkdiver.extract.read import kind_to_read
from linkdiver.model import Document, Element, Kind, Lexicon, LinkType, Need, Outcome, Reading, Rewrites, Role
from linkdiver.store import outcomes
from linkdiver.store.batch import Batch, as_json
from linkdiver.store.ids import Ids

COMMIT_SECONDS = 1.0  # the most work that a kill can cost
COMMIT_VALUES = 100_000
FEWEST_STRINGS, MOST_STRINGS = 100_000, 300_000  # to remember; between these, a few for each target


class Stored(NamedTuple):
    id: int
    kind: Kind
    first_link: int
    link_count: int


class Writer:
    def __init__(self, db: sqlite3.Connection, rewrites: Rewrites, uses: Counter[int]) -> None:
        self.db, self.uses, self._target_of = db, uses, rewrites.target
        self.targets: Ids[str] = Ids(db, "targets", "url")
        self.targets.update(db.execute("SELECT url, id FROM targets"))
        self._urls = {id: url for url, id in self.targets.items()}  # of the targets that stored documents lead to
        self._strings: Ids[str] = Ids(db, "strings", "text")
        self._lexicons = WeakKeyDictionary[Lexicon, tuple[list[int], list[int], list[int]]]()
        self.elements: Ids[Element] = Ids(db, "elements", "tag, attribute, type, role, visible, expects", tuple)
        for id, tag, attribute, type, role, visible, expects in db.execute("SELECT * FROM elements"):
            self.elements[Element(tag, attribute, type and LinkType(type), Role(role), bool(visible), expects)] = id
        self.documents = {
            self._urls[target]: Stored(id, Kind(kind), *links)
            for id, target, kind, *links in db.execute("SELECT id, target, kind, first_link, link_count FROM documents")
        }
        self._last_document = max((stored.id for stored in self.documents.values()), default=0)
        self._last_link: int = db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0]
        self._outcomes = Batch(db, "outcomes", f"target, {outcomes.COLUMNS}", replaces=True)
        self._anchors = Batch(db, "anchors", "target, names, refresh, has_scripts", replaces=True)
        self._documents = Batch(
            db, "documents", "id, target, kind, first_link, link_count, file, title, canonical, noindex"
        )
        self._outlinks = Batch(db, "leads", "document, targets, needs")
        self._links = Batch(db, "links", "document, ref, line, href, text")
        self._batches = [self.targets.batch, self._strings.batch, self.elements.batch, self._outcomes]
        self._batches += [self._anchors, self._documents, self._outlinks, self._links]
        self._committed = time.monotonic()
        self.written = 0  # This counts the outcomes that this process has stored.

    @cached_property
    def refs(self) -> Ids[tuple[str, Element]]:
        """Loaded when the first links are written, which in an unchanged site is never."""

        def row(ref: tuple[str, Element]) -> tuple[str, int, int]:
            return ref[0], self.targets[self._target_of(ref[0])], self.elements[ref[1]]

        refs = Ids(self.db, "refs", "url, target, element", row)
        elements = {id: element for element, id in self.elements.items()}
        for id, url, element in self.db.execute("SELECT id, url, element FROM refs"):
            refs[url, elements[element]] = id
        self._batches.append(refs.batch)
        return refs

    def add(self, outcome: Outcome, document: Document | None, file: str | None) -> None:
        """Stores a target's outcome, and replaces whatever an earlier request for it left."""
        url, target = outcome.url, self.targets[outcome.url]
        self.forget(url)
        if document and document.kind is Kind.PAGE:
            self._anchors.values += target, as_json(document.anchors), document.refresh, int(document.has_scripts)
        elif target in self._urls:
            self.db.execute("DELETE FROM anchors WHERE target = ?", (target,))
        if document and (document.kind is not Kind.PAGE or outcome.need & Need.PAGE):
            self.documents[url] = self.add_document(url, document, file)
        self.confirm(outcome)

    def confirm(self, outcome: Outcome) -> None:
        """Stores the outcome of a target whose links and anchors are already in the file."""
        self._outcomes.values += self.targets[outcome.url], *outcomes.row_of(outcome)
        self.written += 1
        if len(self._links.values) > COMMIT_VALUES or time.monotonic() > self._committed + COMMIT_SECONDS:
            self.commit()

    def add_document(self, url: str, document: Document, file: str | None) -> Stored:
        links, count = document.links, len(document.links)
        stored = Stored(self._last_document + 1, document.kind, self._last_link + 1, count)
        self._last_document, self._last_link = stored.id, self._last_link + count
        refs, hrefs, texts = (list(map(ids.__getitem__, links.entries)) for ids in self._ids_of(links.lexicon))
        self.uses.update(refs)
        rows: list[int | None] = [stored.id] * (5 * count)
        rows[1::5], rows[2::5], rows[3::5], rows[4::5] = refs, links.lines, hrefs, texts
        self._links.values += rows
        self._documents.values += stored.id, self.targets[url], document.kind.value, stored.first_link, count, file
        self._documents.values += document.title, document.canonical, int(document.noindex)
        targets = list(map(self.targets.__getitem__, document.outlinks))
        self._outlinks.values += stored.id, as_json(targets), as_json(list(document.outlinks.values()))
        return stored

    def create_dive_tables(self) -> None:
        self.db.executescript(files(__package__).joinpath("dive_schema.sql").read_text("utf-8"))

    def add_placements(self, reading: Reading) -> None:
        stored = self.documents[reading.url]
        for link, place in enumerate(reading.placements or (), stored.first_link):
            if place:
                row = link, place.element, place.source, *(place.box or (None,) * 4)
                self.db.execute("INSERT INTO placements VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if reading.screenshot:
            self.db.execute("INSERT INTO screenshots VALUES (?, ?)", (stored.id, reading.screenshot))

    def _ids_of(self, lexicon: Lexicon) -> tuple[list[int], list[int], list[int]]:
        """The ids of each entry's ref, href and text."""
        refs, hrefs, texts = ids = self._lexicons.setdefault(lexicon, ([], [], []))
        if (new := len(refs)) < len(lexicon.urls):
            if len(self._strings) > min(max(FEWEST_STRINGS, 3 * len(self.targets)), MOST_STRINGS):
                self._strings.clear()
            refs += map(self.refs.__getitem__, zip(lexicon.urls[new:], lexicon.elements[new:], strict=True))
            hrefs += map(self._strings.__getitem__, lexicon.hrefs[new:])
            texts += map(self._strings.__getitem__, lexicon.texts[new:])
        return ids

    def stored_document(self, outcome: Outcome) -> Document | None:
        """What the crawl needs of a document that is already in the file: its title, and where it leads."""
        kind = kind_to_read(outcome.need, outcome.content_type or "") if outcome.succeeded else None
        if not kind or outcome.location:
            return None
        document, stored = Document(kind), self.documents.get(outcome.url)
        if kind is Kind.PAGE:
            row = self.db.execute(
                "SELECT refresh FROM anchors WHERE target = ?", (self.targets[outcome.url],)
            ).fetchone()
            if not row:
                return None
            document.refresh = row[0]
            if not outcome.need & Need.PAGE:
                return document
        if not stored:
            return None
        sql = "SELECT title, targets, needs FROM documents JOIN leads ON document = id WHERE id = ?"
        document.title, targets, needs = self.db.execute(sql, (stored.id,)).fetchone()
        document.outlinks = dict(
            zip(map(self._urls.__getitem__, json.decode(targets)), json.decode(needs), strict=True)
        )
        return document

    def refresh_of(self, page: str) -> str | None:
        row = self.db.execute("SELECT refresh FROM anchors WHERE target = ?", (self.targets[page],)).fetchone()
        return row[0] if row else None

    def links_whose_text(self, matches: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """The page and the URL of each stored link with such a text."""
        self.db.create_function("matches", 1, matches)
        return self._links_where("links.text IN (SELECT id FROM strings WHERE matches(text))")

    def links_with_role(self, role: Role) -> Iterator[tuple[str, str]]:
        """The page and the URL of each stored link with this role."""
        ids = [str(id) for element, id in self.elements.items() if element.role is role]
        return self._links_where(f"refs.element IN ({', '.join(ids)})") if ids else iter(())

    def _links_where(self, condition: str) -> Iterator[tuple[str, str]]:
        return self.db.execute(
            f"""SELECT DISTINCT targets.url, refs.url FROM links JOIN refs ON refs.id = ref
                JOIN documents ON documents.id = document JOIN targets ON targets.id = documents.target
                WHERE {condition}"""
        )

    def forget(self, url: str) -> None:
        """Removes a document and its links."""
        if stored := self.documents.pop(url, None):
            self.flush()
            span = stored.first_link, stored.first_link + stored.link_count - 1
            self.uses.subtract(
                ref for (ref,) in self.db.execute("SELECT ref FROM links WHERE id BETWEEN ? AND ?", span)
            )
            self.db.execute("DELETE FROM links WHERE id BETWEEN ? AND ?", span)
            self.db.execute("DELETE FROM documents WHERE id = ?", (stored.id,))
            self.db.execute("DELETE FROM leads WHERE document = ?", (stored.id,))

    def flush(self) -> None:
        for batch in self._batches:
            batch.flush()

    def commit(self) -> None:
        self.flush()
        self.db.commit()
        self._committed = time.monotonic()
