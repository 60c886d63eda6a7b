"""Searches a text for any number of a user's regexps, in a time that hardly depends on how many they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from re import _parser  # type: ignore[attr-defined]  # Nothing public tells which literal text a regexp requires.
from typing import Any

FEW = 32  # Trying so many in turn is quicker than looking them up.
KEY_LENGTH = 6
MOST_OUTLINES = 64  # Each alternation multiplies a regexp's outlines, so further ones count as gaps.
GAP = "\0"


class Patterns:
    """Each regexp is filed under a piece of text that all its matches hold, and is tried only where that occurs.

    >>> patterns = Patterns(map(re.compile, ["^https:", "[.]pdf$", "/old/"]))
    >>> [each.pattern for each in patterns.matching("https://a.test/old/")], patterns.first("mailto:a@a.test")
    (['^https:', '/old/'], None)
    """

    def __init__(self, patterns: Iterable[re.Pattern[str]]) -> None:
        self._patterns = list(dict.fromkeys(patterns))
        self._places = _places_by_key(self._patterns) if len(self._patterns) > FEW else {}
        self._lengths = set(map(len, self._places))

    def matching(self, text: str) -> Iterator[re.Pattern[str]]:
        """Those that are found in the text, in the order in which they were given."""
        return (pattern for pattern in self._candidates(text) if pattern.search(text))

    def first(self, text: str) -> re.Pattern[str] | None:
        return next(self.matching(text), None) if self._patterns else None

    def _candidates(self, text: str) -> Sequence[re.Pattern[str]]:
        if not (self._places and text.isascii()):  # Beyond ASCII, `lower` and `(?i)` disagree.
            return self._patterns
        text = text.lower()
        pieces = {piece for length in self._lengths for piece in _pieces(text, length)}
        places = {place for key in self._places.keys() & pieces for place in self._places[key]}
        return [self._patterns[place] for place in sorted(places)]


def _places_by_key(patterns: Sequence[re.Pattern[str]]) -> dict[str, list[int]]:
    """Of an outline's possible keys, the one that the fewest others share is taken."""
    choices = [
        (place, _keys(outline))
        for place, pattern in enumerate(patterns)
        for outline in _outlines(_parser.parse(pattern.pattern, pattern.flags))
    ]
    shared = Counter(key for _, keys in choices for key in keys)
    places = defaultdict(list)
    for place, keys in choices:
        places[min(keys, key=lambda key: (shared[key], -len(key)))].append(place)
    return dict(places)


def _outlines(parsed: Iterable[tuple[Any, Any]]) -> list[str]:
    r"""Every match reads like one of these, in lower case and with anything in place of each gap.

    >>> _outlines(_parser.parse(r"/(News|blog)/\d+[.]html"))
    ['/news/\x00.html', '/blog/\x00.html']
    """
    outlines = [""]
    for operator, operand in parsed:
        endings = [GAP]
        if operator is _parser.LITERAL and chr(operand).isascii():
            endings = [chr(operand).lower()]
        elif operator is _parser.SUBPATTERN:
            endings = _outlines(operand[-1])
        elif operator is _parser.BRANCH:
            endings = [ending for branch in operand[1] for ending in _outlines(branch)]
        if len(outlines) * len(endings) > MOST_OUTLINES:
            endings = [GAP]
        outlines = [outline + ending for outline in outlines for ending in endings]
    return outlines


def _keys(outline: str) -> list[str]:
    """An outline without literal text has the empty key, which occurs in every text."""
    literals = filter(None, outline.split(GAP))
    return [piece for literal in literals for piece in _pieces(literal, min(KEY_LENGTH, len(literal)))] or [""]


def _pieces(text: str, length: int) -> list[str]:
    return [text[start : start + length] for start in range(len(text) - length + 1)]
