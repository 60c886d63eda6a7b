"""Chooses the own pages to render because their scripts may make an anchor that is missing from their HTML."""

from typing import NamedTuple

from linkdiver.browser.render.browsing import Browsing
from linkdiver.browser.render.doubts import Doubt, Doubts
from linkdiver.crawl.job import Job
from linkdiver.judging.anchors import missing_anchors
from linkdiver.judging.destination import Destinations
from linkdiver.model.document import Need
from linkdiver.store.outcomes import load_outcomes

RENDERED_IN_VAIN = 50  # pages whose scripts made none of their missing anchors, before the rest are taken to be alike


class Page(NamedTuple):
    url: str
    was_rendered: bool


def _in_scripted_pages(job: Job) -> dict[Page, set[str]]:
    """The fragments that links ask of own pages with scripts, and that are not there."""
    writer, scope, rewrites = job.writer, job.scope, job.options.rewrites
    writer.flush()
    missing: dict[Page, set[str]] = {}
    if writer.db.execute("SELECT 1 FROM anchors WHERE has_scripts").fetchone():
        destinations = Destinations(load_outcomes(writer.db), scope, rewrites, (), job.missing_pages)
        for _, url, (outcome, _, has_scripts) in missing_anchors(writer, destinations, rewrites):
            if has_scripts and scope.is_own(outcome.url) and not scope.excludes(url):
                page = Page(outcome.url, bool(outcome.need & Need.RENDERED))
                missing.setdefault(page, set()).add(url.partition("#")[2])
    return missing


class AnchorWishes:
    """A last call of the frontier: the pages to request once more, and render."""

    def __init__(self, job: Job, browsing: Browsing, doubts: Doubts) -> None:
        self._job, self._browsing, self._doubts = job, browsing, doubts
        self._asked: dict[str, set[str]] = {}  # the anchors that each page was rendered for

    def __call__(self) -> list[tuple[str, int]]:
        missing = _in_scripted_pages(self._job)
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
