"""Defines a trap and the interface of a detector, and builds the options that avoid a trap."""

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple, Protocol

from linkdiver.model import Document, LinkType

SIMILAR_PAGES = 300  # Similar pages whose texts differ may be real, so it takes this many to suspect a trap.
SHOWN = (LinkType.IMAGE, LinkType.VIDEO, LinkType.AUDIO, LinkType.FRAME)


class Trap(NamedTuple):
    pattern: str  # This describes the trap to the user.
    cure: str  # These command-line options avoid it.
    hides_pages: bool  # If real pages may be among those left out, the run cannot be green.


class Detector(Protocol):
    def learn(self, url: str, document: Document, is_known: Callable[[str], bool]) -> None:
        """Sees each crawled page, before its links count as known."""

    def suspects(self, url: str) -> bool:
        """Tells whether `learn` will need a digest of this page's text, to tell a copy from a similar real page."""
        return False

    def catches(self, url: str) -> Trap | None: ...


def content_of(url: str, document: Document, without_session: Callable[[str], str] = str) -> int:
    """Returns a digest of the page's text and images. If its text was not read, the page equals no other."""
    if not document.likeness:
        return hash(url)
    # The likeness leaves out long ids, and those are all that tells the images of a gallery apart.
    images = (without_session(href) for href, _, element, _, _ in document.links.rows() if element.type in SHOWN)
    return hash((document.likeness[1], *images))


def literal(text: str) -> str:
    return re.sub(r"[.^$*+?()[\]{}|\\]", r"\\\g<0>", text)


def excluding(pattern: str) -> str:
    return f"--exclude {shlex.quote(pattern)}"


def series_of(url: str) -> str:
    r"""Returns a regexp for the URLs that differ from this one only in their numbers.

    >>> print(series_of("https://a1.test/cal.php?y=2031&m=05"))
    /cal\.php\?y=-?[0-9]+&m=-?[0-9]+$
    """
    return re.sub(r"(?<==)-?[0-9]+|[0-9]+", _any_number, literal(url[url.find("/", 8) :])) + "$"


def _any_number(found: re.Match[str]) -> str:
    return "-?[0-9]+" if found.string[found.start() - 1] == "=" else "[0-9]+"
