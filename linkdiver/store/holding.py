"""Finds the pages that hold a ref."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from linkdiver.store.links import documents_with

PAGE = "SELECT url FROM documents JOIN targets ON targets.id = target WHERE documents.id = ?"


def pages_holding(db: sqlite3.Connection, refs: Iterable[int]) -> dict[int, list[str]]:
    """The URLs of the documents that have a link with each of these refs."""
    pages = defaultdict(list)
    for document, held in documents_with(db, wanted := set(refs)):
        (page,) = db.execute(PAGE, (document,)).fetchone()
        for ref in wanted.intersection(held):
            pages[ref].append(page)
    return pages
