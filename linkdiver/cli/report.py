"""`linkdiver report`: writes a stored run as a report, a sitemap or a graph."""

from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

import click

from linkdiver.cli._output import ANY_PATH, OUTPUT_FILE, STANDARD_OUTPUT, is_stream, opened, say
from linkdiver.errors import InputError
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run

FORMATS = ("html", "sitemap-xml", "sitemap-json", "graphml")


@click.command(context_settings={"show_default": True})
@click.argument("out", type=ANY_PATH)
@click.option("--format", "format_", type=click.Choice(FORMATS, case_sensitive=False), default="html")
@click.option(
    "--output",
    type=OUTPUT_FILE,
    help="Where to write; - is standard output. By default html goes to OUT/report.html, the rest to standard output.",
)
@click.option("--run", "run_id", metavar="ID", help="An earlier run in OUT, instead of the latest.")
@click.option("--template", type=ANY_PATH, metavar="FILE", help="Write html from this Jinja template.")
def command(out: Path, format_: str, output: Path | None, run_id: str | None, template: Path | None) -> None:
    """Write a stored run as a report, a sitemap or a graph.

    Nothing is crawled. For lists of links as CSV, JUnit and so on, see `linkdiver query`.
    """
    if template and format_ != "html":
        raise InputError(f"--template is for the format html, not {format_}")
    with OutputDir(out).open(run_id) as run:
        # Only the latest run's report is report.html.
        name = f"report-{run.path.stem}.html"
        report = out.with_name(name) if out.is_file() else out / name if run_id else OutputDir(out).report
        output = output or (report if format_ == "html" else STANDARD_OUTPUT)
        if output.resolve() == run.path.resolve():
            raise InputError(f"{output} is the run's own file; pass another --output")
        if format_ == "sitemap-xml":
            _write_sitemaps(run, output)
        else:
            write = resolve_name(f"linkdiver.reports.{format_.replace('-', '_')}:write")
            with opened(output) as file:
                write(run, file, *filter(None, [template]))
        for gap in run.info.gaps:
            say(f"warning: this run is partial. {gap}")


def _write_sitemaps(run: Run, output: Path) -> None:
    """Writes one sitemap, or numbered ones beside an index."""
    sitemap = resolve_name("linkdiver.reports.sitemap_xml")
    parts = sitemap.split(sitemap.locations(run))
    first, second = next(parts), next(parts, None)
    if second is None:
        content = sitemap.urlset(first)
    elif is_stream(output):
        raise InputError("this site needs several sitemap files; name their index with --output FILE")
    else:
        names = []
        for number, part in enumerate(chain([first, second], parts), 1):
            names.append(f"{output.stem}-{number}{output.suffix}")
            with opened(output.with_name(names[-1])) as file:
                file.write(sitemap.urlset(part))
        content = sitemap.index(run, names)
    with opened(output) as file:
        file.write(content)
    if resolve_name("linkdiver.reports.wording:is_placeholder")(run.info.start[0]):
        say(f"warning: the URLs begin with {run.info.start[0]}; check the folder with --base-url for real ones")
