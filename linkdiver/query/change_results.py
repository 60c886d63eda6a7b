"""A comparison as rows, so that the plain formats can write it."""

from collections.abc import Iterator

from linkdiver.model import counted
from linkdiver.query.change_record import ChangeRecord
from linkdiver.query.changes import Comparison
from linkdiver.query.fields import RowKind
from linkdiver.query.parser import parse
from linkdiver.query.results import Rows


class ChangeResults(Rows[ChangeRecord]):
    """All the changes, with no query to filter or group them. Its run is the new one."""

    kind, columns, unit = RowKind("change", "diff", ()), ChangeRecord._fields, "Change"

    def __init__(self, comparison: Comparison) -> None:
        self.run, self.query, self.limit, self.offset = comparison.new.run, parse(""), None, 0
        self._changes, self._unreached = comparison.changes, comparison.unreached
        self.count, self.gaps, self.notes = len(self._changes), comparison.gaps, comparison.notes

    @property
    def header(self) -> str:
        """As in `3 Changes, 12 unreached`."""
        changes = counted(self.count - self._unreached, self.unit, grouped=False)
        return f"{changes}, {self._unreached} unreached" if self._unreached else changes

    def __iter__(self) -> Iterator[ChangeRecord]:
        return iter(self._changes)

    def sections(self) -> Iterator[tuple[None, Iterator[ChangeRecord]]]:
        yield None, iter(self)
