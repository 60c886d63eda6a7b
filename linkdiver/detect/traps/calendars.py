"""A calendar that always has a next and a previous month."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from linkdiver.detect.traps.trap import Detector, Trap, excluding, series_of
from linkdiver.model.document import Document

BARREN_PAGES = 50  # dated outside the years below, that lead to nothing but further dates
FIRST_YEAR = 1990
YEARS_AHEAD = 2
DATE = re.compile(
    r"[/=]((?:1[89]|2[01])[0-9]{2})(?:[-/]?(?:0[1-9]|1[0-2])(?:[-/]?[0-3][0-9])?|[-/][1-9](?:[-/][0-9]{1,2})?)"
    r"(?:/|\.\w+)?(?:$|[?&])|[?&](?:y|yr|\w*year)=([0-9]{1,5})(?:$|&)",
    re.IGNORECASE,
)


class Calendars(Detector):
    def __init__(self) -> None:
        self._likely = range(FIRST_YEAR, datetime.now(UTC).year + YEARS_AHEAD + 1)
        self._barren: Counter[str] = Counter()

    def _far_off(self, url: str) -> bool:
        found = DATE.search(url)
        return bool(found and int(found[1] or found[2]) not in self._likely)

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if self._far_off(url):
            new = [outlink for outlink in document.outlinks if not is_known(outlink)]
            self._barren[series_of(url)] += bool(new) and all(map(DATE.search, new))

    def catches(self, url: str) -> Trap | None:
        if not self._barren or not self._far_off(url) or self._barren[series := series_of(url)] < BARREN_PAGES:
            return None
        return Trap("a calendar has no last page", excluding(series), hides_pages=True)
