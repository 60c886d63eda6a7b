"""The answer to a query. Nothing is computed until it is asked for, and only the ids of links are kept in memory."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice, repeat
from operator import attrgetter

from linkdiver.model import counted
from linkdiver.query.groups import Group, in_order
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.query.record import LinkRecord, records
from linkdiver.query.selection import Selection
from linkdiver.store.run import Run


class Results:
    """The links of a run that a query keeps. Iterate for their records.

    `order` replaces document order, and also the query's `approx:`. `limit` and `offset` cut a window out of the
    links; counts and groups still cover them all. With `ignored=False`, ignored links are left out of everything.
    """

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
        self._selection = Selection(run, query, None if order is None else Order(order), ignored)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return self._selection.sizes()

    @cached_property
    def count(self) -> int:
        return sum(self._sizes.values())

    @property
    def group_count(self) -> int:
        return len(self._sizes) if self.query.grouping else 0

    @property
    def shown(self) -> int:
        """How many links are in the window."""
        rest = max(self.count - self.offset, 0)
        return rest if self.limit is None else min(rest, self.limit)

    @property
    def header(self) -> str:
        """As in `12 URLs` or `3 Groups, 12 URLs`."""
        groups = f"{counted(self.group_count, 'Group', grouped=False)}, " if self.query.grouping else ""
        return groups + counted(self.count, "URL", grouped=False)

    def _group(self, key: str) -> Group:
        return Group(key, self._sizes[key], self._sizes[key] / self.count)

    def groups(self) -> Iterator[Group]:
        """The groups in their order; none if the query does not group."""
        if not self.query.grouping:
            return iter(())
        return map(self._group, in_order(self._sizes, self.query.grouping.sort, self._selection.keys()))

    def __iter__(self) -> Iterator[LinkRecord]:
        yield from records(self._selection.db, self._window())  # a generator keeps `self` and its connection alive

    def _window(self) -> Iterator[tuple[int, str | None]]:
        """The id of each link, and its group's key."""
        if not self.query.grouping:
            yield from zip(self._selection.links("", self.offset, self.offset + self.shown), repeat(None))
            return
        start, stop = self.offset, self.offset + self.shown
        for key, size, _ in self.groups() if self.shown else ():
            yield from zip(self._selection.links(key, max(start, 0), min(stop, size)), repeat(key))
            start, stop = start - size, stop - size
            if stop <= 0:
                return

    def ids(self) -> set[int]:
        """The ids of the links in the window."""
        return {id for id, _ in self._window()}

    def sections(self) -> Iterator[tuple[Group | None, Iterator[LinkRecord]]]:
        """The window's links, group by group. Without a grouping, they all come together under None."""
        for key, links in groupby(self, attrgetter("group")):
            yield None if key is None else self._group(key), links

    def samples(self, groups: int, links: int) -> Iterator[tuple[Group, list[LinkRecord]]]:
        """The first so many groups, each with its first so many links."""
        for group in islice(self.groups(), groups):
            ids = self._selection.links(group.key, 0, min(links, group.count))
            yield group, list(records(self._selection.db, zip(ids, repeat(group.key))))

    def documents(self) -> set[int]:
        """The `documents.id` of each document that holds a matching link."""
        return self._selection.documents()
