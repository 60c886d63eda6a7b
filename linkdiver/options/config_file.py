"""Finds the configuration file, and reads the options in one of its tables."""

import tomllib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.check import Options, looks_like_host
from linkdiver.options.declaration import as_key, declarations, field_name, read_options
from linkdiver.options.text_file import read_text

# Keys that people guess.
ADVICE = {
    "url": "what to check is called `start`",
    "linkdiver": "options stand at the top of the file, or under [tool.linkdiver]",
    "sites": "each site is a table that begins with [[site]]",
    **dict.fromkeys(("timezone", "time-zone"), 'it ends the schedule, as in "0 2 * * * Europe/Berlin"'),
}

_parse = lru_cache(1)(tomllib.loads)  # Each of many sites loads its options from the same text.


def find_file(named: Path | None) -> Path | None:
    return named or next((file for file in map(Path, ("linkdiver.toml", "pyproject.toml")) if file.is_file()), None)


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return _parse(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put a regexp in single quotes" if "Unescaped" in str(error) else ""
        raise InputError(f"{file}: {error}{hint}") from None


def our_table(file: Path) -> Any:
    table = read_toml(file)
    tool = table.get("tool")
    if isinstance(tool, dict) and "linkdiver" in tool:
        return tool["linkdiver"]
    return {} if file.name == "pyproject.toml" else table


def _is_path(start: str, path: Path) -> bool:
    return "://" not in start and (path.exists() or not looks_like_host(start))


def _in_full(file: Path, key: str, value: Any) -> Any:
    """A path is relative to the file, so that it means the same from any working folder.

    Only the file's URLs may read a login from the environment. One that a program passes may come from anybody.
    """
    declared = declarations(Options).get(field_name(key))
    if isinstance(value, list):
        return [_in_full(file, key, each) for each in value]
    if isinstance(value, str) and value and declared and (key, value) != ("list", "-"):
        path = file.parent / values.path(value)
        if declared.read is values.path or (field_name(key) == "start" and _is_path(value, path)):
            return path
        if field_name(key) in ("start", "base_url"):
            with prefix_errors(key):
                return values.with_login(value)
    return value


def refuse_misplaced(table: dict[str, Any]) -> None:
    for key in ADVICE.keys() & table.keys():
        raise InputError(f"unknown option '{key}'; {ADVICE[key]}")
    # In TOML, a line added at the end of the file belongs to the last table, and these take any name.
    for name in ("queries", "page-queries", "owners", "notify-owners"):
        for key in table[name] if isinstance(table.get(name), dict) else ():
            is_address = key in ("notify", "webhook") and any(mark in str(table[name][key]) for mark in ("://", "${"))
            if is_address or ("-" in key and key in map(as_key, declarations(Options))):
                raise InputError(f"{key} is inside [{name}]; move it above the first table")


def options_in(file: Path, table: Any, left_out: Collection[str] = ()) -> dict[str, Any]:
    """Checked values by field name, without the `[[site]]` tables."""
    refuse_misplaced(values.table(table))
    kept = {key: value for key, value in table.items() if field_name(key) not in (*left_out, "site")}
    return read_options(Options, {key: _in_full(file, key, value) for key, value in kept.items()}, as_key)
