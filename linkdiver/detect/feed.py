"""Tells a feed from any other XML, since servers give both the same media type."""

import re

LOOKED_AT = 2**16
ROOT = re.compile(
    rb"""(?: [^<]++ | <\?.*?\?> | <!--.*?--> | <![^<>]*+ )*+  # whatever comes before the root
         <(?:[\w.-]+:)? (?: (?:rss|feed)[\s/>] | RDF\s[^>]*purl\.org/rss/1\.0/["'] )""",
    re.DOTALL | re.VERBOSE,
)


def is_feed(body: bytes) -> bool:
    """
    >>> [is_feed(body) for body in (b"<?xml ?><!-- <a> --><rss>", "<feed>".encode("utf-16"), b"<docs><rss>")]
    [True, True, False]
    """
    return ROOT.match(body[:LOOKED_AT].replace(b"\0", b"")) is not None
