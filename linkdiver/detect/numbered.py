"""Tells a typing mistake from another member of a numbered series."""

import re

# A version or a date is one number, and the mark that joins a number to a name goes with it.
NUMBER = re.compile(r"[-_. ]?([0-9]+(?:[-_.][0-9]+)*)")


def numbers_in(name: str) -> list[str]:
    """
    >>> numbers_in("/v1.2/post-15.html")
    ['1.2', '15']
    """
    return NUMBER.findall(name)


def differ_only_in_numbers(a: str, b: str) -> bool:
    """Whether two names are of one series, so that neither can stand in for the other. Pass them percent-decoded.

    >>> [differ_only_in_numbers("v2/post-15", other) for other in ("v2/Post-1", "v1.9/post-15", "v2/post")]
    [True, True, True]
    >>> [differ_only_in_numbers("v2/post-15", other) for other in ("v2/post-15", "v2/Post_15", "v2/page-1")]
    [False, False, False]
    """
    return numbers_in(a) != numbers_in(b) and NUMBER.sub("", a).casefold() == NUMBER.sub("", b).casefold()
