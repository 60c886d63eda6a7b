"""`linkdiver check`"""

import shlex
import sys
from contextlib import ExitStack
from dataclasses import replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from linkdiver.cli._flags import files, flags, given_flags
from linkdiver.cli._output import say
from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.options.check import FOR_ALERTS, Options
from linkdiver.query import formats
from linkdiver.query.failing import failing
from linkdiver.scratch import Scratch
from linkdiver.store.output_dir import OutputDir

if TYPE_CHECKING:
    from linkdiver.crawl.result import CheckResult

EPILOG = """\b
Exit status:
  0  the site was checked, and --fail-on matched nothing
  1  --fail-on matched
  2  a bad option, configuration, query or file
  3  not really checked: no start page, or the crawl was cut short"""
# The option that each section of the help begins with.
SECTIONS = {
    "scope": "What to crawl",
    "list": "Lists and folders",
    "timeout": "Requests",
    "render": "The browser",
    "redis": "Many machines",
    "out": "Results",
    "baseline": "From night to night",
    "notify": "Alerts",
    "config": "The configuration file, and its many sites",
    "no_store": "Other",
}


class CheckCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if parameter.name in SECTIONS:
                rows = sections[SECTIONS[parameter.name]] = []
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows.append(row)
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows, col_max=22)


def _tell(result: "CheckResult", options: Options) -> None:
    """Results go to standard output, and all else to standard error."""
    if run := result.run:
        if options.format:
            formats.write(options.format, failing(run, options.fail_on), sys.stdout)
        stream = sys.stderr if options.format else sys.stdout
        out = shlex.quote(str(options.out)) if options.report else None
        resolve_name("linkdiver.reports.summary:write")(run, out, stream)
        if options.report:
            print(f"Report: {printable(str(OutputDir(options.out).report))}", file=stream)
        stream.flush()
    for gap in result.gaps:
        say(f"not fully checked: {gap}")


def _check(given: dict[str, Any], no_store: bool) -> int:
    from linkdiver.options.config import load_options
    from linkdiver.project.process import command_settings, run_check

    options = load_options(given, unwanted=NOT_FOR_A_HOOK if no_store else ())
    with ExitStack() as stack:
        if no_store:  # Each process has a folder of its own, so several can run at once.
            options = replace(options, out=stack.enter_context(Scratch()) / "out", report=False)
        result = run_check(options, command_settings())
        try:
            _tell(result, options)
        except BrokenPipeError:  # the reader has had enough, but the script still wants the status
            sys.stdout = None
    return result.exit_status


START = click.Argument(["start"], nargs=-1, metavar="URL... | DIR | FILE...", shell_complete=files)
NO_STORE = click.Option(
    ["--no-store"], is_flag=True, help="Only print the result, as a hook should. No run or report is left behind."
)
MANY_SITES = [
    click.Option(["--all", "all_sites"], is_flag=True, help="Check every [[site]] of the file, into OUT/sites/NAME."),
    click.Option(["--site", "chosen"], metavar="NAME", multiple=True, help="Check only this one. Repeatable."),
    click.Option(["--scrapyd"], metavar="URL", help="Give this scrapyd a job for each site instead."),
]
# These keys of the configuration file are meant for the check of the whole site, from night to night.
NOT_FOR_A_HOOK = ("baseline", "min_pages", "redis", "resume", "sitemap", "template", *FOR_ALERTS)


@click.command("check", cls=CheckCommand, params=[START, *flags(Options), *MANY_SITES, NO_STORE], epilog=EPILOG)
def command(no_store: bool, all_sites: bool, chosen: tuple[str, ...], scrapyd: str | None, **parsed: Any) -> int:
    """Judge the links of a site, a folder, sources or a list.

    \b
    linkdiver check https://docs.bakery.test/ --fail-on state:new
    linkdiver check public/ --base-url https://docs.bakery.test/ --no-external
    linkdiver check README.md docs/
    linkdiver check --list redirects.csv --base-url https://staging.bakery.test/
    linkdiver check --all

    Stores the run and writes report.html in OUT. Most options are also keys of linkdiver.toml.
    """
    given = given_flags(parsed)
    if all_sites and chosen:
        raise InputError("pass --all or --site, not both")
    if scrapyd and not (all_sites or chosen):
        raise InputError("--scrapyd schedules the [[site]] tables of the configuration; pass --all or --site NAME too")
    if no_store and ("out" in given or all_sites or chosen):
        raise InputError("--no-store leaves nothing in OUT, so it goes with neither --out, --all nor --site")
    if all_sites or scrapyd or len(chosen) > 1:
        from linkdiver.cli._sites import run_sites

        return run_sites(chosen, scrapyd, given)
    if not chosen:
        return _check(given, no_store)
    from linkdiver.options.config import only_options
    from linkdiver.options.many_sites import refuse_missing_files
    from linkdiver.project.site_failure import noting_failure

    # A mistyped flag or name is no news of a site, so both are refused before failures are noted.
    refuse_missing_files(only_options(given, given))
    only_options(given := given | {"site": chosen[0]}, [])
    with noting_failure(given):
        return _check(given, no_store)
