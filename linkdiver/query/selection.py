"""Finds the rows that a query keeps, and sorts their ids into groups. It reads only as many documents as it must."""

import weakref
from abc import ABC, abstractmethod
from array import array
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, compress, islice, repeat
from operator import itemgetter, rshift
from typing import Any, Generic, NamedTuple, TypeVar

from linkdiver.model.columns import unpack
from linkdiver.query.fields import REF, TEXT, WHOLE_URL
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.query.record import LinkRecord, records
from linkdiver.query.sieve import Label, Rank, Sieve
from linkdiver.store.batch import as_json
from linkdiver.store.links import PLACE_BITS, decode_ids, first_link
from linkdiver.store.run import Run

UNFLAGGED = "SELECT 1 FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM flagged_links WHERE ref = value)"
FLAGGED = "SELECT document, link, ref FROM json_each(?) CROSS JOIN flagged_links ON ref = value ORDER BY link"
COLUMNS = """SELECT link_count, iif(?, refs, '[]'), iif(?, fragments, NULL), iif(?, texts, NULL)
             FROM json_each(?) CROSS JOIN links ON document = value CROSS JOIN documents ON documents.id = value"""
IDS_AT_A_TIME, DOCUMENTS_AT_A_TIME = 200, 50

Record = TypeVar("Record")
Groups = defaultdict[Any, "array[int]"]
RANK, KEY = itemgetter(0), itemgetter(1)
NOT_KEPT: dict[str, Label] = {}


class Stretch(NamedTuple):
    """Links of one document. The packed columns are None unless the query needs them."""

    document: int
    key: str
    ids: Sequence[int]
    refs: list[int]
    fragments: bytes | None = None
    texts: bytes | None = None


class Selection(ABC, Generic[Record]):
    """The ids of the kept rows, group by group and in order. Without a grouping, all rows have the key ""."""

    def __init__(self, query: Query, order: Order | str | None) -> None:
        self._order = Order.DOM if order is None else Order(order)
        self._rank_of: Rank | None = str if self._order.by_url else None
        if order is None and query.approx is not None:
            from rapidfuzz.distance.Levenshtein import distance

            self._rank_of = partial(distance, query.approx)
        self._groups: Groups = defaultdict(partial(array, "q"))
        self._steps = self._sort_by_rank() if self._rank_of else self._fill(self._groups)

    @abstractmethod
    def _fill(self, groups: Groups) -> Iterator[bool]:
        """Each step adds more of the kept rows. If they are ranked, a key is paired with its rank."""

    @abstractmethod
    def records(self, found: Iterator[tuple[int, str | None]]) -> Iterator[Record]:
        """The record for each pair of a row's id and its group's key."""

    @abstractmethod
    def documents_of(self, ids: Iterable[int]) -> Iterable[int]: ...

    def sizes(self) -> dict[str, int]:
        """How many rows each group has."""
        self._finish()
        return {key: len(ids) for key, ids in self._groups.items()}

    def documents(self, keys: Iterable[str]) -> set[int]:
        """The documents with a row in one of these groups."""
        self._finish()
        return set(self.documents_of(chain.from_iterable(map(self._groups.__getitem__, keys))))

    def keys(self) -> Iterator[str]:
        """The groups' keys, in the order of their first rows."""
        told = 0
        while told < len(self._groups) or next(self._steps, False):
            new = list(islice(reversed(self._groups), len(self._groups) - told))
            told += len(new)
            yield from reversed(new)

    def ids(self, key: str, start: int, stop: int) -> Iterator[int]:
        """The ids of some of a group's rows, by their places in it."""
        for first in range(start, stop, IDS_AT_A_TIME):
            end = min(first + IDS_AT_A_TIME, stop)
            while len(self._groups.get(key, ())) < end and next(self._steps, False):
                pass
            yield from self._groups[key][first:end]

    def _finish(self) -> None:
        deque(self._steps, maxlen=0)

    def _sort_by_rank(self) -> Iterator[bool]:
        ranked: Groups = defaultdict(partial(array, "q"))
        deque(self._fill(ranked), maxlen=0)
        for rank, key in sorted(ranked, key=RANK, reverse=self._order is Order.Z_A):
            self._groups[key] += ranked.pop((rank, key))
        yield True


class LinkSelection(Selection[LinkRecord]):
    def __init__(self, run: Run, query: Query, order: Order | str | None, ignored: bool) -> None:
        super().__init__(query, order)
        # It has a connection of its own, since its records may be read after the run has been closed.
        self.db = Run(run.path).db
        weakref.finalize(self, self.db.close)
        self._sieve = sieve = Sieve(self.db, query, ignored, self._rank_of)
        self._text_tests = [lru_cache(2**18)(test) for field, test in query.tests if field.scope is TEXT]
        self._by_url, self._by_text = WHOLE_URL in sieve.scopes or bool(self._rank_of), TEXT in sieve.scopes

    def records(self, found: Iterator[tuple[int, str | None]]) -> Iterator[LinkRecord]:
        return records(self.db, found)

    def documents_of(self, ids: Iterable[int]) -> Iterable[int]:
        return map(rshift, ids, repeat(PLACE_BITS))

    def sizes(self) -> dict[str, int]:
        sizes = self._sieve.sizes()
        return super().sizes() if sizes is None else sizes

    def _stretches(self, kept_refs: set[int] | None) -> Iterator[Stretch]:
        """Of the kept documents, in their order. If every kept ref is flagged, only their links are read."""
        documents = self._sieve.documents()[:: -1 if self._order is Order.DOM_REVERSE else 1]
        listed = (as_json(kept_refs),)
        if kept_refs is not None and not self._by_text and not self.db.execute(UNFLAGGED, listed).fetchone():
            flagged: dict[int, dict[int, int]] = defaultdict(dict)
            for document, link, ref in self.db.execute(FLAGGED, listed):
                flagged[document][link] = ref
            for key, document in documents:
                if links := flagged.get(document):
                    yield Stretch(document, key, list(links), list(links.values()))
            return
        wanted = kept_refs is not None, self._by_url, self._by_text
        for start in range(0, len(documents), DOCUMENTS_AT_A_TIME):
            keys, ids = zip(*documents[start : start + DOCUMENTS_AT_A_TIME], strict=True)
            rows = self.db.execute(COLUMNS, (*wanted, as_json(ids))).fetchall()
            for key, document, (size, refs, *packed) in zip(keys, ids, rows, strict=True):
                first = first_link(document)
                yield Stretch(document, key, range(first, first + size), decode_ids(refs), *packed)

    def _labels(self, stretch: Stretch) -> list[Label | None]:
        """None for a link whose ref or URL is not kept."""
        if not self._by_url:
            return list(map(self._sieve.refs.get, stretch.refs))
        of_refs = map(self._sieve.urls.get, stretch.refs, repeat(NOT_KEPT))
        return list(map(dict.get, of_refs, unpack(stretch.fragments) if stretch.fragments else repeat("")))

    def _fill(self, groups: Groups) -> Iterator[bool]:
        """Each step adds the kept links of one more document."""
        sieve = self._sieve
        kept_refs = set(sieve.urls) if self._by_url else set(sieve.refs) if REF in sieve.scopes else None
        for stretch in self._stretches(kept_refs):
            if kept_refs is not None and kept_refs.isdisjoint(stretch.refs):
                continue
            ids, texts = stretch.ids, unpack(stretch.texts) if stretch.texts else []
            labels: list[Any] = [] if kept_refs is None else self._labels(stretch)
            if not all(labels):
                ids, texts, labels = _only(labels, ids, texts, labels)
            for test in self._text_tests:
                ids, texts, labels = _only(list(map(test, texts)), ids, texts, labels)
            if not ids:
                continue
            if self._order is Order.DOM_REVERSE:
                ids, texts, labels = ids[::-1], texts[::-1], labels[::-1]
            keys: Iterable[Any] = texts if sieve.key_scope is TEXT else repeat(stretch.key)
            if sieve.key_scope in (REF, WHOLE_URL):
                keys = labels if self._rank_of else map(KEY, labels)
            elif self._rank_of:
                keys = zip(map(RANK, labels), keys, strict=False)
            deque(map(array.append, map(groups.__getitem__, keys), ids), maxlen=0)
            yield True


def _only(is_kept: list[Any], *columns: Sequence[Any]) -> list[list[Any]]:
    return [list(compress(column, is_kept)) for column in columns] if any(is_kept) else [[] for _ in columns]
