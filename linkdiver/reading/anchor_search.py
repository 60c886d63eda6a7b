"""Has the crawl render the pages whose scripts could make a missing anchor: some while it runs, the rest at its end."""

from contextlib import suppress

from linkdiver.browser.render.browsing import Browsing
from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.stop_signal import Stopped, StopSignal
from linkdiver.judging.unconfirmed_anchors import UnconfirmedAnchors
from linkdiver.options.check import Options
from linkdiver.reading.evidence import Evidence
from linkdiver.store.writable_run import WritableRun


class AnchorSearch:
    def __init__(
        self,
        anchors: UnconfirmedAnchors,
        evidence: Evidence,
        browsing: Browsing,
        frontier: Frontier,
        run: WritableRun,
        options: Options,
        stop: StopSignal,
    ) -> None:
        self._anchors, self._evidence, self._frontier = anchors, evidence, frontier
        self._path, self._stop = run.path, stop
        self._browsing = None if options.redis else browsing  # In a shared crawl, it is the workers that render.

    async def look(self) -> None:
        with suppress(Stopped), self._stop.if_unwritable(self._path):
            await self._stop.unless_set(self._anchors.look(self._evidence))

    def pages_to_render(self) -> list[tuple[str, int]]:
        browsing, is_last = self._browsing, not self._frontier.busy
        pages = self._anchors.pages_to_render(lambda: browsing.obstacle if browsing else None, is_last)
        if pages and browsing and not is_last:  # They join the end of their host's queue.
            browsing.warm_up()
        return pages
