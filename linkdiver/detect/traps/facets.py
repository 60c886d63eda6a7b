"""Filters that combine in every way: ?colour=red&size=m&sort=price."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from urllib.parse import unquote

from linkdiver.detect.traps.trap import Detector, Trap, excluding, literal
from linkdiver.model.document import Document

BARREN_PAGES = 300  # in a row, that lead to nothing but further combinations
SEVERAL_VALUES = re.compile(r",|(?<=[0-9])\.(?=-?[0-9])")


def _parts(url: str) -> tuple[str, list[str]]:
    """A URL's path, and its choices. Those of a page that it will lead back to count as its own.

    >>> _parts("/list?size=s,m&order=2.-1&next=%3Fcolour%3Dred")[1]
    ['size=s', 'size=m', 'order=2', 'order=-1', 'next=', 'colour=red']
    """
    path, _, query = url.partition("?")
    pairs = (pair.rpartition("=") for pair in re.split("[?&]", unquote(query)) if pair)
    return path, [f"{name}={value}" for name, _, values in pairs for value in SEVERAL_VALUES.split(values)]


class Facets(Detector):
    def __init__(self) -> None:
        self._choices: dict[str, set[str]] = defaultdict(set)  # for each path, those that a crawled page has made
        self._offered: dict[str, set[str]] = defaultdict(set)  # and those that one has linked to
        self._barren: Counter[str] = Counter()

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if "?" not in url:
            return
        path, choices = _parts(url)
        self._choices[path].update(choices)
        fruitful = combines = False
        for outlink_path, outlink_choices in (
            _parts(outlink) for outlink in document.outlinks if not is_known(outlink)
        ):
            fruitful |= not (outlink_choices and self._offered[outlink_path].issuperset(outlink_choices))
            combines = True
            if outlink_choices:
                self._offered[outlink_path].update(outlink_choices)
        if self._barren[path] < BARREN_PAGES:
            self._barren[path] = 0 if fruitful else self._barren[path] + combines

    def catches(self, url: str) -> Trap | None:
        if "?" not in url:
            return None
        path, choices = _parts(url)
        if self._barren[path] < BARREN_PAGES or len(choices) < 2 or not self._choices[path].issuperset(choices):
            return None
        cure = excluding(rf"^{literal(path)}\?.*(&|,|%2C|[0-9]\.-?[0-9])")
        return Trap(f"the filters of {path} combine in every way", cure, hides_pages=True)
