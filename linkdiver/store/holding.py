"""Finds the pages that hold a ref."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection

from linkdiver.store.batch import as_json

PAGES = """SELECT ref, url FROM (SELECT DISTINCT ref, document FROM links WHERE ref IN (SELECT value FROM json_each(?)))
           JOIN documents ON documents.id = document JOIN targets ON targets.id = documents.target"""


def pages_holding(db: sqlite3.Connection, refs: Collection[int]) -> dict[int, list[str]]:
    """The URLs of the documents that have a link with each of these refs."""
    pages = defaultdict(list)
    for ref, page in db.execute(PAGES, (as_json(list(refs)),)) if refs else ():
        pages[ref].append(page)
    return pages
