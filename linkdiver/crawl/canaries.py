"""Targets that worked a moment ago, and so can show whether their host still answers."""

from collections import deque

KEPT = 3  # one may stop working for reasons of its own, as a link that is good for one visit does


class Canaries:
    def __init__(self) -> None:
        self._pages: deque[str] = deque(maxlen=KEPT)
        self._files: deque[str] = deque(maxlen=KEPT)

    def add(self, url: str, is_page: bool) -> None:
        (self._pages if is_page else self._files).append(url)

    @property
    def best(self) -> str | None:
        """A page if there is one, since other files may come from a cache while the site is down."""
        known = self._pages or self._files
        return known[-1] if known else None

    def take_turns(self) -> None:
        (self._pages or self._files).rotate()
