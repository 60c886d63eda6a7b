"""Cuts a query into tokens, and says where in it a mistake lies."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linkdiver.errors import InputError
from linkdiver.model.printable import SURROGATE, printable

MAX_LENGTH = 10_000

QUOTED = r'"(?:\\"|[^"])*+"'
TOKEN = re.compile(rf'(?:{QUOTED}|\\"|[^\s"])++|"')
QUOTED_OR_ESCAPED = re.compile(rf'\\"|{QUOTED}')
# Where a brace stands for itself: in quotes, after a backslash, in a character class.
LITERAL = re.compile(rf"{QUOTED}|\\.|\[(?:\\.|[^\]\\])*+\]")
MODIFIER = re.compile(r"([A-Za-z_][\w-]*):", re.ASCII)


class QueryError(InputError):
    """A mistake in a query. The first character has `position` 1."""

    def __init__(self, cause: str, position: int) -> None:
        super().__init__(cause, position)
        self.cause, self.position = printable(cause), position

    def __str__(self) -> str:
        return f"query, position {self.position}: {self.cause}"


class Token(NamedTuple):
    source: str  # as typed, quotes included
    position: int

    @property
    def value(self) -> str:
        r"""
        >>> print(Token(r'"say \"hi\" \d"', 1).value)
        say "hi" \d
        """
        return QUOTED_OR_ESCAPED.sub(_unquoted, self.source)

    @property
    def modifier(self) -> str | None:
        """The word before the first colon, if the token starts with one."""
        match = MODIFIER.match(self.source)
        return match[1] if match else None

    def after_modifier(self) -> "Token":
        modifier, _, rest = self.source.partition(":")
        if not rest:
            raise self.error(f"'{modifier}:' needs a value right after the colon")
        return Token(rest, self.position + len(modifier) + 1)

    def error(self, cause: str, offset: int = 0) -> QueryError:
        return QueryError(cause, self.position + offset)


def _unquoted(match: re.Match[str]) -> str:
    return match[0][1:-1].replace('\\"', '"') if match[0].startswith('"') else match[0]


def _ends_grouping(source: str) -> bool:
    """Whether the token ends with a brace that has no partner in it."""
    bare = LITERAL.sub("_", source)
    return bare.endswith("}") and bare.count("}") > bare.count("{")


def tokenize(text: str) -> Iterator[Token]:
    """The tokens of a query. The braces of a grouping are tokens of their own.

    >>> [token.source for token in tokenize('text:"a b" {regexp:[0-9]{2}} x{2}')]
    ['text:"a b"', '{', 'regexp:[0-9]{2}', '}', 'x{2}']
    """
    if len(text) > MAX_LENGTH:
        raise QueryError(f"a query can have at most {MAX_LENGTH:,} characters", MAX_LENGTH + 1)
    if undecoded := SURROGATE.search(text):
        raise QueryError("this is not a character; check the terminal's encoding", undecoded.start() + 1)
    in_grouping = False
    for match in TOKEN.finditer(text):
        source, position = match[0], match.start() + 1
        if text.startswith('"', match.end()) or source == '"':
            raise QueryError("this quote is never closed", position if source == '"' else match.end() + 1)
        if source.startswith("{"):
            yield Token("{", position)
            source, position, in_grouping = source[1:], position + 1, True
        ends = in_grouping and _ends_grouping(source)
        if inner := source[:-1] if ends else source:
            yield Token(inner, position)
        if ends:
            yield Token("}", match.end())
            in_grouping = False
