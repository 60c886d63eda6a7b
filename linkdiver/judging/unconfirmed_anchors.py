"""Chooses the own pages to render because their scripts may make an anchor that is missing from their HTML."""

from collections.abc import Callable

from linkdiver.crawl.scope import Scope
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.judging.anchors import missing_anchors
from linkdiver.judging.destination import Destinations
from linkdiver.model import Cause, Coverage, Need
from linkdiver.options.check import Options
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.writable_run import WritableRun

RENDERED_IN_VAIN = 50  # Once so many pages' scripts made none of their missing anchors, the rest are taken to be alike.


class UnconfirmedAnchors:
    def __init__(
        self, run: WritableRun, options: Options, scope: Scope, missing: MissingPages, coverage: Coverage
    ) -> None:
        self._writer, self._rewrites, self._scope = run.writer, options.rewrites, scope
        self._missing, self._coverage = missing, coverage
        self._asked: dict[str, set[str]] = {}  # These are the anchors that each page was rendered for.

    def pages_to_render(self, obstacle: Callable[[], str | None]) -> list[tuple[str, int]]:
        """`obstacle` says why no browser can be used, if none can."""
        missing, rendered = self._in_scripted_pages()
        if not (waiting := sorted(missing.keys() - rendered - self._asked.keys())):
            return []
        room = RENDERED_IN_VAIN - sum(self._asked.get(page) == names for page, names in missing.items())
        if why := obstacle() or (room <= 0 and f"on {RENDERED_IN_VAIN} other pages it had found none"):
            self._coverage.add(Cause.ANCHORS, *waiting, why=why)
            return []
        # Each round costs a pass over the refs, so they grow as long as the browser finds anchors.
        chosen = waiting[: max(room, len(self._asked) - RENDERED_IN_VAIN + room)]
        self._asked |= {page: missing[page] for page in chosen}
        return [(page, Need.RENDERED) for page in chosen]

    def _in_scripted_pages(self) -> tuple[dict[str, set[str]], set[str]]:
        """The fragments that are missing from each own page with scripts, and which of those pages were rendered."""
        writer, scope = self._writer, self._scope
        writer.flush()
        missing: dict[str, set[str]] = {}
        rendered = set()
        if writer.db.execute("SELECT 1 FROM anchors WHERE has_scripts").fetchone():
            destinations = Destinations(load_outcomes(writer.db), scope, self._rewrites, (), self._missing)
            for _, url, (outcome, _, has_scripts) in missing_anchors(writer, destinations, self._rewrites):
                if has_scripts and scope.is_own(outcome.url) and not scope.excludes(url):
                    missing.setdefault(outcome.url, set()).add(url.partition("#")[2])
                    if outcome.need & Need.RENDERED:
                        rendered.add(outcome.url)
        return missing, rendered
