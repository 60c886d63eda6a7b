"""Endless series of addresses. A page in one is checked but not crawled, and the run names the cure."""

from collections.abc import Callable
from dataclasses import dataclass, field

from linkdiver.detect.traps.calendars import Calendars
from linkdiver.detect.traps.facets import Facets
from linkdiver.detect.traps.nesting import Nesting
from linkdiver.detect.traps.repeats import Repeats
from linkdiver.detect.traps.sessions import Sessions
from linkdiver.detect.traps.trap import Detector, Trap
from linkdiver.model.document import Document, Need


@dataclass
class Traps:
    detectors: list[Detector]
    caught: dict[str, Trap] = field(default_factory=dict)  # by URL

    @classmethod
    def of(cls, bounded: bool) -> "Traps":
        """Most detectors count pages as they come. Under a limit of the user's, order must not matter, and it ends."""
        return cls([Nesting(bounded), Repeats(), *(() if bounded else (Sessions(), Facets(), Calendars()))])

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        for detector in self.detectors:
            detector.learn(url, document, is_known)

    def need_for(self, url: str) -> int:
        """What `learn` needs of this page, beside its links."""
        return Need.LIKENESS | Need.ANEW if any(detector.suspects(url) for detector in self.detectors) else 0

    def catches(self, url: str) -> bool:
        """Asked when a page is about to be requested."""
        for detector in self.detectors:
            if trap := detector.catches(url):
                self.caught[url] = trap
                return True
        return False
