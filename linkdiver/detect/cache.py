"""Whether a reply has come through a cache that keeps it."""

import re
from collections.abc import Callable, Collection

# A miss counts too, since the next request for that address will be a hit.
KEPT = re.compile(rb"hit|miss|stale|expired|updating|revalidated", re.IGNORECASE)


def is_cached(names: Collection[bytes], values_of: Callable[[bytes], list[bytes]]) -> bool:
    """
    >>> is_cached([b"Age"], lambda _: [b"0"]), is_cached([b"X-Cache"], lambda _: [b"Hit from cloudfront"])
    (True, True)
    >>> is_cached([b"Cf-Cache-Status"], lambda _: [b"DYNAMIC"]), is_cached([b"Cache-Control"], lambda _: [b"stale"])
    (False, False)
    """
    statuses = (b" ".join(values_of(name)) for name in names if b"Cache" in name and b"Control" not in name)
    return b"Age" in names or any(map(KEPT.search, statuses))
