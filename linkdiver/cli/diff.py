"""`linkdiver diff`: what has changed between two runs of a site."""

import sys
from contextlib import ExitStack
from io import TextIOWrapper
from pathlib import Path
from pkgutil import resolve_name

import click

from linkdiver.cli._output import ANY_PATH, OUTPUT_FILE, STANDARD_OUTPUT, opened, say
from linkdiver.errors import InputError
from linkdiver.query import formats
from linkdiver.query.change_results import ChangeResults
from linkdiver.query.changes import Comparison
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run
from linkdiver.store.run_history import RunHistory

FORMAT_BY_SUFFIX = {
    ".txt": "text",
    ".json": "json",
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".md": "markdown",
    ".html": "html",
}


@click.command()
@click.argument("old", type=ANY_PATH)
@click.argument("new", type=ANY_PATH, required=False)
@click.option(
    "--format",
    "format_",
    type=click.Choice(list(FORMAT_BY_SUFFIX.values()), case_sensitive=False),
    help="[default: as --output's name says, or else text]",
)
@click.option("--output", type=OUTPUT_FILE, default="-", help="Where to write.  [default: standard output]")
def command(old: Path, new: Path | None, format_: str | None, output: Path) -> None:
    """List the pages that differ between two runs.

    Pages are matched by path, so the runs may be of different hosts. OLD and NEW are each an OUT folder, or a run's
    file in one. With one OUT alone, its last two runs are compared.

    \b
    linkdiver diff live-out staging-out
    linkdiver diff linkdiver-out --output changes.html
    """
    format_ = format_ or FORMAT_BY_SUFFIX.get(output.suffix.lower(), "text")
    with ExitStack() as runs:
        after = runs.enter_context(OutputDir(new or old).open())
        before = runs.enter_context(OutputDir(old).open() if new else _previous(old, after))
        files = {before.path.resolve(), after.path.resolve()}
        if output.resolve() in files:
            raise InputError(f"{output} is a run's own file; pass another --output")
        if len(files) == 1:
            say("warning: OLD and NEW are the same run. To compare the last two runs of an OUT, name it once")
        comparison = Comparison(before, after)
    _write(comparison, format_, output)
    if format_ in formats.LINKS_ONLY or format_ == "html" or output != STANDARD_OUTPUT:
        for gap in comparison.gaps:
            say(f"warning: a run is partial. {gap}")


def _previous(out: Path, latest: Run) -> Run:
    if out.is_file():
        raise InputError(f"{out} is one run; name a second one to compare it with")
    if not (previous := RunHistory(OutputDir(out), latest.info.start).latest(besides=latest.path)):
        raise InputError(f"{out} has no earlier run of this site; name two runs: linkdiver diff OLD NEW")
    return previous


def _write(comparison: Comparison, format_: str, output: Path) -> None:
    if format_ != "html" and output == STANDARD_OUTPUT:
        formats.write(format_, ChangeResults(comparison), sys.stdout)
        return
    with opened(output) as file:
        if format_ == "html":
            resolve_name("linkdiver.reports.diff_html:write")(comparison, file)
        else:
            formats.write(format_, ChangeResults(comparison), text := TextIOWrapper(file, "utf-8", newline=""))
            text.detach()
