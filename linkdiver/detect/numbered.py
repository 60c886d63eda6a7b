"""Recognises two members of one numbered series, neither of which is a misspelling of the other."""

import re

NUMBER = re.compile(r"[0-9]+")


def differ_only_in_numbers(a: str, b: str) -> bool:
    """
    >>> [differ_only_in_numbers("post-15", other) for other in ("post-1", "post-15", "posts-15")]
    [True, False, False]
    """
    return a != b and NUMBER.split(a) == NUMBER.split(b)
