"""Notes that a check of all sites has begun and not ended, so that --resume can leave out those that it has done."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from linkdiver.model.limits import NIGHT_SECONDS
from linkdiver.store.output_dir import SITES, OutputDir, replacing


class Unfinished:
    def __init__(self, out: OutputDir) -> None:
        self._file = out.path / SITES / ".unfinished"

    @property
    def began(self) -> datetime | None:
        """None if that was on another night, whose results must not pass for tonight's."""
        with suppress(OSError, ValueError):
            began = datetime.fromisoformat(self._file.read_text())
            return began if timedelta() <= datetime.now(UTC) - began < timedelta(seconds=NIGHT_SECONDS) else None
        return None

    def begin(self, now: datetime) -> None:
        with suppress(OSError), replacing(self._file) as file:  # Each site says so if OUT cannot be written.
            file.write(now.isoformat().encode())

    def end(self) -> None:
        with suppress(OSError):
            self._file.unlink()
