"""Notes that a check of all sites has begun and not ended, so that --resume can leave out those that it has done."""

from contextlib import suppress
from datetime import datetime

from linkdiver.store.output_dir import SITES, OutputDir, replacing


class Unfinished:
    def __init__(self, out: OutputDir) -> None:
        self._file = out.path / SITES / ".unfinished"

    @property
    def began(self) -> datetime | None:
        try:
            return datetime.fromisoformat(self._file.read_text())
        except (OSError, ValueError):
            return None

    def begin(self, now: datetime) -> None:
        with suppress(OSError), replacing(self._file) as file:  # Each site says so if OUT cannot be written.
            file.write(now.isoformat().encode())

    def end(self) -> None:
        with suppress(OSError):
            self._file.unlink()
