"""The answer to a query. Nothing is computed until it is asked for, and links are never all in memory."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice
from operator import attrgetter, itemgetter

from linkdiver.model import counted
from linkdiver.query.groups import Group, in_order
from linkdiver.query.order import Order
from linkdiver.query.parser import Query
from linkdiver.query.record import LinkRecord, records
from linkdiver.query.selection import FIRST_ROWS, Selection
from linkdiver.store.run import Run

# Small groups are fetched together, in one pass over the links and one sort. A batch has at most this share of the
# links, which bounds both the passes and the sorts; but no batch need be smaller than BATCH_LINKS.
BATCH_SHARE = 0.05
BATCH_LINKS = 10_000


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
        return self._selection.sizes() if self.query.grouping else {}

    @cached_property
    def count(self) -> int:
        return sum(self._sizes.values()) if self.query.grouping else self._selection.count()

    @property
    def group_count(self) -> int:
        return len(self._sizes)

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
        sort = self.query.grouping.sort if self.query.grouping else None
        return map(self._group, in_order(self._sizes, sort, self._selection.keys()))

    def __iter__(self) -> Iterator[LinkRecord]:
        yield from records(self._selection.db, self._window())  # a generator keeps `self` and its connection alive

    def _window(self) -> Iterator[tuple[int, str | None]]:
        if not self.shown:
            return
        if not self.query.grouping:
            yield from self._selection.links(self.offset, self.shown)
            return
        offset, wanted = self.offset, self.shown
        for keys, size in self._batches(self.groups(), offset + min(wanted, FIRST_ROWS)):
            if (taken := min(size - offset, wanted)) > 0:
                yield from self._selection.links_of(keys, offset, taken)
                if not (wanted := wanted - taken):
                    return
            offset = max(offset - size, 0)

    def sections(self) -> Iterator[tuple[Group | None, Iterator[LinkRecord]]]:
        """The window's links, group by group. Without a grouping, they all come together under None."""
        for key, links in groupby(self, attrgetter("group")):
            yield None if key is None else self._group(key), links

    def samples(self, groups: int, links: int) -> Iterator[tuple[Group, list[LinkRecord]]]:
        """The first so many groups, each with its first so many links."""
        for keys, size in self._batches(islice(self.groups(), groups)):
            found = self._selection.links_of(keys, 0, size if len(keys) > 1 else min(size, links))
            firsts = {key: list(islice(rows, links)) for key, rows in groupby(found, itemgetter(1))}
            for key in keys:
                yield self._group(key), list(records(self._selection.db, iter(firsts.get(key, ()))))

    def documents(self) -> set[int]:
        """The `documents.id` of each document that holds a matching link."""
        return self._selection.documents()

    def _batches(self, groups: Iterable[Group], enough: int = 0) -> Iterator[tuple[list[str], int]]:
        """The keys of each batch, and how many links it has. A large group comes alone, and so needs no sort.

        A batch also ends where `enough` links are reached, so that the first rows do not wait for later groups.
        """
        most = max(BATCH_LINKS, self.count * BATCH_SHARE)
        keys: list[str] = []
        size = 0
        for group in groups:
            if keys and size + group.count > most:
                yield keys, size
                keys, size = [], 0
            keys.append(group.key)
            size += group.count
            if 0 < enough <= group.count:
                yield keys, size
                keys, size = [], 0
            enough -= group.count
        if keys:
            yield keys, size
