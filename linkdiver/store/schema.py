"""The stored format's version, and the making of its tables."""

import sqlite3
from importlib.resources import files

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"LkDv")


def create_tables(db: sqlite3.Connection) -> None:
    db.executescript(
        f"PRAGMA page_size = 16384; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}"
    )
    _run_script(db, "schema.sql")


def create_dive_tables(db: sqlite3.Connection) -> None:
    _run_script(db, "dive_schema.sql")


def _run_script(db: sqlite3.Connection, name: str) -> None:
    db.executescript(files(__package__).joinpath(name).read_text("utf-8"))
