"""Declares an option once, as a dataclass field. Its flag, configuration key and spider argument follow from that."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any

from linkdiver.errors import InputError, did_you_mean, prefix_errors

JSON_LIST = re.compile(r'\s*\[\s*("([^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"\s*(,\s*(?=")|(?=\])))+\]\s*')
ValueReader = Callable[[Any], Any]  # It takes a string or a TOML value, and raises ValueError with what it expected.


@dataclass(frozen=True)
class Declaration:
    read: ValueReader
    metavar: str
    help: str  # empty for an option that has no flag
    default: Any
    short: str | None

    @property
    def repeats(self) -> bool:
        return bool(self.default == ())

    def value_of(self, given: Any) -> Any:
        if not self.repeats:
            return self.read(given)
        return tuple(map(self.read, given if isinstance(given, list | tuple) else [given]))


def option(default: Any, read: ValueReader, metavar: str = "", help: str = "", short: str | None = None) -> Any:
    """A field of an options class. With the default `()`, the option can be given several times."""
    return field(default=default, metadata={"option": Declaration(read, metavar, help, default, short)})


@cache
def declarations(options: type) -> dict[str, Declaration]:
    return {each.name: each.metadata["option"] for each in fields(options) if "option" in each.metadata}


def field_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def refuse_unknown(keys: Iterable[str], names: Collection[str], spell: Callable[[str], str]) -> None:
    for key in (key for key in keys if field_name(key) not in names):
        raise InputError(f"unknown option '{key}'{did_you_mean(spell(field_name(key)), map(spell, names))}")


def read_options(options: type, given: Mapping[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
    """Checked values by field name. `spell` gives a field's name as this user writes it, for messages."""
    declared, read = declarations(options), {}
    refuse_unknown(given, declared, spell)
    for key, value in given.items():
        with prefix_errors(spell(name := field_name(key))):
            read[name] = declared[name].value_of(value)
    return read


def as_flag(name: str) -> str:
    return "--" + as_key(name)


def as_key(name: str) -> str:
    return name.replace("_", "-")


def from_spider_arguments(options: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Scrapy passes one string for each name, so several values come as a JSON list or on separate lines."""
    declared = declarations(options)

    def unpack(key: str, value: Any) -> Any:
        declaration = declared.get(field_name(key))
        if not (declaration and declaration.repeats and isinstance(value, str)):
            return value
        return json.loads(value) if JSON_LIST.fullmatch(value) else value.splitlines()

    # scrapyd adds `_job` and `_version`.
    return {key: unpack(key, value) for key, value in arguments.items() if not key.startswith("_")}
