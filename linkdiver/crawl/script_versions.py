"""Tells one version of a script, or of the data that it loads, from another."""

import time
from hashlib import blake2b

from scrapy.http import Response

from linkdiver.crawl.previous_outcomes import tell_versions_apart
from linkdiver.model import FetchError, Verdict
from linkdiver.model.version import Version
from linkdiver.net.responses import header, location_of, trouble_of
from linkdiver.net.times import http_time

GONE = (404, 410)


def version_of(reply: Response | FetchError) -> Version | None:
    """None if the next request may well give something else, as after a timeout."""
    if isinstance(reply, FetchError):
        return Version(reply.reason.value) if reply.reason.own is Verdict.SKIPPED else None
    if reply.status in GONE or location_of(reply):
        return Version(f"{reply.status} {location_of(reply)}")
    if reply.status not in (200, 204) or trouble_of(reply):
        return None
    digest = blake2b(reply.body, digest_size=12).hexdigest()
    etag, modified = header(reply, b"Etag"), header(reply, b"Last-Modified")
    are_telling = tell_versions_apart(etag, http_time(modified), http_time(header(reply, b"Date")) or time.time())
    return Version(digest, etag, modified) if are_telling else Version(digest)
