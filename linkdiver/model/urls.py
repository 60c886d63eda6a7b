"""Reads URLs as browsers do, and finds the target that each one stands for."""

import re
from dataclasses import dataclass
from functools import cached_property

import can_ada

from linkdiver.model.patterns import Patterns

WEB_SCHEMES = ("http://", "https://")
THIS_MACHINE = re.compile(r"(([\w.-]+\.)?localhost|127(\.[0-9]+){3}|\[::1])(:[0-9]+)?(/|$)", re.IGNORECASE)


def parse(url: str) -> can_ada.URL | None:
    try:
        return can_ada.parse(url)
    except (ValueError, TypeError):  # A lone surrogate raises the TypeError.
        return None


def spelled(url: can_ada.URL) -> str:
    """Writes a URL as Chromium does, which escapes two more characters in a path than can_ada.

    >>> spelled(can_ada.parse("https://a.test/a|b^c?d|e"))
    'https://a.test/a%7Cb%5Ec?d|e'
    """
    href = url.href
    if ("|" in href or "^" in href) and href.startswith(WEB_SCHEMES):
        url.pathname = url.pathname.replace("|", "%7C").replace("^", "%5E")
        return url.href
    return href


def join(base: str, reference: str) -> str | None:
    r"""Returns the absolute form of a reference, or None if a browser could not parse it.

    >>> join("https://a.test/x/y", " ..\\a b?c#d"), join("https://a.test/", "http://[oops")
    ('https://a.test/a%20b?c#d', None)
    """
    try:
        return spelled(can_ada.parse(base) + reference)
    except (ValueError, TypeError):
        return None


def is_web(url: str) -> bool:
    """Tells whether this is an address that we could request."""
    return url.startswith(WEB_SCHEMES) and can_ada.can_parse(url)


def origin_of(url: str) -> str:
    """Returns the origin of an http or https URL, which must be normalised as by `join`.

    >>> origin_of("https://a.test:8443/x?y")
    'https://a.test:8443'
    """
    return url[: url.find("/", 8)]


def host_of(url: str) -> str | None:
    """
    >>> host_of("https://a.test:8443/x"), host_of("mailto:a@a.test")
    ('a.test:8443', None)
    """
    parsed = parse(url)
    return (parsed and parsed.host) or None


def is_this_machine(address: str) -> bool:
    """Tells whether a URL, given without its scheme, names localhost or a loopback address.

    >>> [is_this_machine(address) for address in ("shop.localhost:80/a", "[::1]", "localhost.a.test/")]
    [True, True, False]
    """
    return THIS_MACHINE.match(address) is not None


def up_to_path(url: str) -> str:
    """
    >>> up_to_path("https://a.test/x?y#z"), up_to_path("https://a.test/x#y?z")
    ('https://a.test/x', 'https://a.test/x')
    """
    return url.partition("#")[0].partition("?")[0]


def folder_of(url: str) -> str:
    """
    >>> folder_of("https://a.test/docs/intro?from=/home")
    'https://a.test/docs/'
    """
    return url[: url.partition("?")[0].rfind("/") + 1]


def without_password(text: str) -> str:
    """Removes the user name and password from text that need not be a valid URL.

    >>> without_password("http://ann:salt@[oops")
    'http://[oops'
    """
    return re.sub(r"(?<=//)[^/@:]*:[^/]*@", "", text)


def as_shown(typed: str) -> str:
    """Makes a mistyped address safe for an error message. Anything before an @ may be a password, so it is hidden.

    >>> as_shown("ann:s/a#lt@a.test/"), as_shown("a.test:x")
    ('…@a.test/', 'a.test:x')
    """
    _, at, rest = typed.rpartition("@")
    return f"…@{rest}" if at else rest


def split_login(url: str) -> tuple[str, str | None]:
    """Returns a URL without its user name and password, and the Authorization header that they stand for.

    >>> split_login("https://ann:s%40lt@a.test/")
    ('https://a.test/', 'Basic YW5uOnNAbHQ=')
    """
    if "@" not in url or not (parsed := parse(url)) or not parsed.has_credentials():
        return url, None
    from urllib.parse import unquote

    from w3lib.http import basic_auth_header

    header = basic_auth_header(unquote(parsed.username), unquote(parsed.password), "utf-8").decode()
    parsed.username = parsed.password = ""
    return parsed.href, header


@dataclass(frozen=True)
class Rewrites:
    """Applies --strip-param and --remap, the user's rules for which target a URL stands for."""

    strip_params: tuple[str, ...] = ()
    remaps: tuple[tuple[re.Pattern[str], str], ...] = ()

    def target(self, url: str) -> str:
        """
        >>> Rewrites(("sid",)).target("https://a.test/?sid=1&page=2#top")
        'https://a.test/?page=2'
        """
        target = self.hop(url)
        if self.strip_params and any(name in target for name in self.strip_params):
            from w3lib.url import url_query_cleaner

            target = url_query_cleaner(target, self.strip_params, remove=True, unique=False)
            for name in self.strip_params:  # A parameter may also be in the path: /shop;jsessionid=1.
                target = re.sub(rf";{re.escape(name)}=[^/;?&]*", "", target)
        return target

    def hop(self, url: str) -> str:
        """Returns a redirect's target. No parameter is stripped, since the server would redirect to add it again."""
        # Servers never see the fragment, so /faq#billing and /faq#login need only one fetch.
        target = url.partition("#")[0]
        if self.remaps and (pattern := self._patterns.first(target)):
            remapped = pattern.sub(self._replacements[pattern], target, count=1)
            return split_login(join(target, remapped) or remapped)[0].partition("#")[0]
        return target

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(pattern for pattern, _ in self.remaps)

    @cached_property
    def _replacements(self) -> dict[re.Pattern[str], str]:
        return dict(reversed(self.remaps))  # The first of two rules with the same regexp wins.
