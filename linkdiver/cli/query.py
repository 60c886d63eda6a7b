"""`linkdiver query`"""

import sys
from contextlib import suppress
from functools import partial
from os.path import exists
from typing import Any

import click

from linkdiver.cli._flags import files, queries
from linkdiver.cli._output import say
from linkdiver.errors import InputError
from linkdiver.query import Order, Results, Rows, formats, parse
from linkdiver.query.fields import LINK_ROWS, RowKind
from linkdiver.query.hints import hints_for
from linkdiver.store.output_dir import OutputDir

FORMAT = click.Choice(formats.NAMES, case_sensitive=False)
SORT_HELP = "dom (the default) or dom-reverse: by place on the site. a-z or z-a: by URL. Overrides approx:."
HELP = """Filter and group the links of the latest run in OUT.

\b
linkdiver query linkdiver-out 'verdict:broken { page sort:size-desc }'
linkdiver query linkdiver-out 'internal:false not:status_code:2xx' --format csv
"""


def _syntax(kind: RowKind) -> list[tuple[str, str]]:
    return [
        *((field.usage, field.meaning) for field in kind.fields),
        ("not:FILTER", f"FILTER does not keep the {kind.noun}"),
        ("approx:S", f"keeps every {kind.noun}, and puts the URLs most like S first"),
        ("{ KEY }", f"one group for each value of KEY: {', '.join(kind.by_key)}"),
        ("{ regexp:RE rewrite:T }", "one group for each match of RE in a URL, named T ($1, $&) if it is given"),
        ("{ KEY sort:ORDER }", "groups in the order lex-asc, lex-desc, size-asc or size-desc"),
        ("{ KEY min:N }", f"only the groups with at least N {kind.noun}s"),
    ]


class OrderChoice(click.Choice[str]):
    """Also takes an order as a menu shows it: `DOM (Reverse)`."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        with suppress(ValueError):
            return Order(str(choice)).value
        return str(choice)


class QueryCommand(click.Command):
    kind = LINK_ROWS

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section(f"A query keeps the {self.kind.noun}s that pass all its filters"):
            formatter.write_dl(_syntax(self.kind))
        any_of = ", ".join(field.modifier for field in self.kind.fields if field.any_of)
        worded = next(field.modifier for field in self.kind.fields if field.usage.endswith(":S"))
        formatter.write_paragraph()
        formatter.write_text(f'In {any_of}, a comma means "or". Quotes keep spaces: {worded}:"read more".')


def query_command(
    rows: type[Rows[Any]], help: str, format_names: tuple[str, ...], measures: tuple[str, ...] = ()
) -> click.Command:
    """The command that asks about one kind of row. `measures` are its orders beside the usual ones."""
    kind, orders = rows.kind, OrderChoice([*(order.value for order in Order), *measures])
    sort_help = SORT_HELP + (f" Or the most first, by {', '.join(measures)}." if measures else "")

    @click.command(kind.command, cls=QueryCommand, help=help)
    @click.argument("out", shell_complete=files)
    @click.argument("words", metavar="[QUERY]...", nargs=-1, shell_complete=partial(queries, kind=kind))
    @click.option(
        "--run", "run_id", metavar="ID", help="Ask this run instead of the latest. Its file is OUT/runs/ID.sqlite."
    )
    @click.option(
        "--format",
        "format_name",
        type=click.Choice(format_names, case_sensitive=False),
        default="text",
        metavar="FORMAT",
        help=f"{', '.join(format_names)}.  [default: text]",
    )
    @click.option("--sort", type=orders, metavar="ORDER", help=sort_help)
    @click.option("--limit", type=click.IntRange(min=0), metavar="N", help=f"Print only the first N {kind.noun}s.")
    def command(
        out: str, words: tuple[str, ...], run_id: str | None, format_name: str, sort: str | None, limit: int | None
    ) -> None:
        if set(out) & set(":{") and not exists(out):  # noqa: PTH110 (Path.exists raises for a long query)
            example = f"linkdiver {kind.command} linkdiver-out QUERY"
            raise InputError(f"there is no folder '{out}'; OUT comes first, as in: {example}")
        query = parse(" ".join(words), kind)
        for doubt in query.doubts:
            say(f"warning: {doubt}")
        with OutputDir(out).open(run_id) as run:
            if format_name in formats.LINKS_ONLY and run.info.gaps:
                say(f"warning: this run is partial. {' '.join(run.info.gaps)}")
            needs_sitemap = query.names("in_sitemap") or (query.names("orphan") and not run.info.folder)
            if needs_sitemap and not run.info.sitemap:
                say("warning: this run read no sitemap; check the site with --sitemap auto")
            results = rows(run, query, sort, limit)
            formats.write(format_name, results, sys.stdout)
            for hint in hints_for(results) if format_name == "text" and not results.count else ():
                say(f"{hint.sentence}: {hint.query}")

    command.kind = kind
    return command


command = query_command(Results, HELP, formats.NAMES)
