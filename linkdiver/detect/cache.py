"""Whether a reply has come through a cache that keeps it."""

import re
from collections.abc import Collection

# A miss counts too, since the next request for that address will be a hit.
KEPT = re.compile(rb"hit|miss|stale|expired|updating|revalidated", re.IGNORECASE)


def is_cached(headers: Collection[tuple[bytes, list[bytes]]]) -> bool:
    """
    >>> is_cached([(b"Age", [b"0"])]), is_cached([(b"X-Cache", [b"Hit from cloudfront"])])
    (True, True)
    >>> is_cached([(b"Cf-Cache-Status", [b"DYNAMIC"]), (b"Cache-Control", [b"stale-if-error=60"])])
    False
    """
    statuses = (b" ".join(values) for name, values in headers if b"Cache" in name and b"Control" not in name)
    return any(name == b"Age" for name, _ in headers) or any(map(KEPT.search, statuses))
