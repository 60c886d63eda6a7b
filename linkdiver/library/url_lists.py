"""Resolves and filters URLs that are given as strings."""

import re
from collections.abc import Iterable
from types import NoneType

import can_ada

from linkdiver.exception import BaseUrlNotExists
from linkdiver.library.arguments import list_of, require
from linkdiver.model.urls import join, parse

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*(?=:)", re.ASCII | re.IGNORECASE)
# What a list of URLs keeps: not a place in the page, a script, or a template's placeholder.
RAW_VALID = re.compile(r"(?!#|javascript:)[^ \r\n<>^`{|}]+", re.ASCII | re.IGNORECASE)


def absolute_base(base_url: str | None) -> str:
    """The base in a browser's spelling, if references can be resolved against it."""
    require("base_url", base_url, str, NoneType)
    if not base_url:
        raise BaseUrlNotExists("there is no base URL; pass base_url")
    # A reference cannot be resolved against a URL that has no folders, such as `mailto:a` or `localhost:8000`.
    if not join(base_url, ".") or not (parsed := parse(base_url)):
        raise BaseUrlNotExists(f"the base URL {base_url!r} is not absolute; pass base_url, such as 'https://a.test/'")
    return parsed.href


def is_valid(url: str) -> bool:
    parsed = parse(url)
    return bool(parsed and (parsed.hostname or parsed.pathname))


def make_url_absolute(base_url: str, url: str) -> str:
    """A URL resolved as a browser would. One that cannot be parsed stays as written.

    >>> make_url_absolute("https://bakery.test/shop/", "../theme")
    'https://bakery.test/theme'
    """
    require("url", url, str)
    return make_urls_absolute(base_url, [url])[0]


def make_urls_absolute(base_url: str, urls: Iterable[str]) -> list[str]:
    """`make_url_absolute` for each URL."""
    base = absolute_base(base_url)
    return [join(base, url) or url for url in list_of("urls", urls, str)]


# surflink's spelling.
make_url_absoulute = make_url_absolute
make_urls_absoulute = make_urls_absolute


def _scheme(url: str) -> str:
    found = SCHEME.match(url.lstrip())
    return found[0].lower() if found else ""


def _hostname(url: str) -> str:
    parsed = parse(f"https:{url}" if url.startswith("//") else url)
    return parsed.hostname.lower().strip("[]") if parsed else ""


def filter_urls_by_scheme(urls: Iterable[str], scheme: str) -> list[str]:
    """The URLs with this scheme, in any letter case."""
    require("scheme", scheme, str)
    return [url for url in list_of("urls", urls, str) if _scheme(url) == scheme.lower()]


def filter_urls_by_hostname(urls: Iterable[str], hostname: str) -> list[str]:
    """The URLs on this host, whatever their port. A subdomain is another host."""
    require("hostname", hostname, str)
    wanted = (can_ada.idna_encode(hostname).decode() or hostname).strip("[]")
    return [url for url in list_of("urls", urls, str) if _hostname(url) == wanted]


def filter_valid_urls(urls: Iterable[str]) -> list[str]:
    """The URLs that have a scheme, and a host or a path."""
    return list(filter(is_valid, list_of("urls", urls, str)))


def filter_raw_valid_urls(raw_urls: Iterable[str]) -> list[str]:
    """The values that the `extract_*` functions would keep, relative ones too."""
    return list(filter(RAW_VALID.fullmatch, list_of("raw_urls", raw_urls, str)))
