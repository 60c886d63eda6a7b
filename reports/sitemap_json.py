"""The site map as JSON: each page of the site with its links and assets."""

import json
from collections import deque
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import BinaryIO, TypedDict

from linkdiver.model.urls import is_web, origin_of
from linkdiver.store.outcomes import stored_hops
from linkdiver.store.run import Run

# The attribute through which each element loads an asset.
ASSET_ATTRIBUTES = dict.fromkeys(("img", "script", "iframe", "source", "embed", "video", "audio"), "src")
ASSET_ATTRIBUTES["object"] = "data"
ASSET_RELS = {"stylesheet", "icon"}
CACHED_TARGETS = 50_000

MAPPED_TABLES = """
    CREATE TEMP TABLE IF NOT EXISTS mapped_elements (id INTEGER PRIMARY KEY, is_link INTEGER NOT NULL);
    INSERT OR IGNORE INTO mapped_elements SELECT id, is_link(tag, attribute) FROM elements;
    CREATE TEMP TABLE IF NOT EXISTS mapped_pages (target INTEGER PRIMARY KEY, document INTEGER);
    INSERT OR IGNORE INTO mapped_pages
    SELECT target, id FROM documents WHERE kind = 'page' AND NOT gone"""
# What a page refers to, each once and in document order.
LISTED_ON_PAGE = """
    SELECT DISTINCT refs.target, is_link FROM mapped_pages CROSS JOIN links USING (document), json_each(links.refs)
    CROSS JOIN refs ON refs.id = value CROSS JOIN mapped_elements ON mapped_elements.id = element
    WHERE mapped_pages.target = ?"""
TARGET_ID = "SELECT id FROM targets WHERE url = ?"


class Entry(TypedDict):
    url: str
    links: list[str]
    assets: list[str]


def write(run: Run, file: BinaryIO, only: str | None = None) -> None:
    """With `only`, just the pages of that origin get an entry."""
    pages = (entry for entry in entries(run) if only is None or origin_of(entry["url"]) == only)
    file.write(b'{"pages": [')
    for index, entry in enumerate(pages):
        file.write(f"{',' if index else ''}\n{json.dumps(entry)}".encode())
    file.write(b"\n]}\n")


def entries(run: Run) -> Iterator[Entry]:
    """Breadth-first. Each URL of the site that a listed page links to has an entry, whatever its fate."""
    run.db.create_function("is_link", 2, _is_link)
    run.db.executescript(MAPPED_TABLES)
    look_up = lru_cache(CACHED_TARGETS)(partial(_target, run))
    seen: set[int] = set()
    for root, root_page, root_url in _roots(run):
        queue: deque[tuple[int | None, str]] = deque([] if root in seen else [(root_page, root_url)])
        seen.add(root)
        while queue:
            page, url = queue.popleft()
            entry = Entry(url=url, links=[], assets=[])
            for target, is_link in run.db.execute(LISTED_ON_PAGE, (page,)).fetchall():
                target_url, internal, final = look_up(target)
                if not target_url:
                    continue
                (entry["links"] if is_link else entry["assets"]).append(target_url)
                if is_link and internal and target not in seen:
                    seen.add(target)
                    queue.append((final, target_url))
            yield entry


def _is_link(tag: str, attribute: str) -> bool | None:
    """True for a link, False for an asset, None for what the map leaves out.

    >>> _is_link("a/nofollow", "href"), _is_link("link/shortcut icon", "href"), _is_link("img", "srcset")
    (True, False, None)
    """
    name, _, rel = tag.partition("/")
    if (name, attribute) == ("a", "href"):
        return True
    is_asset_link = (name, attribute) == ("link", "href") and not ASSET_RELS.isdisjoint(rel.split())
    return False if is_asset_link or ASSET_ATTRIBUTES.get(name) == attribute else None


def _roots(run: Run) -> Iterator[tuple[int, int, str]]:
    """The start URLs or sources, then the orphan pages: each one's target, the target where it ends, and its URL."""
    for url in run.info.start:
        ids = [row[0] for hop, _ in stored_hops(run.db, url) for row in run.db.execute(TARGET_ID, (hop,))]
        if ids:
            yield ids[0], ids[-1], url
    yield from run.db.execute(
        """SELECT target, target, url FROM documents JOIN targets ON targets.id = target
           WHERE kind = 'page' AND (depth IS NULL OR ?) AND NOT gone ORDER BY rank""",
        (run.info.is_of_sources,),
    )


def _target(run: Run, target: int) -> tuple[str | None, bool, int | None]:
    """Its URL, if that is one of the web; whether it belongs to the site; and the target where it ends."""
    sql = "SELECT url, internal, final FROM targets LEFT JOIN destinations ON target = id WHERE id = ?"
    url, internal, final = run.db.execute(sql, (target,)).fetchone()
    return url if is_web(url) else None, bool(internal), final
