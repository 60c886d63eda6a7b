"""The cookies that sites set during a run. The coordinator passes them on, so that all workers are one visitor."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from linkdiver.crawl.cookie_jar import Jar
from linkdiver.model import urls
from linkdiver.model.domains import domain_of
from linkdiver.net.endpoint import Endpoint
from linkdiver.options.saved_state import SavedState

PER_DOMAIN = 180  # Chromium keeps as many cookies for one domain.
ATTRIBUTE = re.compile(rb";\s*(path|domain)\s*=\s*([^;\s]+)", re.IGNORECASE)


class SetCookie(NamedTuple):
    url: str
    line: bytes
    number: int = 0  # its place in the log

    @property
    def identity(self) -> tuple[bytes, bytes | str, bytes | str]:
        """A later cookie with the same identity replaces this one."""
        given = {name.lower(): value for name, value in ATTRIBUTE.findall(self.line)}
        domain, path = given.get(b"domain") or urls.origin_of(self.url), given.get(b"path") or urls.folder_of(self.url)
        return self.line.partition(b"=")[0], domain, path


def _domain(url: str) -> str:
    return domain_of(Endpoint.of(url).hostname)


class CookieLog:
    def __init__(self) -> None:
        self._by_domain: dict[str, dict[object, SetCookie]] = defaultdict(dict)  # oldest first
        self._numbers = count(1)

    def add(self, cookies: Iterable[SetCookie]) -> None:
        for cookie in cookies:
            kept = self._by_domain[_domain(cookie.url)]
            kept.pop(cookie.identity, None)
            kept[cookie.identity] = cookie._replace(number=next(self._numbers))
            if len(kept) > PER_DOMAIN:
                del kept[next(iter(kept))]

    def bearing_on(self, url: str) -> list[SetCookie]:
        """Returns the cookies that may be sent to this URL. The worker's jar decides which are."""
        return list(self._by_domain.get(_domain(url), {}).values()) if self._by_domain else []


class SharedJar(Jar):
    """A worker's jar, which exchanges cookies with the coordinator's log."""

    def __init__(self, saved: SavedState) -> None:
        super().__init__(saved)
        self._new: list[SetCookie] = []
        self._learnt: dict[object, int] = {}

    def set(self, url: str, lines: list[bytes]) -> None:
        self._new += [SetCookie(url, line) for line in lines]
        super().set(url, lines)

    def take_new(self) -> list[SetCookie]:
        """The cookies that were set here since the last call."""
        new, self._new = self._new, []
        return new

    def learn(self, cookies: Iterable[SetCookie]) -> None:
        for cookie in cookies:
            if cookie.number > self._learnt.get(identity := cookie.identity, 0):
                self._learnt[identity] = cookie.number
                super().set(cookie.url, [cookie.line])
