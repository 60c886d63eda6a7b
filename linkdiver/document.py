"""A parsed page, stylesheet or sitemap, and the links in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from linkdiver.link_type import LinkType

NOINDEX = re.compile(r"\b(noindex|none)\b", re.IGNORECASE)  # in <meta name=robots> and in X-Robots-Tag
Likeness = tuple[int, int]  # see `missing_pages.likeness`


class Kind(StrEnum):
    PAGE = auto()
    STYLESHEET = auto()
    SITEMAP = auto()


class Role(StrEnum):
    """How far a link's fate follows its target's."""

    PLAIN = auto()
    GUESS = auto()  # no browser requests it of its own accord, so it is at worst a warning
    NOT_A_GET = auto()
    MIXED = auto()  # an http script, style or frame on an https page


class Need:
    """What is wanted of a target's body, as bits. Plain ints, because enum flags are too slow to use per link."""

    STATUS = 0
    ANCHORS = 1
    STYLESHEET = 2
    PAGE = 4
    SITEMAP = 8
    RENDERED = 16  # as a browser shows it, once its scripts have run
    BODY = 32  # whatever it is, for one of our own components
    LIKENESS = 64  # to compare it with the page that its host gives for a missing one


class Element(NamedTuple):
    """What the markup says about a link. Thousands of links share one."""

    tag: str
    attribute: str
    type: LinkType | None = None  # None where only the target can tell
    role: Role = Role.PLAIN
    visible: bool = True

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_element, tuple(self)

    @property
    def navigates(self) -> bool:
        """Whether the target is shown as a page, so that a fragment names a place in it."""
        return self.type in (None, LinkType.PAGE, LinkType.FRAME)


@lru_cache(1024)
def shared_element(tag: str, attribute: str, type: LinkType | None, role: Role, visible: bool) -> Element:
    """One object for equal elements, which makes them cheap to send and to compare."""
    return Element(tag, attribute, type, role, visible)


class Link(NamedTuple):
    href: str
    url: str
    tag: str
    attribute: str
    type: LinkType | None
    line: int | None
    text: str
    visible: bool


@dataclass(slots=True)
class Links:
    """A document's links, as columns: an object for each of a million links would cost more than the crawl."""

    hrefs: Sequence[str] = ()
    urls: Sequence[str] = ()
    elements: Sequence[Element] = ()
    lines: Sequence[int | None] = ()
    texts: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.urls)

    def __getstate__(self) -> tuple[str, Sequence[Element], Sequence[int | None]]:
        # One string pickles several times faster than many. Parsers replace NUL, so no text holds one.
        return "\0".join(chain(self.hrefs, self.urls, self.texts)), self.elements, self.lines

    def __setstate__(self, state: tuple[str, Sequence[Element], Sequence[int | None]]) -> None:
        joined, self.elements, self.lines = state
        strings, count = joined.split("\0"), len(self.lines)
        self.hrefs, self.urls, self.texts = (strings[start * count : (start + 1) * count] for start in range(3))

    def __iter__(self) -> Iterator[Link]:
        columns = zip(self.hrefs, self.urls, self.elements, self.lines, self.texts, strict=True)
        for href, url, element, line, text in columns:
            yield Link(href, url, element.tag, element.attribute, element.type, line, text, element.visible)


@dataclass(slots=True)
class Document:
    kind: Kind
    links: Links = field(default_factory=Links)
    leads: dict[str, int] = field(default_factory=dict)  # each target to request, with the Need that its links have
    logins: dict[str, str] = field(default_factory=dict)  # Authorization headers, from links that hold a password
    title: str | None = None
    anchors: list[str] = field(default_factory=list)
    refresh: str | None = None  # where an instant <meta refresh> sends the visitor
    canonical: str | None = None
    noindex: bool = False
    has_scripts: bool = False
    likeness: Likeness | None = None
    is_shell: bool = False  # it has scripts, and next to nothing without them
