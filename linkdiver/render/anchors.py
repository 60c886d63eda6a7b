"""Finds the own pages whose scripts may make an anchor that is missing from their HTML."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from linkdiver import limits
from linkdiver.crawl.job import Job
from linkdiver.document import Need
from linkdiver.judging.fragment import is_found
from linkdiver.render.browsing import Browsing
from linkdiver.render.doubts import Doubt, Doubts
from linkdiver.verdict import Verdict

RENDERED_IN_VAIN = 50  # pages whose scripts made none of their missing anchors, before the rest are taken to be alike
# URLs hold no line break, and sets of strings are compared far faster than a site's refs are visited one by one.
FRAGMENTS = """
    SELECT target, group_concat(substr(url, instr(url, '#') + 1), char(10)) FROM refs
    WHERE instr(url, '#') AND target IN (SELECT value FROM json_each(?)) GROUP BY target"""
REFS = "SELECT id, url, element, target FROM refs WHERE target IN (SELECT value FROM json_each(?))"
STOPS = """
    SELECT url, target, has_scripts, coalesce(location, refresh), need
    FROM outcomes JOIN targets ON id = target LEFT JOIN anchors USING (target)
    WHERE verdict = ? AND (has_scripts OR location NOT NULL OR refresh NOT NULL)"""


class Page(NamedTuple):
    url: str
    id: int
    was_rendered: bool


def _scripted_pages(job: Job) -> Iterator[tuple[int, Page]]:
    """Each target that is an own page with scripts, or leads on to one with its fragment; and that page."""
    stops = {url: rest for url, *rest in job.writer.db.execute(STOPS, (Verdict.OK.value,))}
    for url, (first, *_) in stops.items():
        for _ in range(limits.REDIRECTS):
            target, _, onward, need = stops[url]
            if not onward:
                if job.scope.is_own(url):
                    yield first, Page(url, target, bool(need & Need.RENDERED))
                break
            if "#" in onward or (url := job.options.rewrites.hop(onward)) not in stops:
                break


def missing_anchors(job: Job) -> dict[Page, set[str]]:
    """The fragments that links ask of own pages with scripts, and that are not there."""
    writer, db = job.writer, job.writer.db
    writer.flush()
    if not (pages := dict(_scripted_pages(job))):
        return {}
    suspects: dict[int, set[str]] = {}
    for target, fragments in db.execute(FRAGMENTS, (json.dumps(list(pages)),)).fetchall():
        (names,) = db.execute("SELECT names FROM anchors WHERE target = ?", (pages[target].id,)).fetchone()
        anchors = set(json.loads(names))
        if absent := {name for name in set(fragments.split("\n")) - anchors if not is_found(name, anchors)}:
            suspects[target] = absent
    # The file also holds refs that no link has any more.
    navigating = {id for element, id in writer.elements.items() if element.navigates}
    missing: dict[Page, set[str]] = {}
    for ref, url, element, target in db.execute(REFS, (json.dumps(list(suspects)),)) if suspects else ():
        name = url.partition("#")[2]
        if name in suspects[target] and writer.uses.get(ref) and element in navigating and not job.scope.excludes(url):
            missing.setdefault(pages[target], set()).add(name)
    return missing


class AnchorWishes:
    """A last call of the frontier: the pages to request once more, and render."""

    def __init__(self, job: Job, browsing: Browsing, doubts: Doubts) -> None:
        self._job, self._browsing, self._doubts = job, browsing, doubts
        self._asked: dict[str, set[str]] = {}  # the anchors that each page was rendered for

    def __call__(self) -> list[tuple[str, int]]:
        missing = missing_anchors(self._job)
        waiting = sorted(page for page in missing if not page.was_rendered and page.url not in self._asked)
        if not waiting:
            return []
        room = RENDERED_IN_VAIN - sum(self._asked.get(page.url) == names for page, names in missing.items())
        if self._browsing.obstacle or room <= 0:
            cause = self._browsing.obstacle or f"on {RENDERED_IN_VAIN} other pages it had found none"
            for page in waiting:
                self._doubts.add(Doubt.ANCHORS, cause, page.url)
            return []
        # Each round costs a pass over the refs, so they grow as long as the browser finds anchors.
        chosen = waiting[: max(room, len(self._asked) - RENDERED_IN_VAIN + room)]
        self._asked |= {page.url: missing[page] for page in chosen}
        return [(page.url, Need.RENDERED) for page in chosen]
