"""Inserts many rows with one statement, which is over twice as fast as `executemany`."""

import sqlite3
from typing import Any

from msgspec import json

ROWS = 50


def as_json(values: object) -> str:
    """Encodes a list, to store it in one column or to bind it for `json_each`."""
    return json.encode(values).decode()


class Batch:
    """Extend `values` with whole rows, flat, and `flush` them."""

    def __init__(self, db: sqlite3.Connection, table: str, columns: str, replaces: bool = False) -> None:
        self._db, self._width = db, columns.count(",") + 1
        row = f"({','.join('?' * self._width)})"
        # FAIL needs no journal for each statement, as the default would.
        self._one = f"INSERT OR {'REPLACE' if replaces else 'FAIL'} INTO {table} ({columns}) VALUES {row}"
        self._many = self._one + f",{row}" * (ROWS - 1)
        self.values: list[Any] = []

    def add(self, *row: Any) -> None:
        """Adds one row, and flushes when the batch is full. Use it where the order of writes does not matter."""
        self.values += row
        if len(self.values) == self._width * ROWS:
            self.flush()

    def flush(self) -> None:
        values, width, step = self.values, self._width, self._width * ROWS
        whole = len(values) - len(values) % step
        for start in range(0, whole, step):
            self._db.execute(self._many, values[start : start + step])
        self._db.executemany(self._one, (values[start : start + width] for start in range(whole, len(values), width)))
        values.clear()
