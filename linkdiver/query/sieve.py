"""Applies a query to a run's documents, refs and URLs, which are far fewer than its links."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from msgspec import json

from linkdiver.query.conditions import Condition, fetch, joined
from linkdiver.query.fields import DOCUMENT, REF, WHOLE_URL, FieldScope
from linkdiver.query.health import link_health
from linkdiver.query.parser import Query

TABLES = {DOCUMENT: "documents CROSS JOIN targets ON targets.id = target", REF: "judged_refs"}
FRAGMENTS = "SELECT ref, json_group_object(fragment, uses), sum(uses) FROM fragments WHERE uses GROUP BY ref"

Label = tuple[Any, str]  # This is a link's rank and its key, as far as its ref and its URL decide them.
Rank = Callable[[str], Any]  # It takes a URL.


class Sieve:
    """Where the grouping is by something else, or there is none, a key is ""."""

    def __init__(self, db: sqlite3.Connection, query: Query, ignored: bool, rank_of: Rank | None) -> None:
        self._db, self._query, self._grouping, self._rank_of = db, query, query.grouping, rank_of
        if query.names("health"):
            db.create_function("health", 1, link_health(db).get)
        self._present = [] if query.names("state") else [Condition("NOT gone")]
        self._filters: dict[FieldScope, list[Condition]] = {}
        for field, condition in query.filters:
            self._filters.setdefault(field.scope, []).append(condition)
        if not ignored:
            self._filters.setdefault(REF, []).append(Condition("state IS NOT 'ignored'"))
        self._url_tests = [test for field, test in query.tests if field.scope is WHOLE_URL]
        self.key_scope = query.grouping.field.scope if query.grouping else None
        # These decide which links are kept, and their keys.
        self.scopes = {*self._filters, *(field.scope for field, _ in query.tests), *filter(None, [self.key_scope])}
        if query.addresses:
            self.scopes.add(WHOLE_URL)

    def sizes(self) -> dict[str, int] | None:
        """How many links each group has. None if only the links can tell."""
        if self.scopes <= {DOCUMENT}:
            return dict(self._select(DOCUMENT, "sum(link_count)", "AND link_count GROUP BY 1"))
        if self.scopes <= {REF}:
            return dict(self._select(REF, "sum(uses)", "AND uses GROUP BY 1"))
        return self._urls_and_sizes[1] if self.scopes <= {REF, WHOLE_URL} else None

    def documents(self) -> list[tuple[str, int]]:
        """The key and the id of each kept document, in document order."""
        return self._select(DOCUMENT, "documents.id", "ORDER BY rank, documents.id")

    @cached_property
    def refs(self) -> dict[int, Label]:
        """The label of each kept ref."""
        return {ref: (None, key) for key, ref in self._select(REF, "id")}

    @property
    def urls(self) -> dict[int, dict[str, Label]]:
        """The label of each kept URL, by its ref and by what follows the ref's URL."""
        return self._urls_and_sizes[0]

    @cached_property
    def _urls_and_sizes(self) -> tuple[dict[int, dict[str, Label]], dict[str, int]]:
        labels: dict[int, dict[str, Label]] = defaultdict(dict)
        sizes: dict[str, int] = defaultdict(int)
        shared = {ref: (counts, total) for ref, counts, total in self._db.execute(FRAGMENTS)}
        key_of = self._grouping.key_of if self._grouping and self.key_scope is WHOLE_URL else None
        wanted = [address for address, is_wanted in self._query.addresses if is_wanted]
        for ref_key, ref, start, uses, internal in self._select(REF, "id, url, uses, internal"):
            if not all(address.has_target_of(start, internal) for address in wanted):
                continue
            listed, total = shared.get(ref, (None, 0))
            counts = (json.decode(listed) if listed else {}) | ({"": uses - total} if uses > total else {})
            urls: Iterable[str] = map(start.__add__, counts)
            for test in self._url_tests:
                urls = filter(test, urls)
            if self._query.addresses:
                urls = [url for url in urls if self._query.keeps_address(url, internal)]
            for url in urls:
                if (key := key_of(url) if key_of else ref_key) is not None:
                    labels[ref][fragment := url[len(start) :]] = self._rank_of and self._rank_of(url), key
                    sizes[key] += counts[fragment]
        return dict(labels), dict(sizes)

    def _select(self, scope: FieldScope, columns: str, rest: str = "") -> list[Any]:
        """The kept rows of a table. Each begins with its key."""
        where = joined("AND", self._present + self._filters.get(scope, []))
        key = self._grouping.field.key_sql if self._grouping and scope is self.key_scope else "''"
        sql = f"SELECT {key}, {columns} FROM {TABLES[scope]} WHERE {where.sql} {rest}"
        return fetch(self._db, sql, where.values)
