"""Finds the pages that a query keeps."""

from collections.abc import Iterable, Iterator
from itertools import islice

from linkdiver.query.conditions import fetch, joined
from linkdiver.query.fields import DOCUMENT, MEASURES, WHOLE_URL
from linkdiver.query.health import page_health
from linkdiver.query.order import Order
from linkdiver.query.pages import WITH_OUTCOMES, PageRecord, facts_of
from linkdiver.query.parser import Query
from linkdiver.query.selection import Groups, Selection
from linkdiver.store.run import Run

RECORDS_AT_A_TIME = 500


class PageSelection(Selection[PageRecord]):
    """A row's id is that of its document. The order may also be one of the `MEASURES`, and then the most come first."""

    def __init__(self, run: Run, query: Query, order: Order | str | None, ignored: bool) -> None:
        self._facts, self._query = facts_of(run), query
        self._measure = MEASURES.get(order or "")
        super().__init__(query, Order.DOM if self._measure else order)

    def records(self, found: Iterator[tuple[int, str | None]]) -> Iterator[PageRecord]:
        while keys := dict(islice(found, RECORDS_AT_A_TIME)):
            yield from self._facts.records(keys)

    def documents_of(self, ids: Iterable[int]) -> Iterable[int]:
        return ids

    def _fill(self, groups: Groups) -> Iterator[bool]:
        query, grouping = self._query, self._query.grouping
        where = joined("AND", (condition for _, condition in query.filters))
        key = grouping.field.key_sql if grouping and grouping.field.scope is DOCUMENT else "''"
        most_first = f"{self._measure.column} DESC, " if self._measure else ""
        sql = f"SELECT id, url, {key} FROM {WITH_OUTCOMES} WHERE {where.sql} ORDER BY {most_first} rank"
        db = self._facts.define(sql)
        if query.names("health"):
            db.create_function("health", 1, page_health(self._facts.site_db).get)
        rows = [row for row in fetch(db, sql, where.values) if query.keeps_address(row[1], internal=True)]
        for _, test in query.tests:
            rows = [row for row in rows if test(row[1])]
        for id, url, key in reversed(rows) if self._order is Order.DOM_REVERSE else rows:
            name = grouping.key_of(url) if grouping and grouping.field.scope is WHOLE_URL else key
            if name is not None:
                groups[(self._rank_of(url), name) if self._rank_of else name].append(id)
        yield True
