"""Notices that a site was written for another address than the one at which it is being checked."""

import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from linkdiver.crawl.folder import Folder
from linkdiver.detect.traps.trap import literal
from linkdiver.model import urls
from linkdiver.model.plural import counted
from linkdiver.store.batch import as_json
from linkdiver.store.run import RunInfo

FEWEST_FILES = 3  # that a prefix must explain; a site that is only linked to may well have an /about/ too
MOST_TARGETS, MOST_FOLDERS = 2000, 3  # to look at, and in a prefix
LARGE_SHARE = 1 / 3
STRAYS = """
    SELECT url FROM destinations JOIN targets ON id = target
    WHERE host IS NOT NULL AND (NOT internal OR status_code = 404)"""
# A copy of a site names its original on every page, without being written for that address.
LINKS = "SELECT total(uses) FROM judged_refs WHERE tag NOT IN ('link/canonical', 'link/alternate', 'meta') AND "
# Hyperlinks alone may well lead to namesakes, as from a page about a project to its source.
SIGNS_OF_HOME = f"""
    SELECT EXISTS (SELECT 1 FROM judged_refs WHERE tag NOT IN ('a', 'area') AND url IN (SELECT value FROM json_each(?)))
        OR (SELECT count(*) >= {FEWEST_FILES} FROM documents WHERE kind = 'page' AND depth IS NULL)"""
CANONICAL = "SELECT url, canonical FROM documents JOIN targets ON targets.id = target WHERE depth = 0"


def _prefixes(url: str) -> Iterator[str]:
    """
    >>> list(_prefixes("https://a.test/b/c/")), list(_prefixes("https://a.test/?from=/b/"))
    (['https://a.test/', 'https://a.test/b/'], [])
    """
    origin = urls.origin_of(url)
    *folders, _ = url.partition("?")[0][len(origin) :].rstrip("/").split("/")
    return (origin + path for path in accumulate(f"{folder}/" for folder in folders[: MOST_FOLDERS + 1]))


def _share(db: sqlite3.Connection, prefix: str) -> float:
    """Of the links that lead there or to something that works on the site as we see it, how many lead there."""
    sql = LINKS + "NOT internal AND reason != 'excluded' AND substr(url, 1, length(?1)) = ?1"
    (there,) = db.execute(sql, (prefix,)).fetchone()
    return float(there and there / (there + db.execute(LINKS + "internal AND verdict = 'ok'").fetchone()[0]))


def doubt_base(db: sqlite3.Connection, info: RunInfo, folder: Folder, base: str, checks_external: bool) -> None:
    """Looks for a prefix after which links that miss the folder have the paths of its files."""
    explained: dict[str, list[str]] = defaultdict(list)
    for (url,) in db.execute(f"{STRAYS} LIMIT {MOST_TARGETS}").fetchall():
        for prefix in _prefixes(url) if urls.is_web(url) else ():
            if folder.reply_for(base + url[len(prefix) :]).status != 404:
                explained[prefix].append(url)
    prefix = max(explained, key=lambda each: len(explained[each]), default="")
    if len(explained[prefix]) < FEWEST_FILES:
        return
    is_elsewhere = urls.origin_of(prefix) != urls.origin_of(base)
    if is_elsewhere and not db.execute(SIGNS_OF_HOME, (as_json(explained[prefix]),)).fetchone()[0]:
        return
    unchecked = 0 if checks_external else _share(db, prefix)
    if unchecked or not is_elsewhere:
        (info.gaps if unchecked >= LARGE_SHARE else info.notes).append(
            f"{counted(len(explained[prefix]), 'URL')}, such as {min(explained[prefix])}, would name files of this "
            f"folder if it lay at {prefix}. If it will, pass --base-url {shlex.quote(prefix)}"
        )


def doubt_origin(db: sqlite3.Connection, info: RunInfo) -> None:
    """For a live site: a preview whose links all lead to the published one cannot be crawled."""
    named = (pair for pair in db.execute(CANONICAL).fetchall() if urls.is_web(pair[1] or ""))
    for here, there in dict.fromkeys((urls.folder_of(page), urls.folder_of(canonical)) for page, canonical in named):
        if urls.origin_of(here) != urls.origin_of(there) and _share(db, there) >= LARGE_SHARE:
            info.gaps.append(
                f"The site says that it lives at {there}, and many of its links lead there. "
                f"To check them here, pass --remap {shlex.quote(f'^{literal(there)} {here}')}"
            )
