"""A trap is an endless series of URLs. Its pages are checked but not crawled, and the run says how to avoid it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from linkdiver.detect.traps.calendars import Calendars
from linkdiver.detect.traps.facets import Facets
from linkdiver.detect.traps.nesting import Nesting
from linkdiver.detect.traps.repeats import Repeats
from linkdiver.detect.traps.sessions import Sessions
from linkdiver.detect.traps.trap import Detector, Trap
from linkdiver.model import Document, Need


@dataclass
class Traps:
    detectors: list[Detector]
    caught: dict[str, Trap] = field(default_factory=dict)  # The keys are the URLs that were not crawled.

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

    def catches(self, url: str) -> bool:
        """Tells whether a page that is about to be requested is in a trap, and if so records that in `caught`."""
        for detector in self.detectors:
            if trap := detector.catches(url):
                self.caught[url] = trap
                return True
        return False
