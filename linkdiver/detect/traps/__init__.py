"""A trap is an endless series of URLs. Its pages are checked but not crawled, and the run says how to avoid it.

Only true copies are a trap at once. Any other series may be real, so its pages are *suspects*: they are crawled last,
and become a trap only if they outgrow a budget.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from linkdiver.detect.traps.calendars import Calendars
from linkdiver.detect.traps.facets import Facets
from linkdiver.detect.traps.nesting import Nesting
from linkdiver.detect.traps.repeats import Repeats
from linkdiver.detect.traps.sessions import Sessions
from linkdiver.detect.traps.trap import Detector, Trap
from linkdiver.model import Document, Need

# The budgets count suspects as they are found, so a series that branches is given up long before so many are crawled.
SUSPECTS_OF_A_TRAP, SUSPECTS_OF_ALL_TRAPS = 3_000, 10_000
# Servers refuse a URL that keeps growing, which would make a broken link of it.
MOST_SLASHES, LONGEST_URL = 24, 1_000


@dataclass
class Traps:
    detectors: list[Detector]
    caught: dict[str, Trap] = field(default_factory=dict)  # The keys are the URLs that were not crawled.
    suspects: set[str] = field(default_factory=set)
    _counts: Counter[Trap] = field(default_factory=Counter)
    _waiting: list[str] = field(default_factory=list)
    _is_their_turn: bool = False

    @classmethod
    def of(cls, bounded: bool) -> "Traps":
        """If the user has `bounded` the crawl, it ends anyway, so the order-dependent detectors are left out."""
        return cls([Nesting(bounded), Repeats(), *(() if bounded else (Sessions(), Facets(), Calendars()))])

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        for detector in self.detectors:
            detector.learn(url, document, is_known)

    def need_for(self, url: str) -> int:
        """Returns what must be read of this page for `learn`, besides its links."""
        return Need.LIKENESS | Need.ANEW if any(detector.suspects(url) for detector in self.detectors) else 0

    def foresee(self, url: str) -> None:
        """Sees each page that is queued, so that the budget counts a suspect long before it is requested."""
        if self._is_their_turn:
            self._trap_of(url)

    def admits(self, url: str) -> bool:
        """Tells whether to crawl a page that is about to be requested. If not, it is `caught` or awaits `release`."""
        if not (trap := self._trap_of(url)):
            return True
        if not trap.hides_pages or self._gives_up(url, trap):
            self.caught[url] = trap
            return False
        if not self._is_their_turn:
            self._waiting.append(url)
        return self._is_their_turn

    def release(self) -> list[str]:
        """Returns the suspects that are to be crawled, now that all other pages have been."""
        waiting, self._waiting = self._waiting, []
        self._is_their_turn |= bool(waiting)
        return list(filter(self.admits, waiting))

    def _trap_of(self, url: str) -> Trap | None:
        traps = [trap for detector in self.detectors if (trap := detector.catches(url))]
        trap = min(traps, key=lambda trap: trap.hides_pages, default=None)
        if trap and trap.hides_pages and url not in self.suspects:
            self.suspects.add(url)
            self._counts[trap] += 1
        return trap

    def _gives_up(self, url: str, trap: Trap) -> bool:
        is_over_budget = self._counts[trap] > SUSPECTS_OF_A_TRAP or len(self.suspects) > SUSPECTS_OF_ALL_TRAPS
        return is_over_budget or url.count("/") > MOST_SLASHES or len(url) > LONGEST_URL
