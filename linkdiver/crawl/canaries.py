"""A canary is an address whose answer we know. Requesting it again shows whether its host still answers."""

from collections import deque
from itertools import count

KEPT = 3  # Several are kept, since one may stop working by itself, as a single-use link does.
MISSING_FOR_GOOD = 5  # After so many 404s the start page takes over, since a deploy may have removed the others.


class Canaries:
    def __init__(self) -> None:
        self._pages: deque[str] = deque(maxlen=KEPT)
        self._files: deque[str] = deque(maxlen=KEPT)
        self._first: str | None = None
        self._times_missing = 0
        self._numbers = count(1)
        self.made_up: str | None = None  # The host has answered this made-up path as a healthy site does.
        self.has_cache = False

    def add(self, url: str, is_page: bool) -> None:
        (self._pages if is_page else self._files).append(url)
        self._first = self._first or url

    @property
    def working(self) -> str | None:
        """A target that worked a moment ago. A page is preferred, since files may be served from elsewhere."""
        known = self._pages or self._files
        return known[-1] if known else None

    @property
    def pages_prove_nothing(self) -> bool:
        """Whether a cache may serve them while the server behind it refuses us, and we have a better test."""
        return self.has_cache and bool(self.made_up)

    def choose(self) -> str | None:
        """Each made-up path is new, since a cache may keep a 404 too."""
        return f"{self.made_up}{next(self._numbers)}" if self.pages_prove_nothing else self.working

    def is_made_up(self, url: str) -> bool:
        return bool(self.made_up and url.startswith(self.made_up))

    def take_turns(self, is_missing: bool) -> None:
        (known := self._pages or self._files).rotate()
        self._times_missing += is_missing
        if is_missing and self._first and self._times_missing % MISSING_FOR_GOOD == 0:
            known.append(self._first)
