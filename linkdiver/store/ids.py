"""Numbers the rows of a table whose values are stored once."""

import sqlite3
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from linkdiver.store.batch import Batch

Key = TypeVar("Key", bound=Hashable)


class Ids(dict[Key, int]):
    """Gives each new key the next id of a table. A known key costs one look-up and no Python call."""

    def __init__(
        self, db: sqlite3.Connection, table: str, columns: str, row: Callable[[Key], tuple[Any, ...]] | None = None
    ):
        self.batch, self._row = Batch(db, table, f"id, {columns}"), row
        self._last: int = db.execute(f"SELECT coalesce(max(id), 0) FROM {table}").fetchone()[0]

    def __missing__(self, key: Key) -> int:
        self[key] = self._last = new = self._last + 1
        self.batch.values += (new, *self._row(key)) if self._row else (new, key)
        return new
