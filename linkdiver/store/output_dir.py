"""The OUT folder: `report.html`, and `runs/ID.sqlite` for each run, and a folder like it for each of many sites."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from linkdiver.errors import InputError
from linkdiver.store.run import Run

JUDGED, UNJUDGED = ".sqlite", ".part"
SITES, ATTEMPT, ORDERS = "sites", "last-check.json", "orders"
SITE_RUNS = (f"{SITES}/*/runs", "*/runs")  # The folders of scrapyd's jobs lie directly in OUT.
ID_FORMAT, ID_LENGTH = "%Y%m%d-%H%M%S-%f", len("20270102-020000-123")
LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Unwritable(InputError):
    pass


class InUse(InputError):
    """That is no fault of the site, and the run that has the folder will tell how the site is."""


def id_at(moment: datetime) -> str:
    return moment.strftime(ID_FORMAT)[:ID_LENGTH]


def moment_of(file: Path) -> datetime:
    try:
        return datetime.strptime(file.stem[:ID_LENGTH], ID_FORMAT).replace(tzinfo=UTC)
    except ValueError:  # Someone has given the file a name of their own.
        return LONG_AGO


def moment_after(files: Iterable[Path], now: datetime) -> datetime:
    """The moment to name a run after, so that ids keep the runs' sequence even if the clock has been set back."""
    return max(now, max(map(moment_of, files), default=LONG_AGO) + timedelta(milliseconds=1))


class OutputDir:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.runs = self.path / "runs"
        self.report = self.path / "report.html"
        self.alerts = self.runs / "alerts.json"
        self.overview = self.path / "overview.html"

    @classmethod
    def above(cls, site: Path) -> "OutputDir":
        return cls(site.parent.parent)

    @property
    def is_by_hand(self) -> bool:
        """Whether its runs were asked for in the web app's forms."""
        return (self.path / ORDERS).is_dir()

    def of_site(self, name: str) -> Path:
        return self.path / SITES / name

    def site_folders(self) -> list[Path]:
        marks = (f"{SITES}/*/{ATTEMPT}", *SITE_RUNS)
        return sorted({found.parent for mark in marks for found in self.path.glob(mark)} - {self.path / SITES})

    def files(self, suffix: str = JUDGED) -> list[Path]:
        """Run files, newest first."""
        return sorted(self.runs.glob(f"[0-9]*{suffix}"), key=lambda file: (moment_of(file), file.stem), reverse=True)

    def latest_moment(self) -> datetime | None:
        return next((moment for moment in map(moment_of, self.files()) if moment != LONG_AGO), None)

    def open(self, run_id: str | None = None) -> Run:
        """The latest run, or the one with this id. OUT may also name a run's file."""
        if self.path.is_file() and self.path.suffix not in (JUDGED, UNJUDGED):
            raise InputError(f"{self.path} is not a run; name the folder that --out made, or a {JUDGED} file in it")
        files = [self.path] if self.path.is_file() else self.files()
        if not files and (sites := self.site_folders()):
            raise InputError(f"{self.path} holds a folder for each site; name one, such as {sites[0]}")
        if not files:
            raise InputError(f"no run is stored in {self.path}; make one with: linkdiver check URL --out {self.path}")
        for file in files:
            if run_id in (None, file.stem):
                return Run(file)
        raise InputError(f"{self.path} has no run '{run_id}'; it has {', '.join(file.stem for file in files)}")

    def new_file(self, now: datetime) -> Path:
        """The file for a run that starts now. It gets the suffix JUDGED when its links have their verdicts."""
        return self.runs / (id_at(moment_after(self.runs.glob("[0-9]*"), now)) + UNJUDGED)

    def lock(self) -> BinaryIO:
        """Makes the folder ours until the returned file is closed, or the process dies. Raises InputError."""
        return self._lock(self.runs / "lock")

    def lock_all_sites(self) -> BinaryIO:
        """Otherwise two checks of all sites would take them from each other, and neither would see them all."""
        return self._lock(self.path / SITES / ".lock")

    def _lock(self, file: Path) -> BinaryIO:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            lock = file.open("wb")
        except OSError as error:
            raise Unwritable(f"cannot write to {self.path}: {error.strerror}") from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.close()
            raise InUse(f"another run is writing to {self.path}; wait for it, or pass another --out") from None
        return lock


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file so that a reader, or a crash, finds the old content or the new one, never a part."""
    temporary = path.with_name(f".{path.name}.new")
    try:
        with temporary.open("wb") as file:
            yield file
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
