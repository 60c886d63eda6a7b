"""The answer to a query. Nothing is computed until it is asked for, and only the ids of rows are kept in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice, repeat
from operator import attrgetter
from typing import Generic

from linkdiver.model import counted
from linkdiver.query.fields import LINK_ROWS, PAGE_ROWS, RowKind
from linkdiver.query.groups import Group, in_order
from linkdiver.query.order import Order
from linkdiver.query.page_selection import PageSelection
from linkdiver.query.pages import PageRecord
from linkdiver.query.parser import Query
from linkdiver.query.record import LinkRecord
from linkdiver.query.selection import LinkSelection, Record, Selection
from linkdiver.store.run import Run


class Rows(Generic[Record]):
    """The rows of a run that a query keeps. Iterate for their records.

    `order` replaces document order, and also the query's `approx:`. `limit` and `offset` cut a window out of the
    rows; counts and groups still cover them all. With `ignored=False`, ignored links are left out of everything.
    """

    kind: RowKind
    columns: tuple[str, ...]
    unit: str  # what the header counts
    notes: Sequence[str] = ()  # what else a reader should know, as sentences
    _select: Callable[[Run, Query, Order | str | None, bool], Selection[Record]]

    def __init__(
        self,
        run: Run,
        query: Query,
        order: Order | str | None = None,
        limit: int | None = None,
        offset: int = 0,
        ignored: bool = True,
    ) -> None:
        if offset < 0 or (limit or 0) < 0:
            raise ValueError("limit and offset cannot be negative")
        self.run, self.query, self.limit, self.offset = run, query, limit, offset
        self.gaps = run.info.gaps
        self._selection = type(self)._select(run, query, order, ignored)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        sizes, least = self._selection.sizes(), self.query.grouping.least if self.query.grouping else 0
        return {key: size for key, size in sizes.items() if size >= least} if least else sizes

    @cached_property
    def count(self) -> int:
        return sum(self._sizes.values())

    @property
    def group_count(self) -> int:
        return len(self._sizes) if self.query.grouping else 0

    @property
    def shown(self) -> int:
        """How many rows are in the window."""
        rest = max(self.count - self.offset, 0)
        return rest if self.limit is None else min(rest, self.limit)

    @property
    def header(self) -> str:
        """As in `12 URLs` or `3 Groups, 12 URLs`."""
        groups = f"{counted(self.group_count, 'Group', grouped=False)}, " if self.query.grouping else ""
        return groups + counted(self.count, self.unit, grouped=False)

    def _group(self, key: str) -> Group:
        return Group(key, self._sizes[key], self._sizes[key] / self.count)

    def groups(self) -> Iterator[Group]:
        """The groups in their order; none if the query does not group."""
        if not self.query.grouping:
            return iter(())
        return map(self._group, in_order(self._sizes, self.query.grouping.sort, self._selection.keys()))

    def __iter__(self) -> Iterator[Record]:
        yield from self._selection.records(self._window())  # a generator keeps `self` and its connection alive

    def _window(self) -> Iterator[tuple[int, str | None]]:
        """The id of each row, and its group's key."""
        if not self.query.grouping:
            yield from zip(self._selection.ids("", self.offset, self.offset + self.shown), repeat(None))
            return
        start, stop = self.offset, self.offset + self.shown
        for key, size, _ in self.groups() if self.shown else ():
            yield from zip(self._selection.ids(key, max(start, 0), min(stop, size)), repeat(key))
            start, stop = start - size, stop - size
            if stop <= 0:
                return

    def ids(self) -> set[int]:
        """The ids of the rows in the window."""
        return {id for id, _ in self._window()}

    def sections(self) -> Iterator[tuple[Group | None, Iterator[Record]]]:
        """The window's rows, group by group. Without a grouping, they all come together under None."""
        for key, rows in groupby(self, attrgetter("group")):
            yield None if key is None else self._group(key), rows

    def samples(self, groups: int, rows: int) -> Iterator[tuple[Group, list[Record]]]:
        """The first so many groups, each with its first so many rows."""
        for group in islice(self.groups(), groups):
            ids = self._selection.ids(group.key, 0, min(rows, group.count))
            yield group, list(self._selection.records(zip(ids, repeat(group.key))))

    def documents(self) -> set[int]:
        """The `documents.id` of each document that is, or holds, a matching row."""
        return self._selection.documents(self._sizes)


class Results(Rows[LinkRecord]):
    kind, columns, unit, _select = LINK_ROWS, LinkRecord._fields, "URL", LinkSelection


class PageResults(Rows[PageRecord]):
    """Its query is parsed for `PAGE_ROWS`."""

    kind, columns, unit, _select = PAGE_ROWS, PageRecord._fields, "Page", PageSelection
