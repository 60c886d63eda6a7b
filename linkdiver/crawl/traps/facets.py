"""Filters that combine in every way: ?colour=red&size=m&sort=price."""

from collections import Counter, defaultdict
from collections.abc import Callable

from linkdiver.crawl.traps.trap import Trap, excluding, literal
from linkdiver.document import Document

BARREN_PAGES = 300  # in a row, that lead to nothing but further combinations


def _parts(url: str) -> tuple[str, list[str]]:
    path, _, query = url.partition("?")
    pairs = (pair.partition("=") for pair in query.replace("%2C", ",").split("&") if pair)
    return path, [f"{name}={value}" for name, _, values in pairs for value in values.split(",")]


class Facets:
    def __init__(self) -> None:
        self._choices: dict[str, set[str]] = defaultdict(set)  # for each path, those that a crawled page has made
        self._offered: dict[str, set[str]] = defaultdict(set)  # and those that one has linked to
        self._barren: Counter[str] = Counter()

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if "?" not in url:
            return
        path, choices = _parts(url)
        self._choices[path].update(choices)
        offered, fruitful, combines = self._offered[path], False, False
        for lead_path, lead_choices in (_parts(lead) for lead in document.leads if not is_known(lead)):
            fruitful |= lead_path != path or not offered.issuperset(lead_choices)
            combines = True
            if lead_path == path:
                offered.update(lead_choices)
        if self._barren[path] < BARREN_PAGES:
            self._barren[path] = 0 if fruitful else self._barren[path] + combines

    def catches(self, url: str) -> Trap | None:
        if "?" not in url:
            return None
        path, choices = _parts(url)
        if self._barren[path] < BARREN_PAGES or len(choices) < 2 or not self._choices[path].issuperset(choices):
            return None
        cure = excluding(rf"^{literal(path)}\?.*(&|,|%2C)")
        return Trap(f"the filters of {path} combine in every way", cure, hides_pages=True)
