"""Fills the table `flagged_links`."""

import sqlite3

from linkdiver.store.links import links_with


def flag_links(db: sqlite3.Connection, refs: str, *values: str, table: str = "flagged_links") -> None:
    """Adds the links of the refs that an SQL query selects. If any is new, that takes a pass over all documents."""
    sql = f"WITH wanted (id) AS ({refs}) SELECT id FROM wanted WHERE NOT EXISTS (SELECT 1 FROM {table} WHERE ref = id)"
    missing = {ref for (ref,) in db.execute(sql, values)}
    db.executemany(f"INSERT INTO {table} (ref, link, document) VALUES (?, ?, ?)", links_with(db, missing))
