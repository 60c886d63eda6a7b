"""The queries that people have saved in the explorer. Each site's are in a file of `OUT/queries`."""

from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

import msgspec

from linkdiver.errors import InputError
from linkdiver.query.fields import LINK_ROWS, PAGE_ROWS, RowKind
from linkdiver.store.output_dir import replacing
from linkdiver.store.run import RunInfo

MOST_QUERIES = 50  # Each is answered whenever the report is opened.


class Subject(StrEnum):
    """What a request's query is about."""

    LINKS = auto()
    PAGES = auto()

    @property
    def kind(self) -> RowKind:
        return PAGE_ROWS if self is Subject.PAGES else LINK_ROWS


class SavedQuery(NamedTuple):
    title: str
    query: str
    rows: Subject
    removable: bool  # One from linkdiver.toml is not.


class SavedQueries:
    def __init__(self, out: Path, info: RunInfo) -> None:
        self._file, self._info = out / "queries" / f"{info.site_key}.json", info
        self._by_title: dict[Subject, dict[str, str]] = {rows: {} for rows in Subject}
        try:
            self._by_title |= msgspec.json.decode(self._file.read_bytes(), type=dict[Subject, dict[str, str]])
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise InputError(f"the saved queries in {self._file} cannot be read ({error}); move it away") from None

    def titled(self, rows: Subject) -> dict[str, str]:
        """The run's own come first. One that was saved under the same title takes its place."""
        return (self._info.page_queries if rows is Subject.PAGES else self._info.queries) | self._by_title[rows]

    def listed(self) -> list[SavedQuery]:
        return [
            SavedQuery(*each, rows, each[0] in self._by_title[rows])
            for rows in Subject
            for each in self.titled(rows).items()
        ]

    def save(self, rows: Subject, title: str, query: str) -> None:
        if self.titled(rows).get(title, query) != query:
            raise InputError(f"another query is saved as '{title}'; remove it, or choose another title")
        self._by_title[rows][title] = query
        if sum(map(len, self._by_title.values())) > MOST_QUERIES:
            raise InputError(f"a site can have {MOST_QUERIES} saved queries; remove one first")
        self._write()

    def remove(self, rows: Subject, title: str) -> None:
        if self._by_title[rows].pop(title, None) is not None:
            self._write()

    def _write(self) -> None:
        try:
            self._file.parent.mkdir(exist_ok=True)
            with replacing(self._file) as file:
                file.write(msgspec.json.format(msgspec.json.encode(self._by_title)))
        except OSError as error:
            raise InputError(f"cannot write to {self._file.parent}: {error.strerror}") from None
