"""Reads each kind of filter value into an SQL condition, whose values are bound, or a test of a link's own text."""

import re
import sqlite3
import warnings
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, NamedTuple

from linkdiver.errors import did_you_mean
from linkdiver.query.addresses import Address, is_address, search
from linkdiver.query.tokens import Token

BOOLEANS = {"true": 1, "t": 1, "1": 1, "false": 0, "f": 0, "0": 0}
COMPARISON = re.compile(r"(>=|<=|>|<|)([0-9]{1,9})")
QUANTITY = re.compile(r"(>=|<=|>|<|)([0-9]{1,12}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})([a-z]*)", re.IGNORECASE)
BYTES = {"": 1, "b": 1, "k": 10**3, "kb": 10**3, "m": 10**6, "mb": 10**6, "kib": 2**10, "mib": 2**20}
MILLISECONDS = {"": 1000, "s": 1000, "ms": 1}
STATUS = re.compile(r"([1-5])xx|[0-9]{1,9}", re.IGNORECASE)
# JavaScript's (?<name>…), which Python spells (?P<name>…). Escapes and classes are matched so as to pass over them.
NAMED_GROUP = re.compile(r"\\.|\[(?:\\.|[^\]\\])*+\]|(\(\?<)(?=\w+>)")

Test = Callable[[str], object]  # It keeps a link if its result is true.


class Condition(NamedTuple):
    sql: str
    values: tuple[str | float, ...] = ()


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


def _quantity(token: Token, units: dict[str, int], examples: str) -> tuple[str, float]:
    match = QUANTITY.fullmatch(token.value)
    if not match or match[3].lower() not in units:
        raise token.error(f"bad number '{token.value}'; write it as in {examples}")
    return match[1] or "=", round(float(match[2]) * units[match[3].lower()], 6)


def size(column: str, token: Token) -> Condition:
    operator, amount = _quantity(token, BYTES, ">100000, >=200kB or <1.5MB")
    return Condition(f"{column} {operator} ?", (amount,))


def time(column: str, token: Token) -> Condition:
    operator, milliseconds = _quantity(token, MILLISECONDS, ">2, >=0.5s or <300ms")
    return Condition(f"round({column} * 1000) {operator} ?", (milliseconds,))


def status(column: str, token: Token) -> Condition:
    if not (match := STATUS.fullmatch(token.value)):
        raise token.error(f"bad number '{token.value}'; write a status such as 404, or a class from 1xx to 5xx")
    return Condition(f"{column} / 100 = ?", (int(match[1]),)) if match[1] else number(column, token)


def substring(column: str, token: Token) -> Condition:
    return Condition(f"instr({column}, ?) > 0", (token.value,))


def url(column: str, token: Token) -> Test:
    pattern = pattern_of(token)
    return pattern.search if token.value.isascii() else partial(search, pattern)


def exact_url(column: str, token: Token) -> Address:
    if not is_address(typed := token.value):
        raise token.error(f"'url:' takes a whole URL, or a path from '/'; for a part of one, write regexp:{typed}")
    return Address(typed)


def words(column: str, token: Token) -> Condition:
    """As `text`, for a column."""
    return Condition(f"instr(casefold({column}), ?) > 0", (token.value.casefold(),))


def text(column: str, token: Token) -> Test:
    wanted = token.value.casefold()
    return lambda text: wanted in text.casefold()


def name(column: str, token: Token) -> Condition:
    return Condition(f"casefold({column}) = ?", (token.value.casefold(),))


def code(column: str, token: Token) -> Condition:
    """Compares with a column that holds our own codes, which are all in lower case."""
    return Condition(f"{column} = ?", (token.value.lower(),))


def among_codes(column: str, token: Token) -> Condition:
    """As `code`, for a column that may hold several with commas between them."""
    return Condition(f"instr(',' || {column} || ',', ?) > 0", (f",{token.value.lower()},",))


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
    "matches": lambda text, pattern: text is not None and search(compiled(pattern), text) is not None,
    "casefold": lambda text: text and text.casefold(),
    "has_tag": has_tag,
}


def fetch(db: sqlite3.Connection, sql: str, values: tuple[str | float, ...]) -> list[Any]:
    """Runs SQL that has conditions in it."""
    for name, function in FUNCTIONS.items():
        db.create_function(name, -1, function)
    try:
        return db.execute(sql, values).fetchall()
    except sqlite3.OperationalError as error:
        if "user-defined function" in str(error):  # ours do not fail, but sqlite3 swallows a Ctrl-C in them
            raise KeyboardInterrupt from None
        raise
