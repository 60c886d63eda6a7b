"""Reads the dates and waiting times in HTTP headers."""

import re
import time
from email.utils import parsedate_to_datetime
from functools import lru_cache


@lru_cache(64)
def http_time(text: str | None) -> float | None:
    try:
        return parsedate_to_datetime(text or "").timestamp()
    except (ValueError, OverflowError):
        return None


def seconds_to_wait(retry_after: str | None, date: str | None = None) -> float | None:
    """`date` is the reply's own, since the host's clock may be wrong.

    >>> seconds_to_wait("2.5"), seconds_to_wait("Mon, 04 Jan 2027 02:01:00 GMT", "Mon, 04 Jan 2027 02:00:00 GMT")
    (2.5, 60.0)
    """
    if retry_after and re.fullmatch(r"\s*[0-9]+(\.[0-9]+)?\s*", retry_after):
        return float(retry_after)
    until = http_time(retry_after)
    return None if until is None else max(0, until - (http_time(date) or time.time()))
