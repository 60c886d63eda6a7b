"""Endless series of addresses."""

from collections import Counter

REPEATS = 4


def nests(url: str) -> bool:
    """Whether a path segment comes over and over, as when a relative link is served at every depth.

    >>> nests("https://a.test/x/a/x/b/x/a/x/"), nests("https://a.test/a/a/b"), nests("https://a.test/01/01/01/01/")
    (True, False, False)
    """
    segments = [segment for segment in url.partition("?")[0].split("/")[3:] if segment and not segment.isdigit()]
    return len(set(segments)) + REPEATS - 1 <= len(segments) and max(Counter(segments).values()) >= REPEATS
