"""Finds an address in any of its spellings: as it is stored, as it is shown, or as someone types it."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

from linkdiver.model import urls
from linkdiver.model.readable import readable

ANY_SITE = ("https://site.invalid", "http://site.invalid")
SCHEME = re.compile("[a-z][a-z0-9+.-]*:", re.IGNORECASE)
PATH = re.compile(r"/(?![/\\])")
PARTS = re.compile(r"((?:[^/?#]*//[^/?#]*)?)([^?]*)(.*)", re.DOTALL)
URL_AS_WORD = re.compile(r"(?<![^\s(])https?://\S+")
BETWEEN_PARAMETERS = re.compile("([&=])")


class Target(NamedTuple):
    """A URL without its fragment. It is decoded only after it has been cut at its delimiters, so `%2F` is no `/`."""

    origin: bytes
    path: tuple[bytes, ...]
    query: tuple[bytes, ...]


@lru_cache(16)  # A target's fragments come in a row.
def _target(url: str) -> Target:
    origin, path, query = PARTS.match(url).groups()  # type: ignore[union-attr]  # It matches any text.
    pieces = path.split("/"), BETWEEN_PARAMETERS.split(query.replace("+", " "))
    return Target(unquote_to_bytes(origin), *(tuple(map(unquote_to_bytes, each)) for each in pieces))


class Address:
    """A whole URL, or a path on the own site. Without a fragment, it stands for its target with any.

    >>> cafe = Address("/café/c++?q=a b")
    >>> [cafe.matches(f"https://a.test/caf%c3%a9{rest}", True) for rest in ("/c%2B%2B?q=a+b#x", "%2Fc++?q=a+b")]
    [True, False]
    """

    def __init__(self, typed: str) -> None:
        self._is_path = bool(PATH.match(typed))
        # A link that no browser can read is stored as it is written.
        spellings = {typed, *(urls.join(base, typed) or typed for base in (ANY_SITE if typed[0] == "/" else [typed]))}
        targets = [urls.split_login(url)[0].partition("#")[0] for url in spellings]
        self._targets = set(map(self._compared, targets))
        self._names = {_target(url).path[-1].decode(errors="replace") for url in targets}
        _, mark, fragment = typed.partition("#")
        self._fragment = unquote_to_bytes(mark + fragment)

    def _compared(self, url: str) -> object:
        return _target(url)[self._is_path :]

    def has_target_of(self, url: str, internal: bool) -> bool:
        target = url.partition("#")[0]
        # Most URLs are told apart by their last name, which saves decoding them.
        if (self._is_path and not internal) or ("%" not in target and not any(map(target.__contains__, self._names))):
            return False
        return self._compared(target) in self._targets

    def matches(self, url: str, internal: bool) -> bool:
        _, mark, fragment = url.partition("#")
        return self.has_target_of(url, internal) and self._fragment in (b"", unquote_to_bytes(mark + fragment))


def is_address(text: str) -> bool:
    return text.startswith("/") or SCHEME.match(text) is not None


def spelled_within(sentence: str) -> str:
    """Spells each URL in it for people. A regexp has to match the stored spelling, so one in quotes stays.

    >>> spelled_within("See http://a.test/caf%C3%A9, or pass --exclude '^http://a.test/caf%C3%A9'")
    "See http://a.test/café, or pass --exclude '^http://a.test/caf%C3%A9'"
    """
    return URL_AS_WORD.sub(lambda url: readable(url[0]), sentence)


def address_filter(address: str) -> str:
    """The filter that keeps exactly the links to this address. It is one word, with nothing to quote.

    >>> address_filter('https://a.test/caf%C3%A9 "au lait"')
    'url:https://a.test/café%20%22au%20lait%22'
    """
    shown = readable(urls.split_login(address)[0])
    return "url:" + "".join(char if char.isprintable() and char not in ' "' else quote(char) for char in shown)


def page_filter(page: str) -> str:
    r"""The filter that keeps the links on one page, whose URL is spelled as it is stored.

    >>> print(page_filter("https://a.test/c++?x"))
    page:^https://a\.test/c\+\+\?x$
    """
    return f"page:^{re.escape(page)}$"


def search(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    """Looks in a URL or a host. Those are stored in ASCII, so a pattern with other letters also looks in them decoded.

    >>> [bool(search(re.compile("bü"), text)) for text in ("https://a.test/b%C3%BCro", "xn--bcher-kva.test", "bu")]
    [True, True, False]
    """
    if (match := pattern.search(text)) or pattern.pattern.isascii() or not ("%" in text or "xn--" in text):
        return match
    scheme = "" if ":/" in text else "http://"
    shown = readable(scheme + text, own_hosts=text).removeprefix(scheme)  # The text contains its host.
    return pattern.search(shown) or pattern.search(unquote(shown))
