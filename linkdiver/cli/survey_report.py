"""`linkdiver survey-report`: converts a survey's results to JSON, or writes their viewer."""

from pathlib import Path
from pkgutil import resolve_name

import click

from linkdiver.cli._output import ANY_PATH, OUTPUT_FILE, STANDARD_OUTPUT, opened
from linkdiver.errors import InputError

USUAL_FILE = Path("output/crawl.txt")


@click.command()
@click.argument("file", type=ANY_PATH, required=False)
@click.option(
    "--format", "format_", type=click.Choice(("json", "html"), case_sensitive=False), default="json", show_default=True
)
@click.option("--output", type=OUTPUT_FILE, default=STANDARD_OUTPUT, help="Where to write, instead of standard output.")
def command(file: Path | None, format_: str, output: Path) -> None:
    """Convert a survey's results to JSON, or write their viewer.

    FILE is raw text, either JSON shape, or a folder, which stands for its latest results. The default is
    output/crawl.txt, or else the folder output.
    """
    from linkdiver.survey.details import with_details
    from linkdiver.survey.results import latest_results, read_results

    file = file or (USUAL_FILE if USUAL_FILE.exists() or not USUAL_FILE.parent.is_dir() else USUAL_FILE.parent)
    results = latest_results(file) if file.is_dir() else file
    if not results:
        raise InputError(f"{file} holds no survey's results")
    if output.resolve() == results.resolve():
        raise InputError(f"{output} is the results file itself; pass another --output")
    sites = with_details(read_results(results), results) if format_ == "html" else read_results(results)
    with opened(output) as stream:
        resolve_name(f"linkdiver.reports.survey_{format_}:write")(sites, results.name, stream)
