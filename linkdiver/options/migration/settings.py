"""Goes through another checker's settings, with a table that says what becomes of each."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import msgspec

from linkdiver.errors import did_you_mean
from linkdiver.options.migration.draft import Draft

NOT_NEEDED = ""  # The setting is about the other tool's output or inner workings, or linkdiver does so anyway.


class Taken(NamedTuple):
    type: Any
    take: Callable[[Draft, Any], object]


# A text says why a setting has no counterpart.
Table = Mapping[str, Taken | str]


def as_key(key: str, type: Any) -> Taken:
    """The setting means the same as one of ours."""
    return Taken(type, lambda draft, value: draft.set(key, value))


def take_settings(draft: Draft, settings: Mapping[str, Any], table: Table) -> None:
    not_needed = []
    for key, value in settings.items():
        with draft.taking(key):
            rule = table.get(key, f"there is no such setting{did_you_mean(key, table)}")
            if value in (None, "", [], {}):
                continue
            if isinstance(rule, Taken):
                rule.take(draft, msgspec.convert(value, rule.type, strict=False))
            elif rule == NOT_NEEDED:
                not_needed.append(key)
            elif value is not False or key not in table:
                raise ValueError(rule)
    if not_needed:
        with draft.taking(", ".join(not_needed)):
            draft.note("not needed")
