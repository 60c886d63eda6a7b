"""Keeps secrets out of a run's file: they are masked on their way in, and restored on their way out to the crawl."""

import sqlite3
from collections.abc import Iterable
from functools import cache
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from linkdiver.model import Links
from linkdiver.model.columns import unpack
from linkdiver.model.secrets import MASK, Secrets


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


def _as_one_text(*columns: bytes) -> str:
    return "\n".join(chain.from_iterable(map(unpack, columns)))


def masked_links(links: Links, secrets: Secrets) -> Links:
    """The connection cannot see into packed columns. If they hold a secret, the refs get whole URLs, which it can."""
    written = _as_one_text(links.columns.texts, links.columns.hrefs)
    if secrets.mask(written) == written:
        return links
    mask = cache(secrets.mask)
    return Links.of((mask(href), url, element, line, mask(text)) for href, url, element, line, text in links.rows())


def is_masked_with(db: sqlite3.Connection, secrets: Secrets) -> bool:
    """Whether a crawl can build on a file: it shows none of these secrets, and each of its masks can be restored."""
    urls = (url.decode() for (url,) in db.execute("SELECT CAST(url AS BLOB) FROM targets"))
    for text in chain(urls, starmap(_as_one_text, db.execute("SELECT texts, hrefs FROM links"))):
        real = secrets.unmask(text)
        if MASK.search(real) or secrets.mask(real) != text:
            return False
    return True
