"""`linkdiver dive`"""

import sys
from contextlib import suppress
from typing import Any

import click

from linkdiver.cli import query
from linkdiver.cli._flags import flags, folders, given_flags
from linkdiver.cli._output import say
from linkdiver.model import ExitStatus
from linkdiver.options.check import Options
from linkdiver.options.dive import SHARED, load_dive_options
from linkdiver.query import formats, parse
from linkdiver.query.hints import NOT_FETCHED, needs_fetching
from linkdiver.query.placed import PlacedResults

RENDER = click.Choice(("never", "auto", "always"), case_sensitive=False)
PARAMETERS = [
    click.Argument(["start"], metavar="URL"),
    *(parameter for parameter in query.command.params if parameter.name in ("words", "format_name", "sort", "limit")),
    click.Option(["--fetch"], is_flag=True, help="Request each link, and judge it as `check` does."),
    click.Option(["--live"], is_flag=True, help="Open the page in a real window, and the explorer beside it."),
    click.Option(
        ["--out"], metavar="OUT", shell_complete=folders, help="Store the dive there as a run, with a screenshot."
    ),
    click.Option(["--render"], type=RENDER, metavar="never|auto", help="never: read the static HTML.  [default: auto]"),
    *(flag for flag in flags(Options) if flag.name in SHARED),
]


@click.command("dive", cls=query.QueryCommand, params=PARAMETERS)
def command(
    words: tuple[str, ...], format_name: str, sort: str | None, limit: int | None, fetch: bool, live: bool, **given: Any
) -> int:
    """List the links of one page as a browser shows it.

    \b
    linkdiver dive https://bakery.test/ 'visible:true { host }'
    linkdiver dive https://bakery.test/ verdict:broken --fetch --format json

    The exit status is 3 if the page could not be read, else 0, whatever the links' verdicts.
    """
    from linkdiver.extract.pool import warm_up
    from linkdiver.project.process import command_settings, run_spider

    question, options = parse(" ".join(words)), load_dive_options(given_flags(given))
    if live:
        from linkdiver.web.live import explore_live

        explore_live(options, fetch, question.text, sort)
        return ExitStatus.PASSED
    warm_up()
    spider: Any = run_spider("linkdiver.spiders.page:PageSpider", command_settings(), options=options, fetch=fetch)
    run, gaps = spider.result.run, spider.result.gaps
    for sentence in (*map(str, question.doubts), *(run.info.notes if run else ()), *gaps):
        say(sentence)
    if run and needs_fetching(question, run.info):
        say(f"{NOT_FETCHED} Pass --fetch.")
    if run and run.info.pages:
        with suppress(BrokenPipeError):  # the reader has had enough, but the script still wants the status
            formats.write(format_name, PlacedResults(run, question, sort, limit), sys.stdout)
    return ExitStatus.NOT_CHECKED if gaps else ExitStatus.PASSED
