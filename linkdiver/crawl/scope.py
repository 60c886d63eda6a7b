"""Which targets belong to the own site, which of those are crawled, and which are not requested at all."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import can_ada

from linkdiver.detect.logout import is_logout
from linkdiver.model import Reason, urls
from linkdiver.model.domains import domain_of
from linkdiver.options.check import Options

SITEMAP = re.compile(r"sitemap|\.xml(\.gz)?$", re.IGNORECASE)


@lru_cache(4096)
def _hostname(origin: str) -> str:
    return can_ada.parse(origin).hostname


# Two web URLs are in the same scope if they have the same key.
KEY_BY_SCOPE: dict[str, Callable[[str], str]] = {
    "path": urls.origin_of,
    "origin": urls.origin_of,
    "host": lambda url: _hostname(urls.origin_of(url)),
    "domain": lambda url: domain_of(_hostname(urls.origin_of(url))),
}


class Scope:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._key = KEY_BY_SCOPE[options.scope]
        self._starts = list(options.start_urls)
        self.requested_starts = set(self._starts)
        self.moves: list[tuple[str | None, str]] = []  # Workers repeat these on their own copy.
        self.has_login = options.has_credentials and not options.folder
        self.logins: dict[str, str] = {}  # These are the Authorization headers from links that hold a password.
        self._logouts: set[str] = set()
        self._update()

    def _update(self) -> None:
        self._keys = set(map(self._key, self._starts))
        self._origins = set(map(urls.origin_of, self.requested_starts))
        self._folders = tuple(map(urls.folder_of, self._starts))

    def move_start(self, old: str | None, new: str) -> None:
        """A start URL has redirected, or, if `old` is None, sends its visitors on by other means."""
        if not self._options.folder and urls.is_web(new):
            self._starts = [start for start in self._starts if start != old] + [new]
            self.requested_starts.add(new)
            self.moves.append((old, new))
            self._update()

    def avoid_logouts(self, links: Iterable[tuple[str, str]]) -> None:
        """Takes the page and the URL of each link whose text says that it logs out."""
        for page, url in links:
            if (target := self._options.rewrites.target(url)) != page:  # Otherwise a script does the work.
                self._logouts.add(target)

    def is_own(self, url: str) -> bool:
        if self._options.folder:
            return url.startswith(self._folders) or url + "/" in self._folders
        if not url.startswith(urls.WEB_SCHEMES):
            return False
        return urls.origin_of(url) in self._origins or (urls.is_web(url) and self._key(url) in self._keys)

    def crawls(self, url: str) -> bool:
        """Whether the links in this web target are followed."""
        if self._options.folder or self._options.scope == "path":
            return url.startswith(self._folders)
        return self._key(url) in self._keys

    def excludes(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self._options.exclude)

    def _includes(self, url: str) -> bool:
        """Sitemaps count as included, since a user who asks for them would not think of listing them."""
        is_sitemap = self._options.sitemap and SITEMAP.search(url)
        return bool(is_sitemap) or any(pattern.search(url) for pattern in self._options.include)

    def reason_to_skip(self, url: str) -> Reason | None:
        """Why this target is not to be requested."""
        if url in self.requested_starts:
            return None
        options = self._options
        if self.excludes(url):
            return Reason.EXCLUDED
        if not urls.is_web(url):
            return Reason.SCHEME if can_ada.can_parse(url) else Reason.INVALID_URL
        if options.include and not self._includes(url):
            return Reason.EXCLUDED
        if options.no_external and not self.is_own(url):
            return Reason.EXTERNAL
        if self.has_login and (url in self._logouts or is_logout(url[len(urls.origin_of(url)) :])):
            return Reason.LOGOUT
        return None
