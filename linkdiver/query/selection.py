"""Finds the links that a query keeps.

Filters are applied to documents, refs and texts, giving a temporary table `kept_SCOPE` for each scope that the query
uses. A link is kept if its document, ref and text all are. The tables also hold the group keys.
"""

import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import count
from operator import itemgetter
from typing import Any

from linkdiver.query.conditions import FUNCTIONS, Condition, joined
from linkdiver.query.fields import DOCUMENT, REF, TEXT, FieldScope
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.store.run import Run

# A sort that keeps only a few rows is quick, so this many are returned before the full sort starts.
FIRST_ROWS = 200

# The columns of each table beside `id`, `key` and `uses`, and its rows. A document's id is its place in document order.
TABLES = {
    DOCUMENT: (
        ", document INTEGER, first_link INTEGER",
        """SELECT NULL, {key}, link_count, documents.id, first_link
           FROM documents CROSS JOIN targets ON targets.id = target WHERE {where} ORDER BY rank, documents.id""",
    ),
    REF: (", rank", "SELECT id, {key}, uses, {rank} FROM judged_refs WHERE {where}"),
    TEXT: ("", "SELECT id, {key}, NULL FROM strings WHERE {where}"),
}
ID_OF_LINK = {DOCUMENT: "kept_document.id", REF: "links.ref", TEXT: "links.text"}


class Selection:
    def __init__(self, run: Run, query: Query, order: Order | None, ignored: bool) -> None:
        # With a connection of its own, its temporary tables cannot clash with another query's, and vanish with it.
        self.db = Run(run.path).db
        weakref.finalize(self, self.db.close)
        self.db.executescript("PRAGMA temp.cache_size = -16000; CREATE TEMP TABLE places (key PRIMARY KEY, place)")
        for name, function in FUNCTIONS.items():
            self.db.create_function(name, -1, function)
        self._with_gone = query.names_state
        self._filled: set[FieldScope] = set()
        self._batches = (f"batch_{number}" for number in count())

        self._order, self._rank = order or Order.DOM, "url" if order and order.by_ref else "NULL"
        if order is None and query.approx is not None:
            from rapidfuzz.distance.Levenshtein import distance

            self.db.create_function("distance", 1, partial(distance, query.approx))
            self._order, self._rank = Order.A_Z, "distance(url)"

        self._filters: dict[FieldScope, list[Condition]] = {}
        for field, condition in query.filters:
            self._filters.setdefault(field.scope, []).append(condition)
        if not ignored:
            self._filters.setdefault(REF, []).append(Condition("state IS NOT 'ignored'"))

        # Without a grouping, all links have one key.
        self._key_scope, self._key = DOCUMENT, "''"
        if grouping := query.grouping:
            self._key_scope, self._key = grouping.field.scope, grouping.field.key_sql
            if grouping.pattern:
                self.db.create_function("key_of", 1, grouping.key_of)
                self._key = "key_of(url)"
                self._filters.setdefault(REF, [])  # it filters too: a row without a key is not kept

    def _kept(self, scope: FieldScope) -> str:
        """The name of the scope's table, which is filled on first use."""
        table = f"kept_{scope}"
        if scope is TEXT and TEXT not in self._filters:  # all are kept, and a copy would cost more than the query
            self.db.execute(f"CREATE TEMP VIEW IF NOT EXISTS {table} AS SELECT id, {self._key} AS key FROM strings")
        elif scope not in self._filled:
            present = [] if scope is TEXT or self._with_gone else [Condition("NOT gone")]
            where = joined("AND", present + self._filters.get(scope, []))
            columns, rows = TABLES[scope]
            rows = rows.format(key=self._key if scope is self._key_scope else "''", rank=self._rank, where=where.sql)
            columns = f"id INTEGER PRIMARY KEY, key NOT NULL, uses INTEGER{columns}"
            self.db.execute(f"CREATE TEMP TABLE IF NOT EXISTS {table} ({columns})")
            try:
                self.db.execute(f"INSERT OR IGNORE INTO {table} {rows}", where.values)
            except sqlite3.OperationalError as error:
                if "user-defined function" in str(error):  # ours do not fail, but sqlite3 swallows a Ctrl-C in them
                    raise KeyboardInterrupt from None
                raise
            self._filled.add(scope)
        return table

    @cached_property
    def _links_table(self) -> str:
        """The table to read links from: the much smaller `flagged_links`, if that has all that can be kept."""
        if REF not in self._filters:
            return "links"
        unflagged = f"SELECT 1 FROM {self._kept(REF)} WHERE id NOT IN (SELECT ref FROM flagged_links) LIMIT 1"
        return "links" if self.db.execute(unflagged).fetchone() else "flagged_links"

    def _links(self, batch: str | None = None, ranked: bool = False) -> str:
        """The FROM clause for the kept links. CROSS JOIN keeps the tables in this order, and so the links in theirs."""
        its_links = "links.id BETWEEN first_link AND first_link + kept_document.uses - 1"
        joins = [self._kept(DOCUMENT), f"{self._links_table} AS links ON {its_links}"]
        if batch:
            join = f"{batch} AS batch ON batch.id = {ID_OF_LINK[self._key_scope]}"
            joins.insert(1 if self._key_scope is DOCUMENT else 2, join)
        for scope in (REF, TEXT):
            if scope in self._filters or (scope is REF and ranked):
                joins.append(f"{self._kept(scope)} ON kept_{scope}.id = {ID_OF_LINK[scope]}")
        return " CROSS JOIN ".join(joins)

    def _uses(self, scope: FieldScope) -> str:
        """A table of the scope's `key`s, and as `uses` how many kept links each row has."""
        if scope is not TEXT and self._filters.keys() <= {scope}:
            return self._kept(scope)
        # Where every link is kept, their order does not matter.
        unfiltered = scope is TEXT and not self._filters
        keeps_all = unfiltered and not self.db.execute("SELECT 1 FROM documents WHERE gone").fetchone()
        links = "links" if keeps_all else self._links()
        counts = f"SELECT {ID_OF_LINK[scope]} AS id, count(*) AS uses FROM {links} GROUP BY 1"
        return f"(SELECT key, counts.uses FROM ({counts}) AS counts CROSS JOIN {self._kept(scope)} USING (id))"

    def count(self) -> int:
        scope = REF if self._filters.keys() == {REF} else DOCUMENT
        return int(self.db.execute(f"SELECT total(uses) FROM {self._uses(scope)}").fetchone()[0])

    def sizes(self) -> dict[str, int]:
        """How many links each group has."""
        sql = f"SELECT key, sum(uses) FROM {self._uses(self._key_scope)} WHERE uses GROUP BY key"
        return dict(self.db.execute(sql))

    def documents(self) -> set[int]:
        sql = f"SELECT DISTINCT kept_document.document FROM {self._links()}"
        return {document for (document,) in self.db.execute(sql)}

    def keys(self) -> Iterator[str]:
        """The groups' keys in the order of their first links. A key may come again later."""
        distinct = "DISTINCT" if self._order is Order.DOM else ""  # it keeps the first as stored, not as sorted
        ids = self._select(f"{distinct} {ID_OF_LINK[self._key_scope]} AS id")
        sql = f"SELECT key FROM ({ids}) CROSS JOIN {self._kept(self._key_scope)} USING (id)"
        yield from map(itemgetter(0), self._rows(sql))

    def links(self, offset: int, limit: int) -> Iterator[tuple[int, None]]:
        """The id of each link, with no regard for groups."""
        return self._rows(self._select("links.id, NULL"), offset, limit)

    def links_of(self, keys: Sequence[str], offset: int, limit: int) -> Iterator[tuple[int, str]]:
        """The id and key of the links in some groups, one group after another."""
        batch, several = next(self._batches), len(keys) > 1
        self.db.execute("DELETE FROM places")
        self.db.executemany("INSERT INTO places VALUES (?, ?)", zip(keys, count()))
        self.db.execute(f"CREATE TEMP TABLE {batch} (id INTEGER PRIMARY KEY, key, place)")
        rows = f"SELECT id, key, place FROM {self._kept(self._key_scope)} CROSS JOIN places USING (key)"
        self.db.execute(f"INSERT INTO {batch} {rows}")
        sql = self._select("links.id, batch.key", batch, "batch.place, " * several)
        return self._rows(sql, offset, limit)

    def _select(self, columns: str, batch: str | None = None, first_by: str = "") -> str:
        links = self._links(batch, self._order.by_ref)
        return f"SELECT {columns} FROM {links} ORDER BY {first_by}{self._order.sql} LIMIT ? OFFSET ?"

    def _rows(self, sql: str, offset: int = 0, limit: int = -1) -> Iterator[Any]:
        if self._order.by_ref and not 0 <= limit <= FIRST_ROWS:
            yield from self.db.execute(sql, (FIRST_ROWS, offset))
            offset, limit = offset + FIRST_ROWS, limit - FIRST_ROWS
        yield from self.db.execute(sql, (limit, offset))
