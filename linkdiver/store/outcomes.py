"""Outcomes to and from their table."""

import sqlite3
from operator import attrgetter
from sys import intern

from linkdiver.model import Outcome, Reason, Rewrites, Verdict
from linkdiver.model.redirects import hops

COLUMNS = """status, content_type, location, verdict, reason, detail, need, etag, last_modified, fetched,
             size, seconds, content"""
row_of = attrgetter(*Outcome.__struct_fields__[1:])  # These are the fields after the URL, in the order of COLUMNS.


def load_outcomes(db: sqlite3.Connection, only: str | None = None) -> dict[str, Outcome]:
    """Returns every outcome by its URL, or only that of the target `only`."""
    verdicts, reasons = {each.value: each for each in Verdict}, {each.value: each for each in Reason}
    sql = f"SELECT url, {COLUMNS} FROM outcomes JOIN targets ON targets.id = target"
    rows = db.execute(f"{sql} WHERE url = ?", (only,)) if only else db.execute(sql)
    return {
        url: Outcome(
            url, status, content_type and intern(content_type), location, verdicts[verdict], reasons[reason], *rest
        )
        for url, status, content_type, location, verdict, reason, *rest in rows
    }


def stored_hops(db: sqlite3.Connection, url: str) -> list[tuple[str, Outcome | None]]:
    """The way from a start URL to its page. `destinations` has it only if some link leads there too."""
    return list(hops(url, lambda target: load_outcomes(db, target).get(target), Rewrites()))
