"""Applies the `[[ignore]]` entries, and names those that no longer do anything."""

import sqlite3
from collections.abc import Sequence
from datetime import date

from linkdiver.ignore import Ignore


def apply_ignores(db: sqlite3.Connection, ignores: Sequence[Ignore], today: date, whole: bool) -> list[str]:
    """Returns a sentence for each stale one. A run that is not `whole` cannot tell that one matches nothing."""
    if not ignores:
        return []
    sql = "SELECT ref, url FROM findings JOIN refs ON id = ref WHERE reason != 'ok' AND state IS NOT 'fixed'"
    candidates, stale = db.execute(sql).fetchall(), []
    for ignore in ignores:
        name = f"The ignore for {ignore.url.pattern} ({ignore.reason})"
        if ignore.expired(today):
            stale.append(f"{name} expired after {ignore.until}.")
            continue
        matches = [(ref,) for ref, url in candidates if ignore.url.search(url)]
        db.executemany("UPDATE findings SET state = 'ignored' WHERE ref = ?", matches)
        if whole and not matches:
            stale.append(f"{name} matches nothing.")
    return stale
