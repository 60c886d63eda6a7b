"""Detects a calendar that always has a next and a previous month."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from linkdiver.detect.traps.trap import Detector, Trap, excluding, series_of
from linkdiver.model import Document

# A real archive links to articles, so this many pages with unlikely dates that lead only to more dates are suspect.
DATE_ONLY_PAGES = 50
FIRST_YEAR, YEARS_AHEAD = 1990, 2  # Few sites have content from before the web, or plan further ahead than this.
DATE = re.compile(
    r"[/=]((?:1[89]|2[01])[0-9]{2})(?:[-/]?(?:0[1-9]|1[0-2])(?:[-/]?[0-3][0-9])?|[-/][1-9](?:[-/][0-9]{1,2})?)"
    r"(?:/|\.\w+)?(?:$|[?&])|[?&](?:y|yr|\w*year)=([0-9]{1,5})(?:$|&)",
    re.IGNORECASE,
)


class Calendars(Detector):
    def __init__(self) -> None:
        self._likely_years = range(FIRST_YEAR, datetime.now(UTC).year + YEARS_AHEAD + 1)
        self._date_only: Counter[str] = Counter()

    def _is_likely(self, url: str) -> bool:
        found = DATE.search(url)
        return bool(found and int(found[1] or found[2]) in self._likely_years)

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if DATE.search(url) and not self._is_likely(url):
            new = [outlink for outlink in document.outlinks if not is_known(outlink)]
            self._date_only[series_of(url)] += bool(new) and all(map(DATE.search, new))

    def catches(self, url: str) -> Trap | None:
        # A calendar stays one when it runs on into years that do not look like dates any more.
        if (
            self._date_only
            and not self._is_likely(url)
            and self._date_only[series := series_of(url)] >= DATE_ONLY_PAGES
        ):
            return Trap("a calendar has no last page", excluding(series), hides_pages=True)
        return None
