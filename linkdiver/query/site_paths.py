"""Names the addresses of a run by their paths, so that two runs can be compared wherever each was served."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import accumulate, product
from urllib.parse import quote, unquote_to_bytes

from linkdiver.model.urls import WEB_SCHEMES

INDEX_FILE = re.compile(r"/index\.html?(?=\?|$)")
LOOSE_ENDING = re.compile(r"(\.html?|/)$")
# An escaped delimiter is not the same as the plain one, so it is left out of these.
RESPELLED = re.compile(r"(?:%(?!2[356BF]|3[BDF])[0-9A-F]{2})+", re.IGNORECASE)
ESCAPE = re.compile("%[0-9a-f]{2}", re.IGNORECASE)
MOST_FOLDERS = 6


@lru_cache(256)
def _host(authority: str) -> str:
    return authority.rpartition("@")[2].removeprefix("www.")


def split(url: str) -> tuple[str, str]:
    """The host and the path, with the query. Spellings that a server takes for the same come out the same.

    >>> split("https://www.a.test/%7eann/caf%c3%a9%2f/index.html?q=1#top")
    ('a.test', '/~ann/caf%C3%A9%2F/?q=1')
    """
    if not url.startswith(WEB_SCHEMES):
        return "", url
    authority, _, path = url.partition("#")[0].partition("//")[2].partition("/")
    if "%" in path:
        path = RESPELLED.sub(lambda escaped: quote(unquote_to_bytes(escaped[0]), "!$'()*,:@[]"), path)
        path = ESCAPE.sub(lambda escape: escape[0].upper(), path)
    path, mark, query = f"/{path}".partition("?")
    return _host(authority), (INDEX_FILE.sub("/", path) if "/index.htm" in path else path) + mark + query


def loosely(path: str) -> str:
    """What is left of a file's path however a host serves it.

    >>> {loosely(path) for path in ("/about.html", "/about/", "/about")}
    {'/about'}
    """
    path, mark, query = path.partition("?")
    return LOOSE_ENDING.sub("", path) + mark + query


def bases_of(start: str) -> list[str]:
    """The folders at which a site with this start URL may lie, shortest first.

    >>> bases_of("https://a.test/pr/7"), bases_of("https://a.test/docs/intro.html")
    (['/', '/pr/', '/pr/7/'], ['/', '/docs/', '/docs/intro.html/'])
    """
    names = split(start)[1].partition("?")[0].rstrip("/").split("/")
    return list(accumulate(f"{name}/" for name in names[: MOST_FOLDERS + 1]))


def _below(base: str, paths: Iterable[str]) -> set[str]:
    return {loosely(path[len(base) - 1 :]) for path in paths if f"{path}/".startswith(base)}


def matching_bases(starts: tuple[str, str], old: Collection[str], new: Collection[str]) -> tuple[str, str]:
    """The folder of each start URL below which most pages are the same. In a tie, paths stay as long as they can.

    >>> matching_bases(("https://a.test/docs/", "http://b.test/"), ["/docs/", "/docs/a"], ["/", "/a"])
    ('/docs/', '/')
    >>> matching_bases(("https://a.test/docs/", "http://b.test/"), ["/docs/", "/docs/a"], ["/", "/docs/", "/docs/a"])
    ('/', '/')
    """
    olds, news = (
        {base: _below(base, paths) for base in bases_of(start)} for start, paths in zip(starts, (old, new), strict=True)
    )
    return max(product(olds, news), key=lambda pair: (len(olds[pair[0]] & news[pair[1]]), -len("".join(pair))))
