"""Builds the options of a check from the configuration file and from what the user passed, which wins."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import urls
from linkdiver.model.page_names import INDEXES
from linkdiver.options import values
from linkdiver.options.check import Options, looks_like_host
from linkdiver.options.declaration import as_flag, as_key, declarations, field_name, read_options
from linkdiver.options.text_file import read_text

# Keys that people guess.
ADVICE = {
    "url": "what to check is called `start`",
    "linkdiver": "options stand at the top of the file, or under [tool.linkdiver]",
}
# What a configuration file says of these is meant for the crawl of its `start`.
NOT_FOR_A_LIST = ("baseline", "max_depth", "max_pages", "min_pages", "sitemap")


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
    if isinstance(value, str) and value and declared and (key, value) != ("list", "-"):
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


def _for_a_list(configured: dict[str, Any]) -> dict[str, Any]:
    """A list takes the place of the file's `start`, whose headers stay with the origins that they were meant for."""
    if "start" not in configured:
        return configured
    kept = {name: value for name, value in configured.items() if name not in ("start", "header", *NOT_FOR_A_LIST)}
    return kept | {"headers": Options(**configured).origin_headers}


def with_list(
    options: Options, file: Path, given: Collection[str], spell: Callable[[str], str], content: bytes | None = None
) -> Options:
    from linkdiver.options.lists.read import read_list

    if options.start or options.sitemap:
        other = "a URL, a folder or files" if options.start else spell("sitemap")
        raise InputError(f"{spell('list')} is checked alone, without {other}; name its site with {spell('base_url')}")
    if "source" in given and options.source:
        raise InputError(f"{spell('source')} finds the links of a site; the rows of a list name their own lines")
    if content is None and file.resolve() == options.out.resolve():
        raise InputError(f"{file} is the list, and would hold this run as well; pass another {spell('out')}")
    listed = read_list(file, options.base_url, options.rewrites, content)
    if options.header and not listed.base and len(listed.origins) > 1:
        raise InputError(
            f"the list has several origins; name the one that may see {spell('header')} with {spell('base_url')}, "
            "or give each its own in the table [headers]"
        )
    # Otherwise the published site would be checked in place of the one that was named, and pass for it.
    base = urls.origin_of(options.rewrites.hop(listed.base or ""))
    if "base_url" in given and listed.origins and base not in listed.origins + listed.expected_origins:
        [(there, _)] = listed.origins.most_common(1)
        raise InputError(
            f"no address of the list is a path or lies at {base}; "
            f"to check them there, add {spell('remap')} '^{there}/ {listed.base}', or leave out {spell('base_url')}"
        )
    # With configured sources, `fix` could rewrite the old addresses in the list itself.
    return replace(options, listed=listed, source=())


def load_options(
    given: Mapping[str, Any], spell: Callable[[str], str] = as_flag, unwanted: Collection[str] = ()
) -> Options:
    """`spell` gives an option's name as this user writes it, for messages. The file's `unwanted` keys are not read."""
    read = _read_given(given, spell)
    usual = (file for file in map(Path, ("linkdiver.toml", "pyproject.toml")) if file.is_file())
    if file := read.get("config") or next(usual, None):
        configured = _from_file(file, left_out={*read, *unwanted, *["list"] * ("start" in read)})
        read = (_for_a_list(configured) if "list" in read else configured) | read
    options = Options(**read, given=frozenset(read))
    if options.list:
        return with_list(options, options.list, given, spell)
    if not options.start:
        raise InputError(
            "nothing to check: name a URL, a folder or files, pass --list, or set `start` in linkdiver.toml"
        )
    if options.folder and len(options.start) > 1 and not all(map(_is_source, options.start)):
        raise InputError("a folder is checked alone: name one built folder, any number of URLs, or any sources")
    if "base_url" in given and (options.sources or not options.folder):
        raise InputError(f"{spell('base_url')} says where a built folder will be deployed, but no folder was named")
    for folder in (folder for folder in options.source if not folder.is_dir()):
        raise InputError(f"{spell('source')}: there is no folder {folder}")
    if options.folder and options.redis:
        raise InputError(f"{spell('redis')} is for live sites: workers cannot read a folder on this machine")
    return options
