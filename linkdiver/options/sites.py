"""The `[[site]]` tables of the configuration file. Values are read later, so that a bad one stops only its site."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from linkdiver.errors import InputError, did_you_mean, prefix_errors
from linkdiver.model.printable import printable
from linkdiver.options import values
from linkdiver.options.check import Options
from linkdiver.options.config_file import our_table, refuse_misplaced
from linkdiver.options.declaration import as_key, declarations, field_name, refuse_unknown

LONGEST_NAME = 100  # bytes
FOR_ALL_SITES = ("config", "jobs", "out", "site")


class Site(NamedTuple):
    name: str
    table: dict[str, Any]  # as it is written, without the name


def _name(value: Any) -> str:
    name = values.text(value)
    is_a_folder = name and name == name.strip() and name == printable(name) and not name.startswith(".")
    if not is_a_folder or set(name) & set("/\\") or len(name.encode()) > LONGEST_NAME:
        raise ValueError(f"{name!r} cannot name a folder; use up to {LONGEST_NAME} bytes, no slash and no first dot")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise ValueError(f"{name!a} cannot name a folder in this locale; set LC_ALL=C.UTF-8") from None
    return name


def _site(number: int, written: Any) -> Site:
    with prefix_errors(f"[[site]] number {number}"):
        table = {as_key(field_name(key)): value for key, value in values.table(written).items()}
        if "name" not in table:
            raise ValueError("it needs a name")
        name = _name(table.pop("name"))
    with prefix_errors(f"the site {name}"):
        refuse_misplaced(table)
        refuse_unknown(table, declarations(Options), as_key)
        for key in table.keys() & FOR_ALL_SITES:
            raise ValueError(f"{key} holds for all sites; move it above the first table")
    return Site(name, table)


def sites_in(file: Path | None) -> list[Site]:
    """There is at least one. Raises InputError."""
    if not file:
        raise InputError("there is no linkdiver.toml here to name the sites; pass --config FILE")
    table = our_table(file)
    with prefix_errors(file):
        written = values.table(table).get("site")
        if not (written and isinstance(written, list)):
            raise ValueError("it names no sites; begin each with the line [[site]]")
        by_folder: dict[str, Site] = {}
        for site in (_site(number, each) for number, each in enumerate(written, 1)):
            # Some file systems do not tell the cases apart.
            if by_folder.setdefault(site.name.casefold(), site) is not site:
                raise ValueError(f"two sites are named {site.name}")
    return list(by_folder.values())


def site_named(file: Path | None, name: str) -> Site:
    sites = {site.name: site for site in sites_in(file)}
    if name not in sites:
        raise InputError(f"{file} has no site '{name}'{did_you_mean(name, sites)}")
    return sites[name]


def has_sites(file: Path | None) -> bool:
    return bool(file and isinstance(table := our_table(file), dict) and "site" in table)


def owners_in(file: Path) -> set[str]:
    """The owners that any site names, in one case."""
    tables = (site.table.get("owners") for site in sites_in(file))
    return {str(owner).casefold() for table in tables if isinstance(table, dict) for owner in table.values()}
