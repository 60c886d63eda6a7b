"""When each site's schedule was last kept, in a file, so that a server catches up once after downtime."""

from contextlib import suppress
from datetime import datetime, timedelta

import msgspec

from linkdiver.model.schedule import Schedule
from linkdiver.store.output_dir import OutputDir, replacing

LONGEST_SETBACK = timedelta(hours=3)  # As for cron, a clock that goes back further has been corrected.


class Timetable:
    """The time is passed in."""

    def __init__(self, out: OutputDir) -> None:
        self._out, self._file = out, out.path / "schedules.json"
        self._kept: dict[str, datetime] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._kept = msgspec.json.decode(self._file.read_bytes(), type=dict[str, datetime])

    def next_time(self, name: str, schedule: Schedule, now: datetime) -> datetime:
        """It lies in the past if a time was missed. A new schedule counts from the site's latest run, or from now."""
        if name not in self._kept:
            self.kept(name, OutputDir(self._out.of_site(name)).latest_moment() or now)
        if self._kept[name] > now + LONGEST_SETBACK:
            self.kept(name, now)
        return schedule.after(self._kept[name])

    def kept(self, name: str, now: datetime) -> None:
        """A check has ended. It also stands for the times that came while it ran."""
        self._kept[name] = now
        with suppress(OSError):  # The checks say so if OUT cannot be written.
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._file) as file:
                file.write(msgspec.json.encode(self._kept))
