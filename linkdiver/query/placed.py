"""The answer to a query about a dive: `query`'s, with each link's place in the page."""

from collections.abc import Iterator
from itertools import tee
from typing import Any

from linkdiver.model import Placement
from linkdiver.model.placement import Box, exported
from linkdiver.query import LinkRecord, Results
from linkdiver.store.run import Run


class PlacedRecord(LinkRecord):
    """As a row it is a plain record; as an object it also has `source` and `box`."""

    id: int
    placement: Placement | None = None

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | exported(self.placement)


class PlacedResults(Results):
    def __iter__(self) -> Iterator[PlacedRecord]:
        window, ids = tee(self._window())
        for record, (link, _) in zip(self._selection.records(window), ids, strict=True):
            placed = PlacedRecord(*record)
            placed.id = link
            placed.placement = placement_of(self.run, link)
            yield placed


def placement_of(run: Run, link: int) -> Placement | None:
    if not run.info.is_dive:
        return None
    sql = "SELECT element, source, clipped, x, y, width, height FROM placements WHERE link = ?"
    if not (row := run.db.execute(sql, (link,)).fetchone()):
        return None
    element, source, clipped, *box = row
    return Placement(element, source, None if None in box else Box(*box), bool(clipped))
