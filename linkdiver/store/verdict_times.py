"""When each target last got a verdict, so that a host which lets only some be checked is covered in a few runs."""

import sqlite3

from linkdiver.model import Reason, urls
from linkdiver.store.run import Run
from linkdiver.store.writable_run import WritableRun

OUTCOMES = "outcomes JOIN targets ON targets.id = target"
GIVEN_UP = f"reason IN ('{Reason.RATE_LIMITED}', '{Reason.OUTAGE}')"


def _times(db: sqlite3.Connection, origins: set[str]) -> dict[str, float]:
    rows = db.execute(f"SELECT url, fetched FROM {OUTCOMES}") if origins else ()
    return {url: fetched for url, fetched in rows if urls.origin_of(url) in origins}


def _given_up(db: sqlite3.Connection) -> list[tuple[int, str]]:
    return db.execute(f"SELECT target, url FROM {OUTCOMES} WHERE {GIVEN_UP}").fetchall()


def verdict_times(run: Run | None) -> dict[str, float]:
    """For the targets of each origin that this run gave up on. The time is 0 if there has never been a verdict."""
    return _times(run.db, {urls.origin_of(url) for _, url in _given_up(run.db)}) if run else {}


def keep_verdict_times(run: WritableRun) -> None:
    """Gives each target that was given up on the time that it had in the previous run."""
    run.writer.flush()
    given_up = _given_up(run.writer.db)
    times = _times(run.previous.db, {urls.origin_of(url) for _, url in given_up}) if run.previous else {}
    rows = [(times.get(url, 0), target) for target, url in given_up]
    run.writer.db.executemany("UPDATE outcomes SET fetched = ? WHERE target = ?", rows)
