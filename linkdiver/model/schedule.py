"""When a site is to be checked: cron's five fields, and a time zone."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
EXAMPLE = '"17 2 * * * Europe/Berlin"'
ZONE = re.compile(r"(?!(?:sun|mon|tue|wed|thu|fri|sat)(?![a-z]))[a-z]{2}", re.IGNORECASE)


@dataclass(frozen=True)
class Schedule:
    fields: str
    zone: ZoneInfo

    @classmethod
    def read(cls, text: str) -> "Schedule":
        """Raises ValueError."""
        words = text.split()
        name = words.pop() if len(words) > 1 and ZONE.match(words[-1]) else "UTC"
        try:
            zone = ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"there is no time zone '{name}'; write one like {EXAMPLE}") from None
        schedule = cls(NICKNAMES.get(fields := " ".join(words), fields), zone)
        try:
            schedule.after(datetime.now(UTC))
        except (CronSimError, StopIteration) as error:
            cause = str(error).lower() or "no such day"
            raise ValueError(f"{cause} in '{text}'; expected cron's five fields and a zone, as in {EXAMPLE}") from None
        return schedule

    def __str__(self) -> str:
        return f"{self.fields} {self.zone.key}"

    def after(self, moment: datetime) -> datetime:
        """The next time, in UTC. As in cron, a time that the clock skips or repeats comes once.

        >>> Schedule.read("30 2 * * * Europe/Berlin").after(datetime(2027, 3, 28, tzinfo=UTC)).isoformat()
        '2027-03-28T01:00:00+00:00'
        """
        times = (time.astimezone(UTC) for time in CronSim(self.fields, moment.astimezone(self.zone)))
        return next(time for time in times if time > moment)  # In a repeated hour, the first may have passed.
