"""Tells a run's reader what a browser did not confirm."""

from collections import defaultdict
from enum import Enum

from linkdiver.model.plural import counted
from linkdiver.store.run import RunInfo


class Doubt(Enum):
    START = "The start page is an empty script shell, and its links were not seen: {cause}."
    LOGIN = "The scripts of the start page lead to a login, and the site behind it was not seen: {cause}."
    SHELL = "The links of {pages} that only scripts fill were not seen: {cause}."
    ANCHORS = "Anchors are missing from the HTML of {pages} with scripts, and no browser confirmed that: {cause}."
    LOOKALIKE = "The HTML of {pages} is that of a made-up address, and no browser told whether it is missing: {cause}."
    PAGE = "Only the HTML of {pages} was read: {cause}."
    ROUTES = "Not all #/ routes of {pages} were opened: {cause}."
    PART = "Links of {pages} may have been missed: {cause}."


class Doubts:
    """Keeps one sentence for each doubt and cause among a run's notes, or among its gaps."""

    def __init__(self, info: RunInfo) -> None:
        self._info = info
        self._pages: dict[tuple[Doubt, str, bool], set[str]] = defaultdict(set)
        self._firsts: dict[tuple[Doubt, str, bool], str] = {}
        self._places: dict[tuple[Doubt, str, bool], int] = {}

    def add(self, doubt: Doubt, cause: str, url: str, is_gap: bool = False) -> None:
        key, sentences = (doubt, cause, is_gap), self._info.gaps if is_gap else self._info.notes
        self._info.start_failed |= doubt in (Doubt.START, Doubt.LOGIN)
        self._pages[key].add(url)
        count = len(self._pages[key])
        first = self._firsts[key] = min(url, self._firsts.get(key, url))
        sentence = doubt.value.format(pages=counted(count, "page"), cause=cause)
        place = self._places.setdefault(key, len(sentences))
        sentences[place : place + 1] = [f"{sentence} See {first}{' and others' * (count > 1)}"]
