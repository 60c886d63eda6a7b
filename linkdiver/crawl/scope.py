"""Which targets belong to the own site, which of those are crawled, and which are not requested at all."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

import can_ada

from linkdiver.detect.action import is_action
from linkdiver.detect.logout import is_logout, says_logout
from linkdiver.model import Document, Element, Reason, Role, urls
from linkdiver.model.domains import domain_of
from linkdiver.model.outlinks import need_of
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState

SITEMAP = re.compile(r"sitemap|\.xml(\.gz)?$", re.IGNORECASE)
NOTHING_SAVED = SavedState([], [])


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


def _twins(url: str) -> list[str]:
    """The same address under either scheme, with and without `www.`."""
    rest = url.partition("//")[2].removeprefix("www.")
    return [scheme + www + rest for scheme in urls.WEB_SCHEMES for www in ("", "www.")]


def _typed_folder(typed: str, end: str) -> str:
    """`end` is where its redirects lead, which shows whether its last segment is a folder.

    >>> [_typed_folder("https://a.test/docs", f"https://a.test/{end}") for end in ("en/docs/intro", "home")]
    ['https://a.test/docs/', 'https://a.test/']
    """
    folder = urls.folder_of(typed)
    name = urls.up_to_path(typed).removeprefix(folder)
    return f"{folder}{name}/" if name and name in urls.folder_of(end).split("/")[3:] else folder


class Scope:
    def __init__(self, options: Options, saved: SavedState = NOTHING_SAVED) -> None:
        self._options = options
        self._key = KEY_BY_SCOPE[options.scope]
        self._ends = {start: start for start in options.start_urls}  # This says where each start URL has led so far.
        self.requested_starts = set(self._ends)
        self.moves: list[tuple[str | None, str]] = []  # Workers repeat these on their own copy.
        self.has_login = options.has_credentials and not options.folder
        self.logins: dict[str, str] = {}  # These are the Authorization headers from links that hold a password.
        self._cookie_domains = tuple({"." + cookie.domain.lstrip(".") for cookie in saved.cookies})
        self._logouts: set[str] = set()
        self._actions: set[str] = set()
        self._update()

    def _update(self) -> None:
        ends = list(map(urls.folder_of, self._ends.values()))
        self._named_folders = folders = [*ends, *map(_typed_folder, self._ends, self._ends.values())]
        self._named_origins = set(map(urls.origin_of, folders))
        if not (self._options.folder or self._options.scope == "origin"):
            folders = [twin for folder in folders for twin in _twins(folder) if urls.is_web(twin)]
        self._folders = tuple(dict.fromkeys(folders))
        self._keys = set(map(self._key, folders))
        self._origins = set(map(urls.origin_of, (*self.requested_starts, *folders)))

    def move_start(self, old: str | None, new: str) -> None:
        """A start URL has redirected, or, if `old` is None, sends its visitors on by other means."""
        if not self._options.folder and urls.is_web(new):
            moved = {start: new for start, end in self._ends.items() if end == old}
            self._ends |= moved or {new: self._ends.get(new, new)}
            self.requested_starts.add(new)
            self.moves.append((old, new))
            self._update()

    def is_twin(self, url: str) -> bool:
        """Whether it differs from the origin of a start page only by its scheme or by `www.`."""
        origin = urls.origin_of(url)
        return origin not in self._named_origins and not self._named_origins.isdisjoint(_twins(origin))

    def original_of(self, url: str) -> str | None:
        """For a page on a twin, the same address in a start page's folder."""
        if not self.is_twin(url):
            return None
        return next((twin for folder in self._named_folders for twin in _twins(url) if twin.startswith(folder)), None)

    def has_credentials_for(self, url: str) -> bool:
        """Whether a request for this target may act in the user's name."""
        options = self._options
        if not (options.has_credentials and urls.is_web(url)):
            return False
        if self.is_own(url):  # It may have traded the credentials for a session of its own.
            has_headers = any(self.is_own(origin + "/") for origin in options.origin_headers)
            return self.has_login and bool(has_headers or options.cookies or options.storage_state)
        origin = urls.origin_of(url)
        return origin in options.origin_headers or f".{_hostname(origin)}".endswith(self._cookie_domains)

    def withholds(self, element: Element, target: str) -> bool:
        """Whether the target is not requested for a link from this element, although it may be for another."""
        return element.may_act and self.has_credentials_for(target)

    def learn(self, page: str, document: Document) -> None:
        """Notes the document's logins, logouts and actions, and takes the withheld targets out of its outlinks."""
        self.logins.update(document.logins)
        if not self._options.has_credentials:
            return
        rows, target_of = list(document.links.rows()), self._options.rewrites.target
        self.avoid_logouts((page, url) for _, url, _, _, text in rows if says_logout(text))
        self.avoid_actions((page, url) for _, url, element, _, _ in rows if element.role is Role.CONFIRMED)
        if acting := {target_of(url) for _, url, element, _, _ in rows if element.may_act}:
            plain = (url for _, url, element, _, _ in rows if not element.may_act and need_of(element) is not None)
            for target in filter(self.has_credentials_for, acting.difference(map(target_of, plain))):
                document.outlinks.pop(target, None)

    def avoid_actions(self, links: Iterable[tuple[str, str]]) -> None:
        """Takes the page and the URL of each link that asks for a confirmation. No other link gets it requested."""
        for page, url in links:
            if (target := self._options.rewrites.target(url)) != page:
                self._actions.add(target)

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
        if self._options.sources:  # Only the sources are read, and the crawl starts at each.
            return False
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
        if options.include and not self._includes(url) and not (options.sources and self.is_own(url)):
            return Reason.EXCLUDED
        if options.no_external and not self.is_own(url):
            return Reason.EXTERNAL
        if self.has_login and (url in self._logouts or is_logout(url[len(urls.origin_of(url)) :])):
            return Reason.LOGOUT
        if self.has_credentials_for(url) and (url in self._actions or is_action(url)):
            return Reason.ACTION
        return None
