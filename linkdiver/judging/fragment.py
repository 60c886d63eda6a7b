"""Whether a fragment names a place in a page, by the HTML standard."""

import re
from collections.abc import Collection
from urllib.parse import quote, unquote

from linkdiver.model.source_files import is_in_source

TEXT_DIRECTIVE = ":~:"
FORGE_PREFIX = "user-content-"  # which GitHub and its like put before ids, and take off again with a script
RANGE = re.compile(r"(L?)([0-9]+)-L?([0-9]+)")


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


def is_range(fragment: str, anchors: Collection[str]) -> bool:
    """Whether it names a span of a listing's lines, which the page's script then marks.

    >>> [is_range(fragment, {"1", "2", "L7", "L8"}) for fragment in ("1-2", "L7-L8", "L7-8", "1-3")]
    [True, True, True, False]
    """
    found = RANGE.fullmatch(fragment)
    return bool(found and found[1] + found[2] in anchors and found[1] + found[3] in anchors)


def nearest(fragment: str, anchors: Collection[str]) -> str | None:
    """The fragment that was probably meant.

    >>> nearest("Opening-hour", ["opening-hours", "prices"]), nearest("zzz", ["prices"])
    ('opening-hours', None)
    """
    from rapidfuzz import fuzz, process

    wanted = unquote(fragment.partition(TEXT_DIRECTIVE)[0])
    anchors = [anchor for anchor in anchors if "\n" not in anchor]  # A source's marks are no names.
    best = process.extractOne(wanted, list(anchors), scorer=fuzz.ratio, processor=str.lower, score_cutoff=60)
    return quote(best[0].removeprefix(FORGE_PREFIX), safe="!#$&'()*+,/:;=?@[]") if best else None
