"""Applies the `[[ignore]]` entries, and names those that no longer do anything."""

import sqlite3
from collections.abc import Sequence
from datetime import date

from linkdiver.judging.memory import problem_url
from linkdiver.options.ignore import Ignore
from linkdiver.store.run import RunInfo


def apply_ignores(db: sqlite3.Connection, info: RunInfo, ignores: Sequence[Ignore], today: date, whole: bool) -> None:
    """A run that is not `whole` cannot tell that one matches nothing."""
    info.ignored, info.stale_ignores = {}, []
    if not ignores:
        return
    sql = "SELECT ref, url, reason FROM findings JOIN refs ON id = ref WHERE reason != 'ok' AND state IS NOT 'fixed'"
    candidates = [(ref, {url, problem_url(url, reason)}) for ref, url, reason in db.execute(sql)]
    for ignore in ignores:
        name = f"The ignore for {ignore.url.pattern} ({ignore.reason})"
        if ignore.expired(today):
            info.stale_ignores.append(f"{name} expired after {ignore.until}.")
        elif refs := [ref for ref, urls in candidates if any(map(ignore.url.search, urls))]:
            db.executemany("UPDATE findings SET state = 'ignored' WHERE ref = ?", zip(refs))
            why = f"{ignore.reason} (until {ignore.until})" if ignore.until else ignore.reason
            info.ignored.setdefault(why, []).extend(refs)
        elif whole:
            info.stale_ignores.append(f"{name} matches nothing.")
