"""`linkdiver query`"""

import sys
from contextlib import suppress
from os.path import exists

import click

from linkdiver.cli._flags import files, queries
from linkdiver.cli._output import say
from linkdiver.errors import InputError
from linkdiver.query import Order, Results, formats, parse
from linkdiver.query.fields import BY_KEY, FIELDS
from linkdiver.store.output_dir import OutputDir

FORMAT = click.Choice(formats.NAMES, case_sensitive=False)
FORMAT_HELP = f"{', '.join(formats.NAMES)}.  [default: text]"
SORT_HELP = "dom (the default) or dom-reverse: by place on the site. a-z or z-a: by URL. Overrides approx:."
SYNTAX = (
    *((field.usage, field.meaning) for field in FIELDS),
    ("not:FILTER", "FILTER does not keep the link"),
    ("approx:S", "keeps every link, and puts the URLs most like S first"),
    ("{ KEY }", f"one group for each value of KEY: {', '.join(BY_KEY)}"),
    ("{ regexp:RE rewrite:T }", "one group for each match of RE in a URL, named T ($1, $&) if it is given"),
    ("{ KEY sort:ORDER }", "groups in the order lex-asc, lex-desc, size-asc or size-desc"),
)


class OrderChoice(click.Choice[str]):
    """Also takes an order as a menu shows it: `DOM (Reverse)`."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        with suppress(ValueError):
            return Order(str(choice)).value
        return str(choice)


class QueryCommand(click.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("A query keeps the links that pass all its filters"):
            formatter.write_dl(SYNTAX)
        any_of = ", ".join(field.modifier for field in FIELDS if field.any_of)
        formatter.write_paragraph()
        formatter.write_text(f'In {any_of}, a comma means "or". Quotes keep spaces: text:"read more".')


@click.command("query", cls=QueryCommand)
@click.argument("out", shell_complete=files)
@click.argument("words", metavar="[QUERY]...", nargs=-1, shell_complete=queries)
@click.option(
    "--run", "run_id", metavar="ID", help="Ask this run instead of the latest. Its file is OUT/runs/ID.sqlite."
)
@click.option("--format", "format_name", type=FORMAT, default="text", metavar="FORMAT", help=FORMAT_HELP)
@click.option("--sort", type=OrderChoice([order.value for order in Order]), metavar="ORDER", help=SORT_HELP)
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Print only the first N links.")
def command(
    out: str, words: tuple[str, ...], run_id: str | None, format_name: str, sort: str | None, limit: int | None
) -> None:
    """Filter and group the links of the latest run in OUT.

    \b
    linkdiver query linkdiver-out 'verdict:broken { page sort:size-desc }'
    linkdiver query linkdiver-out 'internal:false not:status_code:2xx' --format csv
    """
    if set(out) & set(":{") and not exists(out):  # noqa: PTH110 (Path.exists raises for a long query)
        raise InputError(f"there is no folder '{out}'; OUT comes first, as in: linkdiver query linkdiver-out QUERY")
    query = parse(" ".join(words))
    for doubt in query.doubts:
        say(f"warning: {doubt}")
    with OutputDir(out).open(run_id) as run:
        if format_name in formats.LINKS_ONLY and run.info.gaps:
            say(f"warning: this run is partial. {' '.join(run.info.gaps)}")
        formats.write(format_name, Results(run, query, sort, limit), sys.stdout)
