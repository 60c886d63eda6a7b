"""Reads each kind of filter value into an SQL condition, whose values are bound, or a test of a link's own text."""

import re
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from linkdiver.errors import did_you_mean
from linkdiver.query.tokens import Token

BOOLEANS = {"true": 1, "t": 1, "1": 1, "false": 0, "f": 0, "0": 0}
COMPARISON = re.compile(r"(>=|<=|>|<|)([0-9]{1,9})")
STATUS = re.compile(r"([1-5])xx|[0-9]{1,9}", re.IGNORECASE)
# JavaScript's (?<name>…), which Python spells (?P<name>…). Escapes and classes are matched so as to pass over them.
NAMED_GROUP = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]|(\(\?<)(?=\w+>)")

Test = Callable[[str], object]  # It keeps a link if its result is true.


class Condition(NamedTuple):
    sql: str
    values: tuple[str | int, ...] = ()


def joined(operator: str, conditions: Iterable[Condition]) -> Condition:
    """
    >>> joined("OR", [Condition("a = ?", (1,)), Condition("b")])
    Condition(sql='(a = ?) OR (b)', values=(1,))
    """
    parts = list(conditions)
    sql = f" {operator} ".join(f"({part.sql})" for part in parts)
    return Condition(sql or "TRUE", tuple(value for part in parts for value in part.values))


def unknown(what: str, word: str, known: Iterable[str]) -> str:
    return f"unknown {what} '{word}'" + (did_you_mean(word, known) or f"; it can be {', '.join(known)}")


@lru_cache(512)
def compiled(pattern: str) -> re.Pattern[str]:
    with warnings.catch_warnings(action="ignore"):  # Python warns of what `[[` may mean one day
        return re.compile(NAMED_GROUP.sub(lambda match: "(?P<" if match[1] else match[0], pattern))


def pattern_of(token: Token) -> re.Pattern[str]:
    try:
        return compiled(token.value)
    except re.error as error:
        offset = min((error.pos or 0) + token.source.startswith('"'), len(token.source) - 1)
        raise token.error(f"bad regexp '{token.value}': {error.msg}", offset) from None
    except (OverflowError, RecursionError, ValueError) as error:
        raise token.error(f"bad regexp '{token.value}': {error}") from None


def regexp(column: str, token: Token) -> Condition:
    pattern_of(token)
    return Condition(f"matches({column}, ?)", (token.value,))


def boolean(column: str, token: Token) -> Condition:
    if (truth := BOOLEANS.get(token.value.lower())) is None:
        raise token.error(unknown("boolean", token.value, ("true", "false")))
    return Condition(f"({column}) = ?", (truth,))


def number(column: str, token: Token) -> Condition:
    if not (match := COMPARISON.fullmatch(token.value)):
        raise token.error(f"bad number '{token.value}'; write it as in 2, >2, >=2, <2 or <=2")
    return Condition(f"{column} {match[1] or '='} ?", (int(match[2]),))


def status(column: str, token: Token) -> Condition:
    if not (match := STATUS.fullmatch(token.value)):
        raise token.error(f"bad number '{token.value}'; write a status such as 404, or a class from 1xx to 5xx")
    return Condition(f"{column} / 100 = ?", (int(match[1]),)) if match[1] else number(column, token)


def substring(column: str, token: Token) -> Condition:
    return Condition(f"instr({column}, ?) > 0", (token.value,))


def url(column: str, token: Token) -> Test:
    return pattern_of(token).search


def text(column: str, token: Token) -> Test:
    wanted = token.value.casefold()
    return lambda text: wanted in text.casefold()


def name(column: str, token: Token) -> Condition:
    return Condition(f"casefold({column}) = ?", (token.value.casefold(),))


def code(column: str, token: Token) -> Condition:
    """Compares with a column that holds our own codes, which are all in lower case."""
    return Condition(f"{column} = ?", (token.value.lower(),))


def tag(column: str, token: Token) -> Condition:
    return Condition(f"{column} IN (SELECT tag FROM elements WHERE has_tag(tag, ?))", (token.value,))


def has_tag(label: str, wanted: str) -> bool:
    """
    >>> [has_tag("a/nofollow noopener", wanted) for wanted in ("A", "a/noopener", "a/no", "area")]
    [True, True, False, False]
    """
    element, _, rel = label.casefold().partition("/")
    wanted_element, _, wanted_rel = wanted.casefold().partition("/")
    return element == wanted_element and wanted_rel in ("", rel, *rel.split())


# The conditions call these functions from SQL.
FUNCTIONS: dict[str, Callable[..., str | bool | None]] = {
    "matches": lambda text, pattern: text is not None and compiled(pattern).search(text) is not None,
    "casefold": lambda text: text and text.casefold(),
    "has_tag": has_tag,
}
