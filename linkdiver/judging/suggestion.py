"""What to write instead of a link to nothing."""

import re
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property

from linkdiver.model import urls

ARCHIVE = "https://web.archive.org/web/"
# A host name where a path was expected. Other endings, such as .md, .py and .sh, are more often files.
BARE_HOST = re.compile(r"(www\.[a-z0-9.-]+|([a-z0-9-]+\.)+(com|org|net|edu|gov|io|dev|info|co\.uk))([/?#]|$)", re.I)
NEIGHBOURS = 50  # on each side in sorted order, which keeps the search linear


def with_forgotten_scheme(href: str) -> str | None:
    """
    >>> with_forgotten_scheme("www.mill.test/flour"), with_forgotten_scheme("notes.md")
    ('https://www.mill.test/flour', None)
    """
    parsed = urls.parse(f"https://{href.strip()}") if BARE_HOST.match(href.strip()) else None
    return parsed.href if parsed else None


class WorkingUrls:
    """The own site's targets that work."""

    def __init__(self, targets: Iterable[str]) -> None:
        self._targets = targets

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._targets)

    @cached_property
    def _by_lower_case(self) -> dict[str, str]:
        return {url.lower(): url for url in self._sorted}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for url in self._sorted:
            by_name.setdefault(_name(url), []).append(url)
        return by_name

    def nearest(self, target: str) -> str | None:
        """The same in another case; else the only one with its name; else one beside it that is spelled much alike."""
        if same := self._by_lower_case.get(target.lower()):
            return same
        if len(moved := self._by_name.get(_name(target), [])) == 1 and not _name(target).startswith("index."):
            return moved[0]
        from rapidfuzz import fuzz, process

        place, folder = bisect(self._sorted, target), _parent(target)
        around = self._sorted[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
        siblings = {url: _stem(url) for url in around if _parent(url) == folder}
        best = process.extractOne(_stem(target), siblings, scorer=fuzz.ratio, score_cutoff=80)
        return best[2] if best else None


def _name(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


def _stem(url: str) -> str:
    return _name(url).lower().rsplit(".", 1)[0]


def _parent(url: str) -> str:
    return url.rstrip("/").rpartition("/")[0]
