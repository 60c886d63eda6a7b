"""The site map as JSON: each page of the site with its links and assets."""

import json
from collections import deque
from collections.abc import Iterator
from typing import BinaryIO, TypedDict

from linkdiver.store.run import Run
from linkdiver.urls import is_web

# The attribute through which each element loads an asset.
ASSET_ATTRIBUTES = {
    **dict.fromkeys(("img", "script", "iframe", "source", "embed", "video", "audio"), "src"),
    "object": "data",
}
ASSET_RELS = {"stylesheet", "icon"}


class Entry(TypedDict):
    url: str
    links: list[str]
    assets: list[str]


def write(run: Run, file: BinaryIO) -> None:
    file.write(b'{"pages": [')
    for index, entry in enumerate(entries(run)):
        file.write(f"{',' if index else ''}\n{json.dumps(entry)}".encode())
    file.write(b"\n]}\n")


def entries(run: Run) -> Iterator[Entry]:
    """Breadth-first. Each URL of the site that a listed page links to has an entry, whatever its fate."""
    _prepare(run)
    seen: set[int] = set()
    for root, root_url in _roots(run):
        queue = deque([] if root in seen else [(root, root_url)])
        seen.add(root)
        while queue:
            page, url = queue.popleft()
            entry = Entry(url=url, links=[], assets=[])
            for target, target_url, is_link, internal in _listed_on(run, page):
                (entry["links"] if is_link else entry["assets"]).append(target_url)
                if is_link and internal and target not in seen:
                    seen.add(target)
                    queue.append((target, target_url))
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


def _prepare(run: Run) -> None:
    run.db.create_function("is_link", 2, _is_link)
    run.db.executescript(
        """CREATE TEMP TABLE IF NOT EXISTS mapped_elements (id INTEGER PRIMARY KEY, is_link INTEGER NOT NULL);
           INSERT OR IGNORE INTO mapped_elements SELECT id, is_link(tag, attribute) FROM elements;
           CREATE TEMP TABLE IF NOT EXISTS mapped_pages (target INTEGER PRIMARY KEY, first INTEGER, last INTEGER);
           INSERT OR IGNORE INTO mapped_pages
           SELECT target, first_link, first_link + link_count - 1 FROM documents WHERE kind = 'page' AND NOT gone"""
    )


def _roots(run: Run) -> Iterator[tuple[int, str]]:
    """The start URLs, and then the pages that only a folder's listing or a sitemap tells of."""
    yield from run.db.execute(
        """SELECT targets.id, url FROM targets CROSS JOIN json_each(:start) AS start ON start.value = url
           WHERE url IN (SELECT value FROM json_each(:start)) ORDER BY start.key""",
        {"start": json.dumps([url.partition("#")[0] for url in run.info.start])},
    )
    yield from run.db.execute(
        """SELECT target, url FROM documents JOIN targets ON targets.id = target
           WHERE kind = 'page' AND depth IS NULL AND NOT gone ORDER BY rank"""
    )


def _listed_on(run: Run, page: int) -> list[tuple[int, str, bool, bool]]:
    """What the page that this target leads to refers to, each once and in document order."""
    rows = run.db.execute(
        """SELECT id, url, is_link, internal FROM (
               SELECT refs.target, is_link, min(links.id) AS place FROM destinations
               CROSS JOIN mapped_pages ON mapped_pages.target = final
               CROSS JOIN links ON links.id BETWEEN first AND last
               CROSS JOIN refs ON refs.id = ref CROSS JOIN mapped_elements ON mapped_elements.id = element
               WHERE destinations.target = ? GROUP BY refs.target, is_link
           ) AS listed CROSS JOIN targets ON id = listed.target LEFT JOIN destinations ON destinations.target = id
           ORDER BY place""",
        (page,),
    )
    return [row for row in rows if is_web(row[1])]
