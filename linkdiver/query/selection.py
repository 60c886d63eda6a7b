"""Finds the links that a query keeps.

Filters are settled over documents, refs and texts, into a temporary table `kept_SCOPE` for each scope that the query
speaks of. A link is kept if its document, ref and text all are. The tables also hold the group keys.
"""

import sqlite3
import weakref
from collections.abc import Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from linkdiver.query.conditions import FUNCTIONS, Condition, joined
from linkdiver.query.fields import DOCUMENT, REF, TEXT, Scope
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.store.run import Run

# A sort that keeps only so many rows is quick, so these are on their way before the full sort starts.
FIRST_ROWS = 200
ALWAYS = Condition("TRUE")

# Each table's columns, and the rows to put in it. A document's id here is its place in document order.
TABLES = {
    DOCUMENT: (
        "uses INTEGER, document INTEGER, first_link INTEGER",
        """SELECT NULL, {key}, link_count, documents.id, first_link
           FROM documents CROSS JOIN targets ON targets.id = target WHERE {where} ORDER BY rank, documents.id""",
    ),
    REF: ("uses INTEGER, rank", "SELECT id, {key}, uses, {rank} FROM judged_refs WHERE {where}"),
    TEXT: ("uses INTEGER", "SELECT id, {key}, NULL FROM strings WHERE {where}"),
}


class Selection:
    def __init__(self, run: Run, query: Query, order: Order | None, ignored: bool) -> None:
        # On a connection of its own, the temporary tables meet no others and vanish with it.
        self.db = Run(run.path).db
        weakref.finalize(self, self.db.close)
        for name, function in FUNCTIONS.items():
            self.db.create_function(name, -1, function, deterministic=True)
        self._grouping = query.grouping
        self._order, self._rank = order or Order.DOM, "url" if order and order.by_ref else "NULL"
        if order is None and query.approx is not None:
            from rapidfuzz.distance.Levenshtein import distance

            self.db.create_function("distance", 1, partial(distance, query.approx), deterministic=True)
            self._order, self._rank = Order.A_Z, "distance(url)"

        self._filters: dict[Scope, list[Condition]] = {}
        for field, condition in query.filters:
            self._filters.setdefault(field.scope, []).append(condition)
        if not ignored and self.db.execute("SELECT 1 FROM findings WHERE state = 'ignored'").fetchone():
            self._filters.setdefault(REF, []).append(Condition("state IS NOT 'ignored'"))
        self._with_gone = query.names_state
        self._key_scope = query.grouping and query.grouping.field.scope
        self._filled: set[Scope] = set()
        if query.grouping and query.grouping.pattern:
            self.db.create_function("key_of", 1, query.grouping.key_of, deterministic=True)
            self._filters.setdefault(REF, [])

    def _execute(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self.db.execute(sql, values)
        except sqlite3.OperationalError as error:
            if "user-defined function" in str(error):  # ours cannot fail, but sqlite3 swallows a Ctrl-C in them
                raise KeyboardInterrupt from None
            raise

    def _kept(self, scope: Scope) -> str:
        """The name of the scope's table, which is filled on first use."""
        table = f"kept_{scope}"
        if scope not in self._filled:
            conditions = self._filters.get(scope, [])
            if scope is not TEXT and not self._with_gone:
                conditions = [Condition("NOT gone"), *conditions]
            where, key, constraint = joined("AND", conditions), "NULL", ""
            if self._grouping and scope is self._key_scope:
                key = "key_of(url)" if self._grouping.pattern else self._grouping.field.key_sql
                constraint = "NOT NULL ON CONFLICT IGNORE"  # drops the URLs that a grouping's regexp does not match
            columns, rows = TABLES[scope]
            self.db.execute(
                f"CREATE TEMP TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY, key {constraint}, {columns})"
            )
            self._execute(f"INSERT INTO {table} {rows.format(key=key, rank=self._rank, where=where.sql)}", where.values)
            self._filled.add(scope)
        return table

    def _links(self, *also: Scope | None) -> str:
        """The FROM clause for the kept links, joined with the tables that filter them and with those named."""
        sql = f"{self._kept(DOCUMENT)} CROSS JOIN links"
        sql += " ON links.id >= first_link AND links.id < first_link + kept_document.uses"
        for scope in (REF, TEXT):
            if scope in self._filters or scope in also:
                sql += f" CROSS JOIN {self._kept(scope)} ON kept_{scope}.id = links.{scope}"
        return sql

    def _uses(self, scope: Scope) -> str:
        """A table of the scope's `key`s, and as `uses` how many kept links each row has."""
        if scope is not TEXT and self._filters.keys() <= {scope}:
            return self._kept(scope)
        row = "kept_document.id" if scope is DOCUMENT else f"links.{scope}"
        counts = f"SELECT {row} AS id, count(*) AS uses FROM {self._links()} GROUP BY 1"
        return f"(SELECT key, counts.uses FROM ({counts}) AS counts CROSS JOIN {self._kept(scope)} USING (id))"

    def count(self) -> int:
        scope = REF if self._filters.keys() == {REF} else DOCUMENT
        return int(self.db.execute(f"SELECT total(uses) FROM {self._uses(scope)}").fetchone()[0])

    def sizes(self) -> dict[str, int]:
        """How many links each group has."""
        sizes: dict[str, int] = {}
        if self._key_scope:
            for key, uses in self.db.execute(f"SELECT key, uses FROM {self._uses(self._key_scope)} WHERE uses > 0"):
                sizes[key] = sizes.get(key, 0) + uses
        return sizes

    def documents(self) -> set[int]:
        sql = f"SELECT DISTINCT kept_document.document FROM {self._links()}"
        return {document for (document,) in self.db.execute(sql)}

    def keys(self) -> Iterator[str]:
        """The key of each link."""
        return map(itemgetter(0), self._in_order(f"kept_{self._key_scope}.key"))

    def links(self, offset: int, limit: int) -> Iterator[tuple[int, None]]:
        """The id of each link, with no regard for groups."""
        return self._in_order("links.id, NULL", offset, limit)

    def links_of(self, keys: Sequence[str], offset: int = 0, limit: int = -1) -> Iterator[tuple[int, str]]:
        """The id and key of the links in some groups, one group after another. Several groups are sorted in memory."""
        key = f"kept_{self._key_scope}.key"
        if len(keys) == 1:
            return self._in_order(f"links.id, {key}", offset, limit, Condition(f"{key} = ?", (keys[0],)))
        self.db.execute("CREATE TEMP TABLE IF NOT EXISTS batch (key)")
        self.db.execute("DELETE FROM batch")
        self.db.executemany("INSERT INTO batch VALUES (?)", zip(keys))
        place = {key: place for place, key in enumerate(keys)}
        rows = self._in_order(f"links.id, {key}", where=Condition(f"{key} IN batch"))
        return iter(sorted(rows, key=lambda row: place[row[1]])[offset : None if limit < 0 else offset + limit])

    def _in_order(self, columns: str, offset: int = 0, limit: int = -1, where: Condition = ALWAYS) -> Iterator[Any]:
        links = self._links(self._key_scope, REF if self._order.by_ref else None)
        sql = f"SELECT {columns} FROM {links} WHERE {where.sql} ORDER BY {self._order.sql} LIMIT ? OFFSET ?"
        if self._order.by_ref and not 0 <= limit <= FIRST_ROWS:
            yield from self.db.execute(sql, (*where.values, FIRST_ROWS, offset))
            offset, limit = offset + FIRST_ROWS, limit - FIRST_ROWS
        yield from self.db.execute(sql, (*where.values, limit, offset))
