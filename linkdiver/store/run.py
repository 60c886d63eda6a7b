"""Opens a run's file for reading."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from linkdiver.errors import InputError
from linkdiver.model import Cause
from linkdiver.model.of_site import OfSite
from linkdiver.store.schema import APPLICATION_ID, FORMAT

FETCH = "fetch"  # a key that only a dive has in `RunInfo.crawl`
CONFIGURATION, COMMAND_LINE = "configuration", "command line"


@dataclass
class Night:
    """One point of the trend. Counts are of problems."""

    started: str
    broken: int
    new: int
    fixed: int
    partial: bool
    limited: bool = False  # The user's own limit left pages out.

    @property
    def is_whole(self) -> bool:
        """If not, its counts are only the least that there may be."""
        return not (self.partial or self.limited)


@dataclass
class RunInfo(OfSite):
    """All that a report needs to know beside the links."""

    id: str
    start: list[str]  # the start URLs; for a folder, its base URL
    started: str  # ISO 8601, UTC
    version: str
    folder: str | None = None  # as the user named it
    site: str | None = None  # the name of its [[site]] table
    sitemap: bool = False  # whether a sitemap was read, so that orphan pages could be found
    sitemap_only: list[str] = field(default_factory=list)  # pages with problems that only an earlier sitemap led to
    seconds: float = 0.0
    pages: int = 0
    links: int = 0
    verdicts: dict[str, int] = field(default_factory=dict)  # links with each verdict
    gaps: list[str] = field(default_factory=list)  # why the run is partial, as sentences; empty if it is whole
    notes: list[str] = field(default_factory=list)  # what else a reader should know, as sentences
    causes: list[str] = field(default_factory=list)  # the name of each `Cause` behind the gaps and notes
    start_failed: bool = False  # a start page gave no HTML to crawl
    resumable: bool = False
    source_folders: list[str] = field(default_factory=list)  # those that --source named
    queries: dict[str, str] = field(default_factory=dict)  # saved queries by title
    page_queries: dict[str, str] = field(default_factory=dict)
    owners: list[list[str]] = field(default_factory=list)  # each regexp of `[owners]`, with its owner
    ignores: list[dict[str, str]] = field(default_factory=list)  # each `[[ignore]]` table
    compared_with: str | None = None  # when the run that `state` compares with started
    trend: list[Night] = field(default_factory=list)  # oldest first, ending with this run
    ignored: dict[str, list[int]] = field(default_factory=dict)  # the refs that are ignored, by why
    stale_ignores: list[str] = field(default_factory=list)  # those that have expired or match nothing, as sentences
    settings: dict[str, Any] = field(default_factory=dict)  # how far and how fast the user let it go
    crawl: dict[str, Any] = field(default_factory=dict)  # the options that shaped the crawl, without secrets

    @property
    def is_dive(self) -> bool:
        return FETCH in self.crawl

    @property
    def is_limited(self) -> bool:
        """Whether the user's own limit left pages out."""
        return Cause.OWN_LIMIT.name in self.causes

    @property
    def set_in(self) -> str | None:
        """Where its options are changed, if the web app's form cannot repeat it."""
        return CONFIGURATION if self.site else COMMAND_LINE if self.folder else None

    @property
    def is_fetched(self) -> bool:
        """False for a dive that has only listed its links."""
        return bool(self.crawl.get(FETCH, True))

    def save(self, db: sqlite3.Connection) -> None:
        rows = [(key, json.dumps(value)) for key, value in asdict(self).items()]
        db.executemany("INSERT OR REPLACE INTO info VALUES (?, ?)", rows)

    @classmethod
    def load(cls, db: sqlite3.Connection) -> Self:
        values = {key: json.loads(value) for key, value in db.execute("SELECT key, value FROM info")}
        values["trend"] = [Night(**night) for night in values["trend"]]
        return cls(**values)


class Run:
    """A stored run. `db` has the tables of `schema.sql`, read-only; temporary tables may be added."""

    owner: str | None = None  # These two are set if this is only one owner's part of a run.
    whole: "Run | None" = None

    def __init__(self, path: Path, mode: str = "ro") -> None:
        self.path = path
        with self._unless_damaged():
            self._uri = f"{path.absolute().as_uri()}?mode={mode}"
            self._file = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
            self._format = self._read_format()
            self.info = RunInfo.load(self._file)
        if self._format == 1 and any(note.startswith("Pages beyond your limit") for note in self.info.notes):
            self.info.causes, self.info.trend[-1].limited = [Cause.OWN_LIMIT.name], True  # It stored only the sentence.

    @cached_property
    def db(self) -> sqlite3.Connection:
        """An older format is converted only now, since a list of runs needs no more than their `info`."""
        if self._format < FORMAT:
            from linkdiver.store import format_1

            with self._unless_damaged(), closing(self._file):
                self._file = format_1.connect(self._uri, self.path.stat().st_mtime_ns)
        return self._file

    @property
    def db_without_links(self) -> sqlite3.Connection:
        """For the tables and columns that every format has, which need no conversion."""
        return self._file

    def verify(self) -> Self:
        """Checks the whole file before the next run builds on it, which would otherwise copy its damage."""
        with self._unless_damaged():
            if self._file.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("its pages do not fit together")
        return self

    @contextmanager
    def _unless_damaged(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, json.JSONDecodeError, KeyError, TypeError) as error:
            raise InputError(f"{self.path} is damaged ({error}); move it away and run the check again") from None

    def _read_format(self) -> int:
        if self._file.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise sqlite3.DatabaseError("not a linkdiver run")
        version: int = self._file.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise InputError(f"{self.path} is from a newer linkdiver (format {version}); upgrade to open it")
        return version

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
