"""The pages that a run has crawled and that are still on the site, and what is known of each."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary, finalize

from linkdiver.model import Need, Verdict
from linkdiver.query.orphans import Unlinked, find_unlinked
from linkdiver.query.problems import with_verdict
from linkdiver.store.batch import as_json
from linkdiver.store.links import decode_ids
from linkdiver.store.run import Run

# A subquery for FROM, with the columns of `documents` and each page's `url`.
PAGES = """(SELECT documents.*, url FROM documents CROSS JOIN targets ON targets.id = target
            WHERE kind = 'page' AND NOT gone)"""
WITH_OUTCOMES = f"{PAGES} AS page LEFT JOIN outcomes USING (target)"
OUTLINKS = """SELECT target, targets, needs FROM documents CROSS JOIN leads ON document = id
              WHERE kind = 'page' AND NOT gone"""
BROKEN = f"""SELECT document, count(*) FROM findings CROSS JOIN flagged_links USING (ref)
             WHERE {with_verdict(Verdict.BROKEN)} GROUP BY document"""
SITEMAP_ELEMENTS = "SELECT id FROM elements WHERE tag = 'url' AND attribute = 'loc'"
LISTED = f"""SELECT final FROM refs CROSS JOIN findings ON ref = id CROSS JOIN destinations USING (target)
             WHERE element IN ({SITEMAP_ELEMENTS}) AND NOT gone"""
IDS = f"SELECT id, NULL FROM {PAGES} ORDER BY rank"
RECORDS = f"""SELECT url, file, title, depth, inlinks(target), outlinks(target), broken(page.id), orphan(page.id),
                     noindex, canonical, in_sitemap(target), size, round(seconds, 3), owner
              FROM json_each(?) AS wanted CROSS JOIN {WITH_OUTCOMES} WHERE page.id = wanted.value
              ORDER BY wanted.key"""
COUNTED = re.compile(r"\b(inlinks|outlinks|broken|orphan|in_sitemap)\(")


class PageRecord(NamedTuple):
    url: str
    file: str | None
    title: str | None
    depth: int | None
    inlinks: int  # how many other pages link to it, directly or through redirects
    outlinks: int  # how many other addresses its hyperlinks name
    broken: int  # how many of its links are broken and not ignored
    orphan: bool | None  # None if a link that the run has not seen may lead to it
    noindex: bool
    canonical: str | None
    in_sitemap: bool | None  # None if no sitemap was read
    size: int | None  # in bytes
    time: float | None  # in seconds
    owner: str | None
    group: str | None = None


def _flag(value: int | None) -> bool | None:
    return None if value is None else bool(value)


class PageFacts:
    """What takes a pass over the run to tell. Each fact is counted when it is first needed, and then kept."""

    def __init__(self, run: Run) -> None:
        # It has a connection of its own, since records may be read after the run has been closed.
        self.db = Run(run.path).db
        finalize(self, self.db.close)
        # What other pages say of a page is read from the whole site, even if the run is one owner's part of it.
        self.site_db: sqlite3.Connection = facts_of(run.whole).db if run.whole else self.db
        self._info = run.info
        self._defined: set[str] = set()

    @cached_property
    def inlinks(self) -> Counter[int]:
        """By the id of the page's target."""
        counts: Counter[int] = Counter()
        finals = dict(self.site_db.execute("SELECT target, final FROM destinations WHERE final != target"))
        for page, listed, _ in self.site_db.execute(OUTLINKS):
            targets = set(decode_ids(listed))
            if redirected := finals.keys() & targets:
                targets = targets - redirected | {finals[target] for target in redirected}
            targets.discard(page)
            counts.update(targets)
        return counts

    @cached_property
    def outlinks(self) -> Counter[int]:
        """By the id of the page's target."""
        counts: Counter[int] = Counter()
        for page, listed, wanted in self.db.execute(OUTLINKS):
            targets, needs = decode_ids(listed), decode_ids(wanted)
            if page in targets:
                del needs[targets.index(page)]
            counts[page] = sum(needs.count(need) for need in set(needs) if need & Need.PAGE)
        return counts

    @cached_property
    def broken(self) -> Counter[int]:
        """By the id of the page's document."""
        return Counter(dict(self.db.execute(BROKEN)))

    @cached_property
    def unlinked(self) -> Unlinked:
        return find_unlinked(self.site_db, self._info)

    @cached_property
    def orphan(self) -> dict[int, bool | None]:
        """By the id of the page's document."""
        return defaultdict(bool, dict.fromkeys(self.unlinked.orphans, True) | dict.fromkeys(self.unlinked.doubtful))

    @cached_property
    def in_sitemap(self) -> Counter[int] | None:
        """By the id of the page's target. None if no sitemap was read."""
        return Counter({final for (final,) in self.site_db.execute(LISTED)}) if self._info.sitemap else None

    def define(self, sql: str) -> sqlite3.Connection:
        """A connection on which this SQL can call each fact that it names as a function."""
        for name in set(COUNTED.findall(sql)) - self._defined:
            counts = getattr(self, name)
            self.db.create_function(name, 1, (lambda _: None) if counts is None else counts.__getitem__)
            self._defined.add(name)
        return self.db

    def records(self, keys: Mapping[int, str | None]) -> Iterator[PageRecord]:
        """The record for each `documents.id`, with the key of its group."""
        rows = self.define(RECORDS).execute(RECORDS, (as_json([*keys]),)).fetchall()
        for (*first, orphan, noindex, canonical, listed, size, time, owner), key in zip(
            rows, keys.values(), strict=True
        ):
            flags = _flag(orphan), bool(noindex), canonical, _flag(listed)
            yield PageRecord._make((*first, *flags, size, time, owner, key))


_facts: WeakKeyDictionary[Run, PageFacts] = WeakKeyDictionary()


def facts_of(run: Run) -> PageFacts:
    """All who ask about one open run share what has been counted."""
    if run not in _facts:
        _facts[run] = PageFacts(run)
    return _facts[run]


def page_records(run: Run) -> Iterator[PageRecord]:
    """Every page of a run, by depth and then by URL."""
    facts = facts_of(run)
    yield from facts.records(dict(facts.db.execute(IDS)))
