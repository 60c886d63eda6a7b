"""Where each of many sites stands, from what is stored in its folder."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import filterfalse, pairwise
from operator import attrgetter
from pathlib import Path
from statistics import median_low

from linkdiver.errors import InputError
from linkdiver.model.readable import readable
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import CONFIGURATION, Night, RunInfo

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)
LAST_INTERVALS = 7


@dataclass
class Standing:
    name: str | None  # Only a [[site]] has one.
    folder: Path
    attempt: Attempt
    info: RunInfo | None = None  # of its latest run
    is_regular: bool = True  # A site that is only checked by hand is never stale.

    @classmethod
    def of(cls, folder: Path) -> "Standing":
        out, attempt = OutputDir(folder), Attempt.load(folder)
        standing = cls(folder.name if attempt else None, folder, attempt or Attempt())
        try:
            if out.files():
                with out.open() as run:
                    standing.info = run.info
        except InputError as error:
            standing.attempt = Attempt(standing.attempt.ended, error=str(error))
        return standing

    @property
    def title(self) -> str:
        return self.name or self.address or self.folder.name

    @property
    def address(self) -> str | None:
        """A folder's base URL says more than its path, unless it is a made-up one."""
        if not self.info:
            return None
        is_made_up = self.info.folder and ".invalid/" in self.info.start[0]
        return self.info.folder_name if is_made_up else readable(self.info.start[0])

    @property
    def set_in(self) -> str | None:
        return CONFIGURATION if self.name else self.info.set_in if self.info else None

    @property
    def tonight(self) -> Night | None:
        return self.info.trend[-1] if self.info and self.info.trend else None

    @property
    def started(self) -> datetime | None:
        return datetime.fromisoformat(self.info.started) if self.info else None

    @property
    def error(self) -> str | None:
        """Why its latest check says nothing of its links."""
        if self.attempt.error and not (self.started and self.started > self.attempt.ended):
            return self.attempt.error
        return self.info.gaps[0] if self.info and self.info.start_failed else None

    @property
    def stale_after(self) -> datetime | None:
        """Half an interval after the next check is due. Without a schedule, the site's own habit says when that is."""
        if not (self.info and self.started and self.is_regular):
            return None
        if self.attempt.schedule:
            from linkdiver.model.schedule import Schedule

            schedule = Schedule.read(self.attempt.schedule)
            due = schedule.after(self.started + timedelta(seconds=self.info.seconds))
            return due + max(schedule.after(due) - due, timedelta(hours=1)) / 2
        starts = [datetime.fromisoformat(night.started) for night in self.info.trend]
        pauses = [later - earlier for earlier, later in pairwise(starts[-LAST_INTERVALS - 1 :])]
        usual = max(median_low(pauses or [DAY]), DAY)
        # Many sites are not checked at weekends, so no check is due sooner than the next one came a week ago.
        a_week_ago = self.started - WEEK + DAY / 2
        followed = next((start for start in starts if starts[0] <= a_week_ago < start < self.started - DAY / 2), None)
        return max(self.started + usual, followed + WEEK if followed else self.started) + usual / 2

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_after and self.stale_after < datetime.now(UTC))

    @property
    def gaps(self) -> list[str]:
        return self.info.gaps if self.info else []

    @property
    def is_sound(self) -> bool:
        return not any(self._troubles)

    @property
    def _troubles(self) -> tuple[int, ...]:
        """The gravest comes first."""
        new, broken = (self.tonight.new, self.tonight.broken) if self.tonight else (0, 0)
        return bool(self.error), new, broken, self.attempt.failed, bool(self.gaps), self.is_stale, not self.info

    @property
    def rank(self) -> tuple[list[int], str]:
        """The worst site sorts first."""
        return [-trouble for trouble in self._troubles], self.title.casefold()


def standings_in(out: OutputDir) -> list[Standing]:
    """The sites in OUT's folders, and the one in OUT itself. A check by hand counts until there is a later one."""
    found = map(Standing.of, [out.path] * bool(out.files()) + out.site_folders())
    checks = [each for each in found if not (each.info and each.info.is_dive)]
    latest = {
        info.site_key: info.id for info in sorted(filter(None, (each.info for each in checks)), key=attrgetter("id"))
    }

    def is_outdated(site: Standing) -> bool:
        return bool(site.info and site.info.id < latest[site.info.site_key] and OutputDir(site.folder).is_by_hand)

    return sorted(filterfalse(is_outdated, checks), key=lambda each: each.rank)
