"""One redirect or rewrite, in a form that fits every host's."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import quote

T = TypeVar("T")

ANY = "\0"  # In a rule's outline, this stands for a part of the path that may vary.
HOST, ORIGIN = "\0host", "\0origin"  # A condition names one of these, or a query parameter.
PLACEHOLDER = re.compile(r":(\w+)")
MADE_UP = ("/q7zx-j4vk", "/q7zx-j4vk/", "/q7zx/j4vk")


class Condition(NamedTuple):
    name: str
    pattern: str
    literal: str | None = None  # the only value that the pattern matches, if that is known
    is_wanted: bool = True


@dataclass(frozen=True)
class Rule:
    pattern: str  # a regular expression for the whole path, which is percent-decoded
    outline: str  # the same path as plain text, with ANY for each part that varies
    to: str  # with `:name` or `:1` for a group of the pattern, or of a condition
    status: int
    is_forced: bool = False  # It applies even where there is a file.
    conditions: tuple[Condition, ...] = ()
    is_for_some: bool = False  # It also asks for a country, a language, a role, a cookie or a header.
    keeps_query: bool = True  # The link's query is passed on, unless `to` has one.
    merges_query: bool = False  # It is passed on even then.
    goes_on: bool = False  # If it rewrites to no file, the later rules are tried on its destination.

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.DOTALL)

    def takes_any_path(self, below: str = "") -> bool:
        asks_for_query = any(each.is_wanted and each.name not in (HOST, ORIGIN) for each in self.conditions)
        return not asks_for_query and any(self.regex.fullmatch(below + path) for path in MADE_UP)

    @property
    def has_one_destination(self) -> bool:
        """Whether many paths all lead to the same one."""
        return ANY in self.outline and not PLACEHOLDER.search(re.sub(r"[?#].*|:[0-9]{2,}", "", self.to))

    def destination(self, path: str, facts: Mapping[str, str]) -> str | None:
        """Where a path leads, if the rule is for it. `facts` has the URL's query parameters, HOST and ORIGIN."""
        if not (found := self.regex.fullmatch(path)):
            return None
        values = {str(number): value for number, value in enumerate((path, *found.groups("")))} | found.groupdict("")
        for name, pattern, _, is_wanted in self.conditions:
            met = re.fullmatch(pattern, facts[name], re.DOTALL) if name in facts else None
            if bool(met) != is_wanted:
                return None
            values |= met.groupdict("") if met else {}

        def filled(placeholder: re.Match[str]) -> str:
            value = values.get(placeholder[1])
            return placeholder[0] if value is None else quote(value, "/!$&'()*+,;=:@[]~", errors="surrogateescape")

        to = PLACEHOLDER.sub(filled, self.to)
        # An empty placeholder must not make a host's name of the next segment.
        return "/" + to.lstrip("/") if to.startswith("//") and not self.to.startswith("//") else to


def read_each(entries: Iterable[tuple[str, T]], read: Callable[[T], Rule | None], faults: list[str]) -> Iterator[Rule]:
    """Takes each entry with the words for its place. One that is no rule is left out, and added to `faults`."""
    for place, entry in entries:
        try:
            if rule := read(entry):
                yield rule
        except (ValueError, re.error) as error:
            faults.append(f"{place}: {error}")


def field(table: object, kind: type[T], *names: str, default: T | None = None) -> T:
    """The first of these keys that a table of TOML or JSON has.

    >>> field({"to": 5}, str, "to", "destination")
    Traceback (most recent call last):
    ValueError: "to" must be a string
    """
    if not isinstance(table, dict):
        raise ValueError("expected keys with values")
    name = next((name for name in names if table.get(name) is not None), None)
    if (value := table[name] if name else default) is None:
        raise ValueError(f'"{names[0]}" is missing')
    if not isinstance(value, kind):
        words = {"str": "a string", "bool": "true or false", "list": "a list", "dict": "keys with values"}
        raise ValueError(f'"{name}" must be {words[kind.__name__]}')
    return value


def status_of(written: object) -> int:
    if not re.fullmatch(r"[2-5][0-9][0-9](\.0)?", str(written)):
        raise ValueError("the status must be a number from 200 to 599")
    return int(str(written)[:3])
