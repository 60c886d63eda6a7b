"""Checks each configured site when its schedule says so."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from starlette.exceptions import HTTPException

from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.project.site_failure import note_failure
from linkdiver.scratch import Scratch
from linkdiver.store.output_dir import InUse, OutputDir
from linkdiver.store.timetable import Timetable
from linkdiver.web.runs.configured_sites import ConfiguredSites
from linkdiver.web.runs.crawls import Crawls, Kind

logger = logging.getLogger(__name__)

# A long sleep would not notice that the clock has been set, or that the machine was suspended.
TICK_SECONDS = 1.0


@dataclass
class Batch:
    """The sites that are due together share replies and limits, until all are done or one comes round again."""

    scratch: Scratch = field(default_factory=Scratch)
    names: set[str] = field(default_factory=set)
    under_way: int = 0


def _is_locked(folder: Path) -> bool:
    """Whether another process is checking the site. The check itself reports a folder that cannot be written."""
    try:
        OutputDir(folder).lock().close()
    except InputError as error:
        return isinstance(error, InUse)
    return False


class Scheduler:
    def __init__(self, sites: ConfiguredSites, crawls: Crawls, out: Path, at_a_time: int) -> None:
        self.sites, self._crawls, self._timetable = sites, crawls, Timetable(OutputDir(out))
        self._turns = asyncio.Semaphore(at_a_time)  # The sites that wait for it leave the server's queue to its users.
        self._checks: dict[str, asyncio.Task[None]] = {}
        self._batch: Batch | None = None

    def next_time(self, name: str) -> datetime | None:
        schedule = self.sites.schedules.get(name)
        return self._timetable.next_time(name, schedule, datetime.now(UTC)) if schedule else None

    async def run(self) -> None:
        """Until it is cancelled. A check that this cuts short is due again when the next server starts."""
        try:
            while True:
                await asyncio.to_thread(self.sites.reload)
                self._checks = {name: task for name, task in self._checks.items() if not task.done()}
                if not self._checks:  # By the time that another site is due, a link may have died or been mended.
                    self._replace_batch(None)
                now = datetime.now(UTC)  # Sites that have the same time must all be due, or none.
                for name in self.sites.schedules:
                    if name not in self._checks and self._is_due(name, now):
                        self._checks[name] = asyncio.create_task(self._check_in_turn(name))
                await asyncio.sleep(TICK_SECONDS)
        finally:
            for task in self._checks.values():
                task.cancel()

    def _is_due(self, name: str, now: datetime) -> bool:
        return bool(not self.sites.fault and (due := self.next_time(name)) and due <= now)

    async def _check_in_turn(self, name: str) -> None:
        async with self._turns:
            folder = self.sites.folder(name)
            if not self._is_due(name, datetime.now(UTC)) or self._crawls.is_busy(folder) or _is_locked(folder):
                return
            with suppress(HTTPException):  # The queue is full, so the site stays due.
                if why := await self._check(name):
                    logger.error("%s", printable(f"{name}: {why}"))
                    await asyncio.to_thread(note_failure, self.sites.given(name), why)
                self._timetable.kept(name, datetime.now(UTC))

    async def _check(self, name: str) -> str | None:
        """Returns why, if it stored no run."""
        try:
            options = await asyncio.to_thread(self.sites.options, name)
            batch = self._join_batch(name)
        except (InputError, OSError) as error:
            return str(error)
        try:
            crawl = self._crawls.start(Kind.CHECK, replace(options, batch=batch.scratch.path))
            await asyncio.wait([crawl.task])
            return crawl.error
        finally:
            batch.under_way -= 1
            self._drop_if_over(batch)

    def _join_batch(self, name: str) -> Batch:
        if not (batch := self._batch) or name in batch.names:
            self._replace_batch(batch := Batch())
        batch.names.add(name)
        batch.under_way += 1
        return batch

    def _replace_batch(self, batch: Batch | None) -> None:
        ended, self._batch = self._batch, batch
        self._drop_if_over(ended)

    def _drop_if_over(self, batch: Batch | None) -> None:
        if batch and batch is not self._batch and not batch.under_way:
            batch.scratch.close()
