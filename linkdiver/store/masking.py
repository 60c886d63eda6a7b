"""Keeps secrets out of a run's file: they are masked on their way in, and restored on their way out to the crawl."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from linkdiver.model.secrets import MASK, Secrets

TEXTS = "SELECT CAST(url AS BLOB) FROM targets UNION ALL SELECT CAST(text AS BLOB) FROM strings"


class MaskingConnection(sqlite3.Connection):
    secrets: Secrets

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        return super().execute(sql, self.secrets.mask_within(parameters))

    def executemany(self, sql: str, rows: Iterable[Any], /) -> sqlite3.Cursor:
        return super().executemany(sql, map(self.secrets.mask_within, rows))


def connect(path: Path, secrets: Secrets) -> sqlite3.Connection:
    if not secrets:
        return sqlite3.connect(path)
    db = sqlite3.connect(path, factory=MaskingConnection)
    db.secrets = secrets
    unmask_reads(db, secrets)
    return db


def unmask_reads(db: sqlite3.Connection, secrets: Secrets) -> None:
    if secrets:
        db.text_factory = lambda stored: secrets.unmask(stored.decode())


def is_masked_with(db: sqlite3.Connection, secrets: Secrets) -> bool:
    """Whether a crawl can build on a file: it shows none of these secrets, and each of its masks can be restored."""
    for (stored,) in db.execute(TEXTS):
        real = secrets.unmask(text := stored.decode())
        if MASK.search(real) or secrets.mask(real) != text:
            return False
    return True
