"""Tells which of the pages that no links lead to are orphans, and when a run cannot know."""

import re
import sqlite3
from typing import NamedTuple

from linkdiver.model import Cause, Reason
from linkdiver.model.page_names import PAGE_ENDING
from linkdiver.store.batch import as_json
from linkdiver.store.links import documents_with
from linkdiver.store.run import RunInfo

# Hosts show these for an error or in place of any page, and search engines ask for them as proof of ownership.
FOR_MACHINES = re.compile(r"200|40[0134]|410|50[0234x]|_?not[-_]found|(google|yandex_)[0-9a-f]{16}")
FAILED = {
    *(Reason.SERVER_ERROR, Reason.TIMEOUT, Reason.CONNECTION_FAILED, Reason.REDIRECT_LOOP),
    *(Reason.RATE_LIMITED, Reason.BOT_WALL, Reason.TRUNCATED, Reason.TOO_LARGE, Reason.UNREADABLE),
}
CLOSED = {Reason.FORBIDDEN, Reason.NEEDS_LOGIN, Reason.ROBOTS, Reason.EXCLUDED, Reason.SET_ASIDE}

ALL_PAGES = """SELECT documents.id, url, depth, refresh FROM documents CROSS JOIN targets ON targets.id = target
               LEFT JOIN anchors USING (target) WHERE kind = 'page' AND NOT gone"""
UNREAD = """SELECT id, coalesce(final_url, url), reason FROM judged_refs
            WHERE internal AND type = 'page' AND NOT gone AND reason IN (SELECT value FROM json_each(?))"""


class Unlinked(NamedTuple):
    """Pages are given by the ids of their documents."""

    orphans: set[int]
    doubtful: set[int]  # A link that the run has not seen may lead to these.
    unread: list[str]  # These pages may hold such a link. It is empty if the run as a whole is in doubt.


def find_unlinked(db: sqlite3.Connection, info: RunInfo) -> Unlinked:
    if not db.execute("SELECT 1 FROM documents WHERE kind = 'page' AND depth IS NULL AND NOT gone").fetchone():
        return Unlinked(set(), set(), [])
    pages = db.execute(ALL_PAGES).fetchall()
    reached = {id for id, _, depth, _ in pages if depth is not None}
    for_machines = _for_machines([url for _, url, _, _ in pages])
    # A page that at once sends its visitor on is kept for links from elsewhere.
    unlinked = {id: url for id, url, _, refresh in pages if not (id in reached or refresh or url in for_machines)}
    if info.gaps or not reached or {Cause.OWN_LIMIT.name, Cause.SHELL.name}.intersection(info.causes):
        return Unlinked(set(), set(unlinked), [])
    unread = _unread(db, reached) if unlinked else {}
    if failed := sorted(url for url, reason in unread.items() if reason in FAILED):
        return Unlinked(set(), set(unlinked), failed)
    # Most sites close a corner on purpose, and that puts in doubt only what lies below it.
    closed = {PAGE_ENDING.sub("", url): url for url in unread}
    behind = {id: closed[above] for id, url in unlinked.items() for above in _folders_of(url) if above in closed}
    return Unlinked(unlinked.keys() - behind.keys(), set(behind), sorted(set(behind.values())))


def _for_machines(urls: list[str]) -> set[str]:
    """Among pages that are numbered, 404 is a number like any other.

    >>> _for_machines(["https://a.test/404.html", "https://a.test/bugs/404/", "https://a.test/bugs/7/"])
    {'https://a.test/404.html'}
    """
    parts = {url: PAGE_ENDING.sub("", url).rpartition("/") for url in urls}
    numbered = {folder for folder, _, name in parts.values() if name.isdigit() and not _is_year_or_status(name)}
    return {
        url
        for url, (folder, _, name) in parts.items()
        if FOR_MACHINES.fullmatch(name) and not (name.isdigit() and folder in numbered)
    }


def _is_year_or_status(number: str) -> bool:
    """A blog has /2024/ beside its /404.html."""
    return bool(FOR_MACHINES.fullmatch(number) or re.fullmatch("(19|20)[0-9]{2}", number))


def _unread(db: sqlite3.Connection, reached: set[int]) -> dict[str, str]:
    """The own pages that a visitor can come to, but whose links were not read, each with the reason."""
    refs = {ref: (url, reason) for ref, url, reason in db.execute(UNREAD, (as_json([*FAILED, *CLOSED]),))}
    linked: set[int] = set()
    for document, its_refs in documents_with(db, set(refs)):
        linked.update(refs.keys() & its_refs if document in reached else ())
    return {refs[ref][0].partition("#")[0]: refs[ref][1] for ref in sorted(linked)}


def _folders_of(url: str) -> list[str]:
    """
    >>> _folders_of("https://a.test/shop/rye?from=/")[2:]
    ['https://a.test', 'https://a.test/shop']
    """
    return [url[: slash.start()] for slash in re.finditer("/", url.partition("?")[0])]
