"""The runs that a server shows: those in OUT and in its sites' folders, and its own, one folder to a site or page.

A folder takes one run at a time and keeps one history, so a run from the form never disturbs a nightly one.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.options.site_folder import site_folder
from linkdiver.store.output_dir import JUDGED, SITE_RUNS, id_at, moment_after
from linkdiver.store.run import Run, RunInfo

RUN_ID = re.compile(r"[0-9][\w-]{0,80}", re.ASCII)
MAPS, PAGES, PREVIEWS = "maps", "pages", "previews"
CHECK_FOLDERS = ("runs", *SITE_RUNS)
LISTED_FOLDERS = (*CHECK_FOLDERS, f"{MAPS}/*/runs", f"{PAGES}/*/runs")


class Archive:
    def __init__(self, out: Path) -> None:
        self.out = out
        self._last = datetime.now(UTC)

    def folder(self, kind: str, options: Options) -> Path:
        return self.out / kind / site_folder(options)

    def reserve(self, folder: Path) -> tuple[str, datetime]:
        """Returns an id that follows every other run's, and the time that the id is made from."""
        earliest = max(datetime.now(UTC), self._last + timedelta(milliseconds=1))
        self._last = moment_after([*folder.glob("runs/[0-9]*"), *self._files("[0-9]*", *LISTED_FOLDERS)], earliest)
        return id_at(self._last), self._last

    def _files(self, stem: str, *folders: str) -> list[Path]:
        return [file for folder in folders for file in self.out.glob(f"{folder}/{stem}{JUDGED}")]

    def find(self, run_id: str) -> Path | None:
        files = self._files(run_id, *LISTED_FOLDERS, f"{PREVIEWS}/*/runs") if RUN_ID.fullmatch(run_id) else []
        return files[0] if files else None

    def _read(self, folders: tuple[str, ...], most: int | None = None) -> Iterator[tuple[Path, RunInfo]]:
        """Each run that can be read, newest first."""
        for file in sorted(self._files("[0-9]*", *folders), key=lambda file: file.stem, reverse=True)[:most]:
            with suppress(InputError), Run(file) as run:
                yield file, run.info

    def latest(self, most: int | None = None) -> list[tuple[str, RunInfo]]:
        return [(file.stem, info) for file, info in self._read(LISTED_FOLDERS, most)]

    def checks(self) -> list[tuple[Path, RunInfo]]:
        return [(file, info) for file, info in self._read(CHECK_FOLDERS) if not info.is_dive]
