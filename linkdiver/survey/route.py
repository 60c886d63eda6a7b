"""Which pages of one site the survey visits, and in what order."""

import random
from collections import deque
from collections.abc import Iterable

from linkdiver.model import urls


class Route:
    """The pages after the home page, breadth-first. A level with more links than there are pages left is sampled."""

    def __init__(self, start: str, max_pages: int, max_depth: int) -> None:
        self._level: deque[str] = deque()
        self._below: dict[str, None] = {}  # an ordered set
        self._seen = {start}
        self._home = ""
        self._pages_left, self._levels_left = max_pages - 1, max_depth
        self._chance = random.Random(start)  # so that a second survey of an unchanged site takes the same pages

    def next_url(self) -> str | None:
        if not self._level:  # This level is done, so the next one is chosen.
            found = [url for url in self._below if url not in self._seen]
            chosen = self._chance.sample(range(len(found)), min(len(found), self._pages_left))
            self._level.extend(found[place] for place in sorted(chosen))
            self._seen.update(self._level)
            self._below.clear()
            self._pages_left -= len(chosen)
            self._levels_left -= 1
        return self._level.popleft() if self._level else None

    def arrived(self, url: str, links: Iterable[str]) -> None:
        """Takes a page's final URL and the links on it."""
        self._seen.add(url.partition("#")[0])
        self._home = self._home or _hostname(url)
        if self._levels_left > 0 and self._pages_left > 0:
            subdomain = "." + self._home.removeprefix("www.")
            for link in links:
                if (hostname := _hostname(link)) and (hostname == self._home or hostname.endswith(subdomain)):
                    self._below[link.partition("#")[0]] = None


def _hostname(url: str) -> str:
    parsed = urls.parse(url) if urls.is_web(url) else None
    return parsed.hostname if parsed else ""
