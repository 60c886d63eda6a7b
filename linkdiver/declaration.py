"""Declares an option once, as a dataclass field. Its flag, configuration key and spider argument follow from that."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from linkdiver import values
from linkdiver.errors import InputError, did_you_mean

if TYPE_CHECKING:
    import click


@dataclass(frozen=True)
class Declaration:
    read: Callable[[Any], Any]  # from a string or a TOML value; raises ValueError with what it expected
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


def option(
    default: Any, read: Callable[[Any], Any], metavar: str = "", help: str = "", short: str | None = None
) -> Any:
    """A field of an options class. With the default `()`, the option can be given several times."""
    return field(default=default, metadata={"option": Declaration(read, metavar, help, default, short)})


def declarations(options: type) -> dict[str, Declaration]:
    return {each.name: each.metadata["option"] for each in fields(options) if "option" in each.metadata}


def field_name(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def read_options(options: type, given: Mapping[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
    """Checked values by field name. `spell` gives a field's name as this user writes it, for messages."""
    declared, read = declarations(options), {}
    for key, value in given.items():
        name = field_name(key)
        if name not in declared:
            raise InputError(f"unknown option '{key}'{did_you_mean(spell(name), map(spell, declared))}")
        try:
            read[name] = declared[name].value_of(value)
        except ValueError as error:
            raise InputError(f"{spell(name)}: {error}") from None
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
        return json.loads(value) if values.JSON_LIST.fullmatch(value) else value.splitlines()

    # scrapyd adds `_job` and `_version`.
    return {key: unpack(key, value) for key, value in arguments.items() if not key.startswith("_")}


def flags(options: type) -> list["click.Parameter"]:
    import click

    def flag(name: str, declared: Declaration) -> click.Option:
        names = [as_flag(name), *filter(None, [declared.short])]
        if declared.read is values.switch:
            return click.Option(names, is_flag=True, default=None, help=declared.help)
        shown = "" if declared.default in (None, ()) else f" [default: {declared.default}]"
        return click.Option(names, metavar=declared.metavar, multiple=declared.repeats, help=declared.help + shown)

    return [flag(name, declared) for name, declared in declarations(options).items() if declared.help]


def given_flags(parsed: Mapping[str, Any]) -> dict[str, Any]:
    """Those of click's values that the user really gave."""
    return {name: value for name, value in parsed.items() if value not in (None, ())}
