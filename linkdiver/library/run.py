"""Checks a site from Python, and questions the stored run."""

import os
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar

from linkdiver.errors import InputError
from linkdiver.exception import NotCheckedWarning
from linkdiver.library.arguments import require
from linkdiver.library.child import ChildCheck
from linkdiver.model import ExitStatus
from linkdiver.model.printable import printable
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.config import load_options
from linkdiver.query import LinkRecord, PageRecord, PageResults, Results, Rows, parse
from linkdiver.query.failing import exit_status
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run as StoredRun

_Rows = TypeVar("_Rows", bound=Rows[Any])
_Place = str | os.PathLike[str]


class Run(StoredRun):
    """A stored check. It is true only if the site was really checked and `fail_on` matched nothing."""

    def __init__(self, path: Path, fail_on: str) -> None:
        super().__init__(path)
        weakref.finalize(self, self.db.close)
        self.status = exit_status(self, fail_on)  # what `linkdiver check` would exit with
        self.gaps = self.info.gaps  # why the run is partial, as sentences; empty if it is whole
        if self.gaps:
            message = f"not fully checked: {printable(' '.join(self.gaps))}"
            warnings.warn(message, NotCheckedWarning, stacklevel=3)

    @property
    def ok(self) -> bool:
        return self.status is ExitStatus.PASSED

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Run {self.status.name} {' '.join(self.info.start)} pages={self.info.pages} links={self.info.links}>"

    def query(self, query: str = "", *, sort: str | None = None, limit: int | None = None) -> list[LinkRecord]:
        """The links that a query keeps, as `linkdiver query` gives them."""
        return list(self._results(Results, query, sort, limit))

    def results(self, query: str = "", *, sort: str | None = None, limit: int | None = None) -> Results:
        """The same links, read only as they are iterated over, with their `count` and `groups()`."""
        return self._results(Results, query, sort, limit)

    def pages(self, query: str = "", *, sort: str | None = None, limit: int | None = None) -> list[PageRecord]:
        """The pages that a query keeps, as `linkdiver pages` gives them."""
        return list(self._results(PageResults, query, sort, limit))

    def _results(self, rows: type[_Rows], query: str, sort: str | None, limit: int | None) -> _Rows:
        require("query", query, str)
        require("limit", limit, int, NoneType)
        parsed = parse(query, rows.kind)
        for doubt in parsed.doubts:
            warnings.warn(str(doubt), stacklevel=3)
        if not self.path.exists():
            raise InputError(f"{self.path} has been deleted; a later check keeps only the last `keep` runs")
        return rows(self, parsed, sort, limit)


def check(url_or_folder: _Place | Sequence[_Place] = (), **options: Any) -> Run:
    """Does what `linkdiver check` does, in a child process, and waits for it.

    Each flag is a keyword (`max_pages=50`), as is each table of `linkdiver.toml`. None stands for the default.
    With `list="addresses.csv"`, nothing else is named.
    """
    require("url_or_folder", url_or_folder, str, os.PathLike, list, tuple)
    given = {name: value for name, value in options.items() if value is not None}
    checked = load_options(given | {"start": url_or_folder} if url_or_folder != () else given, spell=str)
    with ChildCheck(checked) as child:
        return Run(child.wait(), checked.fail_on)


def open_run(out: _Place = Options.out, run_id: str | None = None, *, fail_on: str = Options.fail_on) -> Run:
    """The latest run in the folder `out`, or the one with this id. `out` may also be a run's file."""
    require("out", out, str, os.PathLike)
    require("run_id", run_id, str, NoneType)
    require("fail_on", fail_on, str)
    values.fail_on(fail_on)
    with OutputDir(Path(out).expanduser()).open(run_id) as stored:
        return Run(stored.path.absolute(), fail_on)
