"""`linkdiver query`"""

import sys
from contextlib import suppress

import click

from linkdiver import formats
from linkdiver.printable import printable
from linkdiver.query.fields import BY_KEY, FIELDS
from linkdiver.query.order import Order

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
@click.argument("out")
@click.argument("words", metavar="[QUERY]...", nargs=-1)
@click.option("--run", "run_id", metavar="ID", help="Ask this run instead of the latest.")
@click.option("--format", "format_name", type=click.Choice(formats.NAMES), default="text", show_default=True)
@click.option(
    "--sort",
    type=OrderChoice([order.value for order in Order]),
    help="Order links by their place on the site (the default) or by URL. Overrides approx:.",
)
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Print only the first N links.")
def command(
    out: str, words: tuple[str, ...], run_id: str | None, format_name: str, sort: str | None, limit: int | None
) -> None:
    """Filter and group the links of the latest run in OUT.

    \b
    linkdiver query linkdiver-out 'verdict:broken { page sort:size-desc }'
    linkdiver query linkdiver-out 'internal:false not:status_code:2xx' --format csv
    """
    from linkdiver.query import Results, parse
    from linkdiver.store.out import Out

    query = parse(" ".join(words))
    for doubt in query.doubts:
        click.echo(f"linkdiver: warning: {doubt}", err=True)
    with Out(out).open(run_id) as run:
        if format_name in formats.LINKS_ONLY and run.info.gaps:
            click.echo(f"linkdiver: warning: this run is partial. {printable(' '.join(run.info.gaps))}", err=True)
        formats.write(format_name, Results(run, query, sort, limit), sys.stdout)
