"""Builds the options of a check from the configuration file and from what the user passed, which wins."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.options import values
from linkdiver.options.check import Options, looks_like_host
from linkdiver.options.declaration import as_flag, as_key, declarations, field_name, read_options
from linkdiver.options.sources import INDEXES
from linkdiver.options.text_file import read_text

# Keys that people guess.
ADVICE = {
    "url": "what to check is called `start`",
    "linkdiver": "options stand at the top of the file, or under [tool.linkdiver]",
}


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put a regexp in single quotes" if "Unescaped" in str(error) else ""
        raise InputError(f"{file}: {error}{hint}") from None


def _our_table(file: Path) -> Any:
    table = read_toml(file)
    tool = table.get("tool")
    if isinstance(tool, dict) and "linkdiver" in tool:
        return tool["linkdiver"]
    return {} if file.name == "pyproject.toml" else table


def _is_path(start: str, path: Path) -> bool:
    return "://" not in start and (path.exists() or not looks_like_host(start))


def _beside(file: Path, key: str, value: Any) -> Any:
    """A path in the file is relative to the file, so that it means the same from any working folder."""
    declared = declarations(Options).get(field_name(key))
    if isinstance(value, list):
        return [_beside(file, key, each) for each in value]
    if isinstance(value, str) and value and declared:
        path = file.parent / Path(value).expanduser()
        if declared.read is values.path or (field_name(key) == "start" and _is_path(value, path)):
            return path
    return value


def _refuse_misplaced(table: dict[str, Any]) -> None:
    for key in ADVICE.keys() & table.keys():
        raise InputError(f"unknown option '{key}'; {ADVICE[key]}")
    # In TOML, a line added at the end of the file belongs to the last table, and these take any name.
    for name in ("queries", "page-queries", "owners"):
        for key in table[name] if isinstance(table.get(name), dict) else ():
            if "-" in key and key in map(as_key, declarations(Options)):
                raise InputError(f"{key} is inside [{name}]; move it above the first table")


def _from_file(file: Path, left_out: set[str]) -> dict[str, Any]:
    table = _our_table(file)
    with prefix_errors(file):
        _refuse_misplaced(values.table(table))
        kept = {key: _beside(file, key, value) for key, value in table.items() if field_name(key) not in left_out}
        return read_options(Options, kept, as_key)


def _read_given(given: Mapping[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
    headers = read_options(Options, {"header": given.get("header", ())}, spell)["header"]
    try:
        return read_options(Options, given, lambda name: "" if name == "start" else spell(name))
    except InputError:
        # Without quotes, the shell passes a header's value as something to check, and the message would repeat it.
        for name in (name for name, value in headers if not value):
            raise InputError(f"{spell('header')}: {name} has no value; put quotes around 'Name: value'") from None
        raise


def _is_source(start: str | Path) -> bool:
    return isinstance(start, Path) and not any((start / index).exists() for index in INDEXES)


def load_options(
    given: Mapping[str, Any], spell: Callable[[str], str] = as_flag, unwanted: Collection[str] = ()
) -> Options:
    """`spell` gives an option's name as this user writes it, for messages. The file's `unwanted` keys are not read."""
    read = _read_given(given, spell)
    usual = (file for file in map(Path, ("linkdiver.toml", "pyproject.toml")) if file.is_file())
    if file := read.get("config") or next(usual, None):
        read = _from_file(file, left_out={*read, *unwanted}) | read
    options = Options(**read, given=frozenset(read))
    if not options.start:
        raise InputError("nothing to check: name a URL, a folder or files, or set `start` in linkdiver.toml")
    if options.folder and len(options.start) > 1 and not all(map(_is_source, options.start)):
        raise InputError("a folder is checked alone: name one built folder, any number of URLs, or any sources")
    if "base_url" in given and (options.sources or not options.folder):
        raise InputError(f"{spell('base_url')} says where a built folder will be deployed, but no folder was named")
    if options.folder and options.redis:
        raise InputError(f"{spell('redis')} is for live sites: workers cannot read a folder on this machine")
    return options
