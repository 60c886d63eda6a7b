"""Fills the table `flagged_links`."""

import sqlite3


def flag_links(db: sqlite3.Connection, refs: str, *values: str) -> None:
    """Adds the links of the refs that an SQL query selects. If any is new, that takes a pass over all links."""
    missing = f"WITH wanted (id) AS ({refs}) SELECT id FROM wanted WHERE id NOT IN (SELECT ref FROM flagged_links)"
    if db.execute(missing, values).fetchone():
        db.execute(f"INSERT INTO flagged_links SELECT * FROM links WHERE ref IN ({missing})", values)
