"""What each detector provides."""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple, Protocol

from linkdiver.model.document import Document

DOUBTFUL_PAGES = 300  # that look like part of a trap though their texts differ, before they are taken for one


class Trap(NamedTuple):
    pattern: str  # in plain words
    cure: str  # options
    hides_pages: bool  # whether real pages may be among those left out


class Detector(Protocol):
    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        """Sees each crawled page, before its leads become known."""

    def suspects(self, url: str) -> bool:
        """Whether `learn` will need this page's likeness, to tell a copy from a real page that only looks like one."""
        return False

    def catches(self, url: str) -> Trap | None: ...


def text_of(url: str, document: Document) -> int | str:
    """What a page shares with its copies. One whose likeness was not read is a copy of none."""
    return document.likeness[1] if document.likeness else url


def literal(text: str) -> str:
    return re.sub(r"[.^$*+?()[\]{}|\\]", r"\\\g<0>", text)


def excluding(pattern: str) -> str:
    return f"--exclude {shlex.quote(pattern)}"


def series_of(url: str) -> str:
    r"""A regexp for the URLs that differ from this one only in their numbers.

    >>> print(series_of("https://a1.test/cal.php?y=2031&m=05"))
    /cal\.php\?y=-?[0-9]+&m=-?[0-9]+$
    """
    return re.sub(r"(?<==)-?[0-9]+|[0-9]+", _any_number, literal(url[url.find("/", 8) :])) + "$"


def _any_number(found: re.Match[str]) -> str:
    return "-?[0-9]+" if found.string[found.start() - 1] == "=" else "[0-9]+"
