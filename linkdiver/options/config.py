"""Builds the options of a check from the configuration file and from what the user passed, which wins."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import urls
from linkdiver.model.page_names import INDEXES
from linkdiver.options.check import FOR_ALERTS, Options
from linkdiver.options.config_file import find_file, options_in, our_table
from linkdiver.options.declaration import as_flag, declarations, field_name, read_options
from linkdiver.options.sites import has_sites, owners_in, site_named
from linkdiver.store.output_dir import OutputDir

# What a configuration file says of these is meant for the crawl of its `start`.
NOT_FOR_A_LIST = ("baseline", "max_depth", "max_pages", "min_pages", "sitemap")
STARTS = {"start", "list"}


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


def _without_start(configured: dict[str, Any]) -> dict[str, Any]:
    """Something else takes the place of the file's `start`, whose headers stay with the origins they were meant for."""
    if "start" not in configured:
        return configured
    kept = {name: value for name, value in configured.items() if name not in ("start", "header")}
    return kept | {"headers": Options(**configured).origin_headers}


def _for_a_list(configured: dict[str, Any], keep: Collection[str] = ()) -> dict[str, Any]:
    return {
        name: value for name, value in _without_start(configured).items() if name not in NOT_FOR_A_LIST or name in keep
    }


def _of_site(file: Path, name: str, left_out: set[str]) -> dict[str, Any]:
    """A site's key replaces the one at the top of the file, and its tables add to those."""
    table = site_named(file, name).table
    with prefix_errors(f"{file}: the site {name}"):
        own = options_in(file, table, left_out)
    with prefix_errors(file):
        replaced = {field_name(key) for key, value in table.items() if not isinstance(value, dict)}
        if STARTS & replaced:  # The top's `start` and `header` are still read, to tell whose headers those are.
            replaced = replaced - {"start", "header"} | {"list"}
            if "list" in map(field_name, our_table(file)):  # Then they are meant for that list's site.
                replaced.add("header")
        top = options_in(file, our_table(file), left_out | replaced - {"ignore"})
    if STARTS & own.keys():
        # The baseline has a folder for each site, whatever it checks.
        top = _for_a_list(top, keep={"baseline"}) if "list" in own else _without_start(top)
    added = {key: top[key] | value for key, value in own.items() if isinstance(value, dict) and key in top}
    added["owners"] = [*top.get("owners", ()), *own.get("owners", ())]
    added["ignore"] = (*(replace(each, is_shared=True) for each in top.get("ignore", ())), *own.get("ignore", ()))
    merged = top | own | added
    # The table of owners' addresses is shared, and a site need not have every owner in it.
    elsewhere = owners_in(file) - {owner.casefold() for _, owner in added["owners"]}
    told = {owner: each for owner, each in merged.get("notify_owners", {}).items() if owner.casefold() not in elsewhere}
    return merged | {"notify_owners": told}


def _configured(file: Path, given: Mapping[str, Any], unwanted: Collection[str]) -> dict[str, Any]:
    left_out = {*given, *unwanted, *["list"] * ("start" in given)}
    if "site" in given:
        configured = _of_site(file, given["site"], left_out)
    else:
        table = our_table(file)
        with prefix_errors(file):
            configured = options_in(file, table, left_out)
    return _for_a_list(configured) if "list" in given and "start" in configured else configured


def _in_its_folder(options: Options, name: str, has_own_baseline: bool) -> Options:
    baseline = options.baseline
    if baseline and not has_own_baseline:
        baseline = OutputDir(baseline).of_site(name)
    return replace(options, out=OutputDir(options.out).of_site(name), baseline=baseline)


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
    listed = read_list(file, options.base_url, options.rewrites, content, options.home)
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


def _how_to_start(options: Options) -> str:
    if options.site:
        return f"the site {options.site} has no `start`"
    if has_sites(file := find_file(options.config)):
        return f"{file} has [[site]] tables, so pass --all or --site NAME"
    return "name a URL, a folder or files, pass --list, or set `start` in linkdiver.toml"


def gather_options(
    given: Mapping[str, Any], spell: Callable[[str], str] = as_flag, unwanted: Collection[str] = ()
) -> Options:
    """Like `load_options`, but it does not ask whether they make a check."""
    read = passed = _read_given(given, spell)
    if file := find_file(passed.get("config")):
        read = _configured(file, passed, unwanted) | passed
    home = file.parent.absolute() if file and not STARTS & passed.keys() else None
    options = Options(**read, given=frozenset(read), home=home)
    if not options.site:
        return options
    site = site_named(file, options.site)
    return _in_its_folder(options, site.name, has_own_baseline="baseline" in site.table and "baseline" not in given)


def only_options(given: Mapping[str, Any], names: Collection[str]) -> Options:
    """Reads only these, so it needs none of the crawl's secrets or files."""
    needed = {*names, "config", "site"}
    wanted = {name: value for name, value in given.items() if field_name(name) in needed}
    return gather_options(wanted, unwanted=declarations(Options).keys() - needed)


def alert_options(given: Mapping[str, Any]) -> Options:
    return only_options(given, [*FOR_ALERTS, "out", "owners"])


def load_options(
    given: Mapping[str, Any], spell: Callable[[str], str] = as_flag, unwanted: Collection[str] = ()
) -> Options:
    """`spell` gives an option's name as this user writes it, for messages. The file's `unwanted` keys are not read."""
    options = gather_options(given, spell, unwanted)
    if options.list:
        return with_list(options, options.list, given, spell)
    if not options.start:
        raise InputError(f"nothing to check: {_how_to_start(options)}")
    if options.folder and len(options.start) > 1 and not all(map(_is_source, options.start)):
        raise InputError("a folder is checked alone: name one built folder, any number of URLs, or any sources")
    if "base_url" in given and (options.sources or not options.folder):
        raise InputError(f"{spell('base_url')} says where a built folder will be deployed, but no folder was named")
    for folder in (folder for folder in options.source if not folder.is_dir()):
        raise InputError(f"{spell('source')}: there is no folder {folder}")
    if options.folder and options.redis:
        raise InputError(f"{spell('redis')} is for live sites: workers cannot read a folder on this machine")
    return options
