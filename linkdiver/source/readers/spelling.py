"""A URL as a source file spells it."""

import re
from enum import Enum, auto
from typing import NamedTuple

NOT_A_LINE_END = re.compile(r"[^\r\n]")


class Syntax(Enum):
    """What stands around a URL, which decides the characters that would end it."""

    MARKDOWN = auto()  # the destination of a link
    HTML = auto()  # the value of an attribute
    PLAIN = auto()  # running text, reStructuredText, CSS, configuration or code


class Spelling(NamedTuple):
    href: str  # without the escapes of its language
    start: int
    end: int
    syntax: Syntax = Syntax.PLAIN
    text: str = ""  # the link's words, if the source shows them
    label: str = ""  # the name that it is defined under, if links refer to it by one
    is_link: bool = True  # A definition is not; only its uses are.
    is_part: bool = False  # A template makes the whole URL from it.
    is_menu: bool = False  # It stands among a page's content, but every page may show it.


class Use(NamedTuple):
    """A link that refers to a definition."""

    start: int
    label: str
    text: str


def label_of(written: str) -> str:
    return " ".join(written.split()).casefold()


def blank(found: re.Match[str]) -> str:
    """Takes a match out of a text, while all else keeps its offset and its line."""
    return NOT_A_LINE_END.sub(" ", found[0])
