"""Recognises a fragment that is written for a page's scripts to read, and does not name a place."""

import re
from collections.abc import Container

# State starts as a query, a path or a JSON object does. A slash with nothing after it is only a slip.
OPENING = re.compile(r'\??[\w.\[\]-]+=(?!=)|[\w.-]+/(?=.)|\{"')
RANGE = re.compile(r"(L?)([0-9]+)-L?([0-9]+)")
UP_TO_LINE = re.compile(r"(.*[0-9]):[0-9]+")


def opening_of(fragment: str) -> str | None:
    """How a fragment that has the form of a script's state begins.

    >>> [opening_of(each) for each in ("zoom=12&lat=5", "code/cnll", "usage/", "usage?from=mail", "operator==")]
    ['zoom=', 'code/', None, None, None]
    """
    found = OPENING.match(fragment)
    return found[0] if found else None


def is_line_range(fragment: str, anchors: Container[str]) -> bool:
    """Whether it names a span of a listing's lines, which the page's script then marks.

    >>> [is_line_range(each, {"1", "2", "L7", "L8"}) for each in ("1-2", "L7-L8", "L7-8", "L7:9", "1-3", "L9:10")]
    [True, True, True, True, False, False]
    """
    if found := RANGE.fullmatch(fragment):
        return found[1] + found[2] in anchors and found[1] + found[3] in anchors
    found = UP_TO_LINE.fullmatch(fragment)
    return bool(found and found[1] in anchors)
