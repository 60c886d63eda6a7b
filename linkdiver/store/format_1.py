"""Opens a run of format 1, which had a row for each link. It is converted in memory, and its file stays as it is."""

import sqlite3
from functools import lru_cache
from itertools import count

from linkdiver.model.columns import Columns
from linkdiver.store.batch import as_json
from linkdiver.store.links import PLACE_BITS
from linkdiver.store.schema import create_dive_tables, create_tables

SHARED_COLUMNS = """SELECT group_concat(name) FROM pragma_table_info(?1, 'main')
                    WHERE name IN (SELECT name FROM pragma_table_info(?1, 'old'))"""
LINKS = """SELECT ref, line, texts.text, hrefs.text FROM old.links
           CROSS JOIN old.strings AS hrefs ON hrefs.id = href CROSS JOIN old.strings AS texts ON texts.id = links.text
           WHERE links.id BETWEEN ? AND ? ORDER BY links.id"""
NEW_ID = f"(document << {PLACE_BITS}) + links.id - first_link"
ITS_DOCUMENT = "CROSS JOIN old.documents ON documents.id = document"
# These tables name links by their ids, so they are not simply copied.
FLAGGED = f"""INSERT INTO main.flagged_links (ref, link, document)
              SELECT ref, {NEW_ID}, document FROM old.flagged_links AS links {ITS_DOCUMENT}"""
PLACEMENTS = f"""INSERT INTO main.placements SELECT {NEW_ID}, element, source, x, y, width, height, FALSE
                 FROM old.placements CROSS JOIN old.links ON links.id = link {ITS_DOCUMENT}"""

_numbers = count()


def connect(uri: str, version: object) -> sqlite3.Connection:
    """A connection to the converted run. `version` is anything that changes when its file does."""
    return _connect(_converted(uri, version)[0])


def _connect(name: str) -> sqlite3.Connection:
    return sqlite3.connect(f"file:{name}?mode=memory&cache=shared", uri=True, check_same_thread=False)


@lru_cache(2)  # Each query has a connection of its own, and the copy lasts as long as the one that is kept here.
def _converted(uri: str, version: object) -> tuple[str, sqlite3.Connection]:
    db = _connect(name := f"linkdiver-{next(_numbers)}")
    create_tables(db)
    db.execute("ATTACH ? AS old", (uri,))
    tables = {table for (table,) in db.execute("SELECT name FROM old.sqlite_master WHERE type = 'table'")}
    if "placements" in tables:
        create_dive_tables(db)
        db.execute(PLACEMENTS)
    db.execute(FLAGGED)
    for table in tables - {"links", "flagged_links", "placements"}:
        if columns := db.execute(SHARED_COLUMNS, (table,)).fetchone()[0]:
            db.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM old.{table}")
    for document, *span in db.execute("SELECT id, first_link, first_link + link_count - 1 FROM old.documents"):
        refs, lines, texts, hrefs = list(zip(*db.execute(LINKS, span), strict=True)) or [()] * 4
        row = document, as_json(refs), *Columns.of((), lines, texts, hrefs)
        db.execute("INSERT INTO main.links VALUES (?, ?, ?, ?, ?, ?)", row)
    db.commit()
    db.execute("DETACH old")
    return name, db
