"""Notices that a site was written for another address than the one at which it is being checked."""

import shlex
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from linkdiver.crawl.folder import Folder, checked_folder
from linkdiver.detect.traps.trap import literal
from linkdiver.model import Cause, Coverage, counted, urls
from linkdiver.model.page_names import PAGE_ENDING
from linkdiver.options.check import Options
from linkdiver.store.batch import as_json

FEWEST_FILES = 3  # A prefix must explain this many, since any site that we link to may have an /about/ too.
MOST_TARGETS, MOST_FOLDERS = 2000, 3  # We look at this many URLs, and at prefixes this deep.
LARGE_SHARE = 1 / 3  # With this share of the links unchecked, the run is partial.
MISSING_THE_FOLDER = """
    SELECT url FROM destinations JOIN targets ON id = target
    WHERE host IS NOT NULL AND (NOT internal OR status_code = 404)"""
# A copy of a site names its original on every page, without being written for that address.
LINKS = "SELECT total(uses) FROM judged_refs WHERE tag NOT IN ('link/canonical', 'link/alternate', 'meta') AND "
LINKS += "tag NOT IN ('json-ld', 'pdf') AND tag NOT LIKE 'feed/%' AND tag NOT LIKE 'header/%' AND "
# Hyperlinks alone prove little: a page about a project links to its source, where files have the same names.
IS_WRITTEN_FOR_IT = f"""
    SELECT EXISTS (SELECT 1 FROM judged_refs WHERE tag NOT IN ('a', 'area') AND url IN (SELECT value FROM json_each(?)))
        OR (SELECT count(*) >= {FEWEST_FILES} FROM documents WHERE kind = 'page' AND depth IS NULL)"""
CANONICAL = "SELECT url, canonical FROM documents JOIN targets ON targets.id = target WHERE depth = 0"
CANONICALS = """
    SELECT url, canonical FROM documents JOIN targets ON targets.id = target WHERE canonical IS NOT NULL AND NOT gone"""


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


def _implied_base(page: str, canonical: str, base: str) -> str | None:
    """Where the folder lies if a page's canonical link names that same page.

    >>> [_implied_base("http://x/d/p.html", f"https://a.test/{path}", "http://x/") for path in ("v2/d/p/", "d/q.html")]
    ['https://a.test/v2/', None]
    """
    if canonical == page:
        return base
    if not (urls.is_web(canonical) and page.startswith(base)):
        return None
    path, named = (PAGE_ENDING.sub("", each) for each in (page[len(base) - 1 :], urls.up_to_path(canonical)))
    is_file = not path and canonical.endswith((".html", ".htm")) and "/index." not in canonical
    implied = named.removesuffix(path) + "/"
    return implied if named.endswith(path) and implied.count("/") >= 3 and not is_file else None


def _canonical_base(db: sqlite3.Connection, base: str) -> tuple[str, int]:
    """The base that most pages with a canonical link imply, and how many do. It is `base` if they do not agree."""
    votes = Counter(_implied_base(page, canonical, base) for page, canonical in db.execute(CANONICALS))
    implied, count = max(votes.items(), key=lambda vote: vote[1], default=(None, 0))
    return (implied, count) if implied and count > votes.total() / 2 else (base, 0)


def note_folder(db: sqlite3.Connection, coverage: Coverage, root: Path, options: Options) -> None:
    """Notes the faults of the host's rules, and the one --base-url that the links or the canonicals call for."""
    folder = checked_folder(root, base := options.start_urls[0])
    folder.note_rules(coverage)
    implied, count = _canonical_base(db, base)
    if _note_other_base(db, coverage, folder, base, implied, not options.no_external) != implied != base:
        coverage.add(Cause.CANONICAL_BASE, count=counted(count, "page"), base=implied, quoted=shlex.quote(implied))


def _note_other_base(
    db: sqlite3.Connection, coverage: Coverage, folder: Folder, base: str, implied: str, checks_external: bool
) -> str | None:
    """Looks for a prefix after which links that miss the folder have the paths of its files. Returns what it names."""
    explained: dict[str, list[str]] = defaultdict(list)
    for (url,) in db.execute(f"{MISSING_THE_FOLDER} LIMIT {MOST_TARGETS}").fetchall():
        for prefix in _prefixes(url) if urls.is_web(url) else ():
            if folder.has_file(base + url[len(prefix) :]):
                explained[prefix].append(url)
    prefix = max(explained, key=lambda each: len(explained[each]), default="")
    if len(explained[prefix]) < FEWEST_FILES:
        return None
    is_elsewhere = urls.origin_of(prefix) != urls.origin_of(base)
    if is_elsewhere and not db.execute(IS_WRITTEN_FOR_IT, (as_json(explained[prefix]),)).fetchone()[0]:
        return None
    unchecked = 0 if checks_external else _share(db, prefix)
    if is_elsewhere and not unchecked:
        return None
    cause, found = Cause.OTHER_BASE if unchecked >= LARGE_SHARE else Cause.PERHAPS_OTHER_BASE, explained[prefix]
    # Links from the root show only the path, and the canonicals know the host as well.
    if not is_elsewhere and urls.join(prefix, implied[len(urls.origin_of(implied)) :]) == prefix:
        prefix = implied
    coverage.add(cause, urls=counted(len(found), "URL"), url=min(found), base=prefix, quoted=shlex.quote(prefix))
    return prefix


def note_other_origin(db: sqlite3.Connection, coverage: Coverage) -> None:
    """For a live site: a preview whose links all lead to the published one cannot be crawled."""
    named = (pair for pair in db.execute(CANONICAL).fetchall() if urls.is_web(pair[1] or ""))
    for here, there in dict.fromkeys((urls.folder_of(page), urls.folder_of(canonical)) for page, canonical in named):
        if urls.origin_of(here) != urls.origin_of(there) and _share(db, there) >= LARGE_SHARE:
            coverage.add(Cause.OTHER_ORIGIN, there=there, remap=shlex.quote(f"^{literal(there)} {here}"))
