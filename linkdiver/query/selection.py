"""Finds the links that a query keeps, and sorts their ids into groups.

SQL filters the documents and the refs. Their links are then read a document at a time, and only as far as is needed.
"""

import sqlite3
import weakref
from array import array
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress, islice, repeat
from operator import itemgetter
from typing import Any

from linkdiver.model.columns import unpack, whole_urls
from linkdiver.query.conditions import FUNCTIONS, Condition, joined
from linkdiver.query.fields import DOCUMENT, REF, TEXT, WHOLE_URL, FieldScope
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.store.batch import as_json
from linkdiver.store.links import decode_ids, first_link
from linkdiver.store.run import Run

# The rows of each scope that SQL can filter, and the column that counts their links.
TABLES = {
    DOCUMENT: ("documents CROSS JOIN targets ON targets.id = target", "link_count"),
    REF: ("judged_refs", "uses"),
}
UNFLAGGED = "SELECT 1 FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM flagged_links WHERE ref = value)"
FLAGGED = "SELECT document, link, ref FROM json_each(?) CROSS JOIN flagged_links ON ref = value ORDER BY link"
IDS_AT_A_TIME = 200

Groups = defaultdict[Any, "array[int]"]
Values = dict[FieldScope, list[Any]]  # Each list has one value for each link.
remembered = lru_cache(2**18)  # Most URLs and texts come again and again.


def _kept(ids: Sequence[int], columns: Values, verdicts: Iterable[bool]) -> tuple[Sequence[int], Values]:
    if not any(is_kept := list(verdicts)):
        return (), {scope: [] for scope in columns}
    return list(compress(ids, is_kept)), {scope: list(compress(values, is_kept)) for scope, values in columns.items()}


class Selection:
    """Without a grouping, all links have the key ""."""

    def __init__(self, run: Run, query: Query, order: Order | None, ignored: bool) -> None:
        # It has a connection of its own, since its records may be read after the run has been closed.
        self.db = Run(run.path).db
        weakref.finalize(self, self.db.close)
        for name, function in FUNCTIONS.items():
            self.db.create_function(name, -1, function)
        self._present = [] if query.names_state else [Condition("NOT gone")]
        self._filters: dict[FieldScope, list[Condition]] = {}
        for field, condition in query.filters:
            self._filters.setdefault(field.scope, []).append(condition)
        if not ignored:
            self._filters.setdefault(REF, []).append(Condition("state IS NOT 'ignored'"))
        self._tests = [(field.scope, remembered(test)) for field, test in query.tests]

        self._key_scope, self._key_sql = DOCUMENT, "''"
        self._key_of: Callable[[str], str | None] | None = None
        if grouping := query.grouping:
            self._key_scope, self._key_sql = grouping.field.scope, grouping.field.key_sql
            if grouping.pattern:
                self._key_of = key_of = remembered(grouping.key_of)
                self._tests.append((WHOLE_URL, remembered(lambda url: key_of(url) is not None)))

        self._order = order or Order.DOM
        self._rank_of: Callable[[str], Any] | None = str if self._order.by_url else None
        if order is None and query.approx is not None:
            from rapidfuzz.distance.Levenshtein import distance

            self._rank_of = remembered(partial(distance, query.approx))

        self._groups: Groups = defaultdict(partial(array, "q"))
        self._documents: set[int] = set()
        self._steps = self._sort_by_rank() if self._rank_of else self._fill(self._groups)

    def sizes(self) -> dict[str, int]:
        """How many links each group has. If one table decides which links are kept and their keys, none is read."""
        scopes = {*self._filters, *(scope for scope, _ in self._tests), *[self._key_scope] * (self._key_sql != "''")}
        if len(scopes) <= 1 and (scope := next(iter(scopes), DOCUMENT)) in TABLES:
            uses = TABLES[scope][1]
            return dict(self._select(scope, f"{self._key_sql}, sum({uses})", f"AND {uses} GROUP BY 1"))
        self._finish()
        return {key: len(ids) for key, ids in self._groups.items() if ids}

    def documents(self) -> set[int]:
        self._finish()
        return self._documents

    def keys(self) -> Iterator[str]:
        """The groups' keys, in the order of their first links."""
        told = 0
        while told < len(self._groups) or next(self._steps, False):
            new = list(islice(reversed(self._groups), len(self._groups) - told))
            told += len(new)
            yield from reversed(new)

    def links(self, key: str, start: int, stop: int) -> Iterator[int]:
        """The ids of a stretch of a group's links."""
        for first in range(start, stop, IDS_AT_A_TIME):
            end = min(first + IDS_AT_A_TIME, stop)
            while len(self._groups.get(key, ())) < end and next(self._steps, False):
                pass
            yield from self._groups[key][first:end]

    def _finish(self) -> None:
        deque(self._steps, maxlen=0)

    def _select(self, scope: FieldScope, columns: str, rest: str = "") -> list[Any]:
        where = joined("AND", self._present + self._filters.get(scope, []))
        sql = f"SELECT {columns} FROM {TABLES[scope][0]} WHERE {where.sql} {rest}"
        try:
            return self.db.execute(sql, where.values).fetchall()
        except sqlite3.OperationalError as error:
            if "user-defined function" in str(error):  # ours do not fail, but sqlite3 swallows a Ctrl-C in them
                raise KeyboardInterrupt from None
            raise

    def _key_in(self, scope: FieldScope) -> str:
        return self._key_sql if scope is self._key_scope else "''"

    @cached_property
    def _ref_keys(self) -> dict[int, str]:
        """It has only the refs that are kept."""
        return dict(self._select(REF, f"id, {self._key_in(REF)}"))

    @cached_property
    def _ref_urls(self) -> dict[int, str]:
        return dict(self.db.execute("SELECT id, url FROM refs"))

    @cached_property
    def _flagged(self) -> dict[int, dict[int, int]] | None:
        """If every kept ref is flagged, the ref of each of their links, by document and id."""
        if REF not in self._filters or self.db.execute(UNFLAGGED, refs := (as_json([*self._ref_keys]),)).fetchone():
            return None
        links: dict[int, dict[int, int]] = defaultdict(dict)
        for document, link, ref in self.db.execute(FLAGGED, refs):
            links[document][link] = ref
        return links

    def _kept_documents(self) -> list[tuple[int, str]]:
        """Each with its key."""
        rows = self._select(DOCUMENT, f"documents.id, {self._key_in(DOCUMENT)}", "ORDER BY rank, documents.id")
        if self._flagged is not None:
            rows = [row for row in rows if row[0] in self._flagged]
        return rows[::-1] if self._order is Order.DOM_REVERSE else rows

    def _links_in(self, document: int, scopes: set[FieldScope]) -> tuple[Sequence[int], Values]:
        """The ids of those links of a document whose refs are kept, and their values in these scopes."""
        ids: Sequence[int]
        if is_sifted := self._flagged is not None and TEXT not in scopes:  # A flagged ref has its whole URL.
            flagged = (self._flagged or {})[document]
            ids, refs, fragments, texts = list(flagged), list(flagged.values()), None, None
        else:
            packed = f"{'fragments' if WHOLE_URL in scopes else 'NULL'}, {'texts' if TEXT in scopes else 'NULL'}"
            sql = f"SELECT refs, {packed} FROM links WHERE document = ?"
            listed, fragments, texts = self.db.execute(sql, (document,)).fetchone()
            ids = range(first := first_link(document), first + len(refs := decode_ids(listed)))
        columns: Values = {REF: refs}
        if WHOLE_URL in scopes:
            columns[WHOLE_URL] = list(whole_urls(map(self._ref_urls.__getitem__, refs), fragments))
        if texts:
            columns[TEXT] = unpack(texts)
        if REF in self._filters and not is_sifted:
            return _kept(ids, columns, map(self._ref_keys.__contains__, refs))
        return ids, columns

    def _fill(self, groups: Groups) -> Iterator[bool]:
        """Each step adds the kept links of one more document. If they are ranked, a key is paired with its rank."""
        scopes = {self._key_scope, *(scope for scope, _ in self._tests), *[WHOLE_URL] * bool(self._rank_of)}
        for document, key in self._kept_documents():
            ids, columns = self._links_in(document, scopes)
            for scope, test in self._tests:
                ids, columns = _kept(ids, columns, map(test, columns[scope]))
            if not ids:
                continue
            if self._order is Order.DOM_REVERSE:
                ids, columns = ids[::-1], {each: values[::-1] for each, values in columns.items()}
            self._documents.add(document)
            keys: Iterable[Any] = columns.get(self._key_scope) or repeat(key)
            if key_of := self._ref_keys.__getitem__ if self._key_scope is REF else self._key_of:
                keys = map(key_of, keys)
            if self._rank_of:
                keys = zip(map(self._rank_of, columns[WHOLE_URL]), keys, strict=False)
            deque(map(array.append, map(groups.__getitem__, keys), ids), maxlen=0)
            yield True

    def _sort_by_rank(self) -> Iterator[bool]:
        ranked: Groups = defaultdict(partial(array, "q"))
        deque(self._fill(ranked), maxlen=0)
        for rank, key in sorted(ranked, key=itemgetter(0), reverse=self._order is Order.Z_A):
            self._groups[key] += ranked.pop((rank, key))
        yield True
