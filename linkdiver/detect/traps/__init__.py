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
    suspect_count: int = 0
    _suspects: Counter[Trap] = field(default_factory=Counter)
    _waiting: dict[str, Trap] = field(default_factory=dict)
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

    def admits(self, url: str) -> bool:
        """Tells whether to crawl a page that is about to be requested. If not, it is `caught`, or waits for `release`."""
        traps = [trap for detector in self.detectors if (trap := detector.catches(url))]
        if not traps:
            return True
        trap = min(traps, key=lambda trap: trap.hides_pages)
        self._suspects[trap] += trap.hides_pages
        self.suspect_count += trap.hides_pages
        if (
            not trap.hides_pages
            or self._is_over_budget(trap)
            or url.count("/") > MOST_SLASHES
            or len(url) > LONGEST_URL
        ):
            self.caught[url] = trap
            return False
        if not self._is_their_turn:
            self._waiting[url] = trap
        return self._is_their_turn

    def release(self) -> list[str]:
        """Returns the suspects that are to be crawled, now that all other pages have been."""
        waiting, self._waiting = self._waiting, {}
        self._is_their_turn |= bool(waiting)
        self.caught |= {url: trap for url, trap in waiting.items() if self._is_over_budget(trap)}
        return [url for url in waiting if url not in self.caught]

    def _is_over_budget(self, trap: Trap) -> bool:
        return self._suspects[trap] > SUSPECTS_OF_A_TRAP or self.suspect_count > SUSPECTS_OF_ALL_TRAPS
