"""A link as a query gives it."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from linkdiver.model.pdf_places import line_word

CHUNK = 200


def place_of(page: str, file: str | None, line: int | None) -> str:
    """Where to mend a link. A file's line is spelled as editors take it.

    >>> place_of("https://a.test/", "index.html", 4), place_of("https://a.test/", None, 4)
    ('index.html:4', 'https://a.test/ line 4')
    """
    if not line:
        return file or page
    return f"{file}:{line}" if file else f"{page} {line_word(page)} {line}"


class LinkRecord(NamedTuple):
    page: str
    line: int | None
    file: str | None
    href: str
    url: str
    tag: str
    attribute: str
    text: str
    type: str
    host: str | None
    internal: bool
    depth: int | None
    visible: bool
    status_code: int | None
    content_type: str | None
    final_url: str | None
    verdict: str
    reason: str
    suggestion: str | None
    state: str | None
    first_seen: str | None
    owner: str | None
    group: str | None

    @property
    def place(self) -> str:
        return place_of(self.page, self.file, self.line)


COLUMNS = {"page": "targets.url", "href": "hrefs.text", "url": "judged_refs.url", "text": "texts.text"}
INTERNAL, VISIBLE = map(LinkRecord._fields.index, ("internal", "visible"))
SELECT = f"""
    SELECT {", ".join(COLUMNS.get(name, name) for name in LinkRecord._fields if name != "group")}
    FROM (SELECT value FROM json_each(?)) CROSS JOIN links ON links.id = value
    CROSS JOIN documents ON documents.id = links.document CROSS JOIN targets ON targets.id = documents.target
    CROSS JOIN strings AS hrefs ON hrefs.id = links.href CROSS JOIN strings AS texts ON texts.id = links.text
    CROSS JOIN judged_refs ON judged_refs.id = links.ref"""


def records(db: sqlite3.Connection, found: Iterator[tuple[int, str | None]]) -> Iterator[LinkRecord]:
    """The record for each pair of a link's id and its group's key."""
    while chunk := list(islice(found, CHUNK)):
        ids, keys = zip(*chunk, strict=True)
        for row, key in zip(db.execute(SELECT, (json.dumps(ids),)), keys, strict=True):
            values = [*row, key]
            values[INTERNAL], values[VISIBLE] = bool(row[INTERNAL]), bool(row[VISIBLE])
            yield LinkRecord._make(values)
