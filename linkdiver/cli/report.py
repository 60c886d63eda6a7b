"""`linkdiver report`: writes a stored run as a report, a sitemap or a graph."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO

import click

from linkdiver.errors import InputError

if TYPE_CHECKING:
    from linkdiver.store.run import Run

FORMATS = ("html", "sitemap-xml", "sitemap-json", "graphml")
STANDARD_OUTPUT = Path("-")


@click.command()
@click.argument("out", type=click.Path(path_type=Path))
@click.option(
    "--format", "format_", type=click.Choice(FORMATS, case_sensitive=False), default="html", show_default=True
)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path),
    help="Where to write; - is standard output. By default html goes to OUT/report.html, the rest to standard output.",
)
@click.option("--run", "run_id", metavar="ID", help="An earlier run in OUT, instead of the latest.")
def command(out: Path, format_: str, output: Path | None, run_id: str | None) -> None:
    """Write a stored run's report, sitemap or graph, with no crawl."""
    from linkdiver.store.out import Out

    with Out(out).open(run_id) as run:
        # Only the latest run's report is report.html.
        name = f"report-{run.path.stem}.html"
        report = out.with_name(name) if out.is_file() else out / name if run_id else Out(out).report
        output = output or (report if format_ == "html" else STANDARD_OUTPUT)
        if output.resolve() == run.path.resolve():
            raise InputError(f"{output} is the run's own file; pass another --output")
        if format_ == "sitemap-xml":
            _write_sitemaps(run, output)
        else:
            with opened(output) as file:
                resolve_name(f"linkdiver.reports.{format_.replace('-', '_')}:write")(run, file)
        for gap in run.info.gaps:
            click.echo(f"The run is partial. {gap}", err=True)


def _write_sitemaps(run: "Run", output: Path) -> None:
    """Writes one sitemap, or numbered ones beside an index."""
    sitemap = resolve_name("linkdiver.reports.sitemap_xml")
    parts = sitemap.split(sitemap.locations(run))
    first, second = next(parts), next(parts, None)
    if second is None:
        content = sitemap.urlset(first)
    elif _is_stream(output):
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
        click.echo(
            f"The URLs begin with {run.info.start[0]}: check the folder with --base-url for real ones.", err=True
        )


def _is_stream(path: Path) -> bool:
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    from linkdiver.store.out import replacing

    try:
        if path == STANDARD_OUTPUT:
            yield sys.stdout.buffer
        elif _is_stream(path):  # a pipe or a device must not be replaced by a file
            with path.open("wb") as file:
                yield file
        else:
            with replacing(path.resolve()) as file:
                yield file
            click.echo(f"Wrote {path}", err=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
