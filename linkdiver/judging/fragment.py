"""Whether a fragment names a place in a page, by the HTML standard, and which place was meant if it does not."""

import re
from bisect import bisect
from collections.abc import Collection
from functools import cached_property
from os.path import commonprefix
from urllib.parse import quote, unquote

from linkdiver.detect.numbered import differ_only_in_numbers
from linkdiver.detect.script_state import is_line_range, opening_of
from linkdiver.model.source_files import is_in_source

TEXT_DIRECTIVE = ":~:"
FORGE_PREFIX = "user-content-"  # which GitHub and its like put before ids, and take off again with a script
OPENING_WORDS = re.compile(r".*[\W_]")
MOST_COMPARED = 1000  # A missing anchor is compared with all of a page's anchors, unless there are more than this.
NEIGHBOURS = 25  # It is then compared with so many on each side, in sorted order.


class Anchors(dict[str, None]):
    """A page's anchors in document order. What is derived from them is made once, however many fragments miss."""

    @cached_property
    def openings(self) -> set[str | None]:
        return set(map(opening_of, self))

    @cached_property
    def by_lower_case(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for name in self:
            if "\n" not in name:  # A source's marks are no names.
                names.setdefault(name.lower(), name)
        return names

    def worth_comparing(self, wanted: str) -> list[str]:
        """In lower case. A slip leaves the start or the end of a name as it was, so it sorts nearby from one end."""
        if len(self) <= MOST_COMPARED:
            return list(self.by_lower_case)
        forwards, backwards = self._sorted
        return _around(wanted, forwards) + [name[::-1] for name in _around(wanted[::-1], backwards)]

    @cached_property
    def _sorted(self) -> tuple[list[str], list[str]]:
        return sorted(self.by_lower_case), sorted(name[::-1] for name in self.by_lower_case)


def _around(name: str, names: list[str]) -> list[str]:
    place = bisect(names, name)
    return names[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]


def is_found(fragment: str, anchors: Collection[str]) -> bool:
    """
    >>> [is_found(fragment, {"café"}) for fragment in ("caf%C3%A9", "TOP", "/inbox", ":~:text=a", "cafe")]
    [True, True, True, True, False]
    """
    if fragment in anchors:
        return True
    written = fragment.partition(TEXT_DIRECTIVE)[0]
    decoded = unquote(written)
    if not written or written.startswith(("/", "!")) or decoded.lower() == "top":  # "/" and "!" start a route
        return True
    is_named = written in anchors or decoded in anchors or FORGE_PREFIX + decoded in anchors
    return is_named or is_in_source(decoded, anchors)


def is_for_scripts(fragment: str, anchors: Anchors) -> bool:
    """Whether it is a script's state, if the page has scripts. It is not if the page's own anchors begin alike.

    >>> [is_for_scripts(each, Anchors.fromkeys(["git/add"])) for each in ("zoom=12", "code/x", "git/ad", "usage")]
    [True, True, False, False]
    """
    decoded = unquote(fragment)
    opening = opening_of(decoded)
    return opening not in anchors.openings if opening else is_line_range(decoded, anchors)


def nearest(fragment: str, anchors: Anchors) -> str | None:
    """The fragment that was probably meant. Another of a numbered series is not it.

    >>> anchors = Anchors.fromkeys(["opening-hours", "prices", "note-1"])
    >>> [nearest(fragment, anchors) for fragment in ("Opening-hour", "zzz", "note-19", "Note-1")]
    ['opening-hours', None, None, 'note-1']
    >>> [nearest(fragment, anchors) for fragment in ("opening", "prices-of-rye", "opening-soon-x")]
    ['opening-hours', 'prices', None]
    """
    from rapidfuzz import fuzz, process

    wanted = unquote(fragment.partition(TEXT_DIRECTIVE)[0]).lower()
    best = process.extractOne(wanted, anchors.worth_comparing(wanted), scorer=fuzz.ratio, score_cutoff=60)
    if not best or differ_only_in_numbers(wanted, name := best[0].removeprefix(FORGE_PREFIX)):
        return None
    # A page's anchors often begin with the same words, which then say nothing about which one was meant.
    shared = OPENING_WORDS.match(commonprefix([wanted, name]))  # noqa: RUF071
    ours, theirs = (each[shared.end() if shared else 0 :] for each in (wanted, name))
    is_longer_or_shorter = ours.startswith(theirs) or theirs.startswith(ours)
    if not is_longer_or_shorter and min(best[1], fuzz.ratio(ours, theirs)) < 75:
        return None
    return quote(anchors.by_lower_case[best[0]].removeprefix(FORGE_PREFIX), safe="!#$&'()*+,/:;=?@[]")
