"""Outcomes to and from their table."""

import sqlite3
from dataclasses import fields
from operator import attrgetter
from sys import intern

from linkdiver.model.outcome import Outcome
from linkdiver.model.verdict import Reason, Verdict

COLUMNS = "status, content_type, location, verdict, reason, detail, need, etag, last_modified, fetched"
FIELDS = [each.name for each in fields(Outcome)[1:]]  # all but the URL, in the order of COLUMNS
row_of = attrgetter(*FIELDS)


def load_outcomes(db: sqlite3.Connection) -> dict[str, Outcome]:
    verdicts, reasons = {each.value: each for each in Verdict}, {each.value: each for each in Reason}
    rows = db.execute(f"SELECT url, {COLUMNS} FROM outcomes JOIN targets ON targets.id = target")
    return {
        url: Outcome(
            url, status, content_type and intern(content_type), location, verdicts[verdict], reasons[reason], *rest
        )
        for url, status, content_type, location, verdict, reason, *rest in rows
    }
