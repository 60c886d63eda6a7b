"""Makes click's options from declared ones. click only collects their text, which the declarations then read."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from linkdiver.options import values
from linkdiver.options.declaration import Declaration, as_flag, declarations, read_options
from linkdiver.query.fields import LINK_ROWS, RowKind
from linkdiver.query.vocabulary import completions

T = TypeVar("T")
Completer = Callable[[click.Context, click.Parameter, str], list[Any]]


def _paths(kind: str) -> Completer:
    return lambda _, __, typed: [CompletionItem(typed, kind)]


def queries(_: click.Context, __: click.Parameter, typed: str, kind: RowKind = LINK_ROWS) -> list[Any]:
    return [CompletionItem(query, help=meaning) for query, meaning in completions(typed, kind)]


files, folders = _paths("file"), _paths("dir")
COMPLETERS: dict[str, Completer] = {"FILE": files, "DIR": folders, "OUT": folders, "QUERY": queries}


def _flag(name: str, declared: Declaration) -> click.Option:
    names = [as_flag(name), *filter(None, [declared.short])]
    if declared.read is values.switch:
        return click.Option(names, is_flag=True, default=None, help=declared.help)
    choices = declared.read.choices if isinstance(declared.read, values.OneOf) else ()
    complete = COMPLETERS.get(declared.metavar, lambda _, __, typed: [one for one in choices if one.startswith(typed)])
    text = declared.help + ("" if declared.default in (None, ()) else f"  [default: {declared.default}]")
    return click.Option(names, metavar=declared.metavar, multiple=declared.repeats, help=text, shell_complete=complete)


def flags(options: type) -> list[click.Parameter]:
    return [_flag(name, declared) for name, declared in declarations(options).items() if declared.help]


def given_flags(parsed: Mapping[str, Any]) -> dict[str, Any]:
    """Those of click's values that the user really gave."""
    return {name: value for name, value in parsed.items() if value not in (None, ())}


def from_flags(options: type[T], parsed: Mapping[str, Any]) -> T:
    return options(**read_options(options, given_flags(parsed), as_flag))
