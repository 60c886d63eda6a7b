"""A canary is a target that worked a moment ago. Requesting it again shows whether its host still answers."""

from collections import deque

KEPT = 3  # Several are kept, since one may stop working by itself, as a single-use link does.


class Canaries:
    def __init__(self) -> None:
        self._pages: deque[str] = deque(maxlen=KEPT)
        self._files: deque[str] = deque(maxlen=KEPT)

    def add(self, url: str, is_page: bool) -> None:
        (self._pages if is_page else self._files).append(url)

    @property
    def best(self) -> str | None:
        """A page is preferred, since other files may come from a cache while the site is down."""
        known = self._pages or self._files
        return known[-1] if known else None

    def take_turns(self) -> None:
        (self._pages or self._files).rotate()
