"""Detects filters that combine in every way: ?colour=red&size=m&sort=price."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from urllib.parse import unquote

from linkdiver.detect.traps.trap import Detector, Trap, excluding, literal
from linkdiver.model import Document

# Real listings lead to new items or filters, so this many pages in a row that only recombine known ones are suspect.
RECOMBINING_PAGES = 300
SEVERAL_VALUES = re.compile(r",|(?<=[0-9])\.(?=-?[0-9])")


def _parts(url: str) -> tuple[str, list[str]]:
    """Splits a URL into its path and its `name=value` choices, including those of a URL nested in a parameter.

    >>> _parts("/list?size=s,m&order=2.-1&next=%3Fcolour%3Dred")[1]
    ['size=s', 'size=m', 'order=2', 'order=-1', 'next=', 'colour=red']
    """
    path, _, query = url.partition("?")
    pairs = (pair.rpartition("=") for pair in re.split("[?&]", unquote(query)) if pair)
    return path, [f"{name}={value}" for name, _, values in pairs for value in SEVERAL_VALUES.split(values)]


class Facets(Detector):
    def __init__(self) -> None:
        self._choices: dict[str, set[str]] = defaultdict(set)  # For each path, crawled URLs have made these choices.
        self._offered: dict[str, set[str]] = defaultdict(set)  # For each path, links have offered these choices.
        self._streak: Counter[str] = Counter()

    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        if "?" not in url:
            return
        path, choices = _parts(url)
        self._choices[path].update(choices)
        offers_more = has_new_links = False
        for link_path, link_choices in (_parts(outlink) for outlink in document.outlinks if not is_known(outlink)):
            offers_more |= not (link_choices and self._offered[link_path].issuperset(link_choices))
            has_new_links = True
            if link_choices:
                self._offered[link_path].update(link_choices)
        if self._streak[path] < RECOMBINING_PAGES:
            self._streak[path] = 0 if offers_more else self._streak[path] + has_new_links

    def catches(self, url: str) -> Trap | None:
        if "?" not in url:
            return None
        path, choices = _parts(url)
        if self._streak[path] < RECOMBINING_PAGES or len(choices) < 2 or not self._choices[path].issuperset(choices):
            return None
        cure = excluding(rf"^{literal(path)}\?.*(&|,|%2C|[0-9]\.-?[0-9])")
        return Trap(f"the filters of {path} combine in every way", cure, hides_pages=True)
