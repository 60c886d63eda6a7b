"""`linkdiver report`: writes a stored run as a report, a workbook, a sitemap or a graph."""

import re
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

import click

from linkdiver.cli._output import ANY_PATH, OUTPUT_FILE, STANDARD_OUTPUT, is_stream, opened, say
from linkdiver.errors import InputError
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run

FORMATS = ("html", "xlsx", "sitemap-xml", "sitemap-json", "graphml")
FOR_PEOPLE = ("html", "xlsx")  # These go to a file in OUT by default, and can be limited to one owner.
LONGEST_OWNER = 50  # characters of a file's name


@click.command()
@click.argument("out", type=ANY_PATH)
@click.option(
    "--format",
    "format_",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="[default: html, or xlsx if --output ends in .xlsx]",
)
@click.option(
    "--output",
    type=OUTPUT_FILE,
    help="Where to write; - is standard output. By default html goes to OUT/report.html, xlsx to OUT/report.xlsx, "
    "and the rest to standard output.",
)
@click.option("--run", "run_id", metavar="ID", help="An earlier run in OUT, instead of the latest.")
@click.option("--owner", metavar="NAME", help="Limit html or xlsx to the pages that [owners] gives to NAME.")
@click.option("--template", type=ANY_PATH, metavar="FILE", help="Write html from this Jinja template.")
def command(
    out: Path, format_: str | None, output: Path | None, run_id: str | None, owner: str | None, template: Path | None
) -> None:
    """Write a run as a report, a workbook, a sitemap or a graph.

    For an OUT with many sites, it writes their overview.html. Nothing is crawled.
    For lists of links as CSV, JUnit and so on, see `linkdiver query`.
    """
    format_ = format_ or ("xlsx" if output and output.suffix.lower() == ".xlsx" else "html")
    if template and format_ != "html":
        raise InputError(f"--template is for the format html, not {format_}")
    if owner is not None and format_ not in FOR_PEOPLE:
        raise InputError(f"--owner is for the formats {' and '.join(FOR_PEOPLE)}, not {format_}")
    if OutputDir(out).site_folders() and format_ == "html" and (run_id, owner, template) == (None, None, None):
        has_own_run = bool(OutputDir(out).files())
        if not (has_own_run and output):
            _write_overview(OutputDir(out), output)
        if not has_own_run:
            return
    with OutputDir(out).open(run_id) as whole, _limited(whole, owner) as run:
        output = output or _default_output(out, run, format_, is_named=bool(run_id))
        if output.resolve() == whole.path.resolve():
            raise InputError(f"{output} is the run's own file; pass another --output")
        if format_ == "sitemap-xml":
            _write_sitemaps(run, output)
        else:
            write = resolve_name(f"linkdiver.reports.{format_.replace('-', '_')}:write")
            with opened(output) as file:
                if format_ == "xlsx" and file.isatty():
                    raise InputError("a terminal cannot show a workbook; pass --output FILE.xlsx")
                write(run, file, *filter(None, [template]))
        for gap in run.info.gaps:
            say(f"warning: this run is partial. {gap}")


def _write_overview(out: OutputDir, output: Path | None) -> None:
    """Also writes the reports that it links to, where they are missing."""
    for site in (site for site in map(OutputDir, out.site_folders()) if not site.report.exists()):
        with suppress(InputError), site.open() as run, opened(site.report) as file:  # The overview names a damaged run.
            resolve_name("linkdiver.reports.html:write")(run, file)
    with opened(output := output or out.overview) as file:
        resolve_name("linkdiver.reports.overview:write")(out, file, out.path if is_stream(output) else output.parent)


def _limited(run: Run, owner: str | None) -> AbstractContextManager[Run]:
    if owner is None:
        return nullcontext(run)
    from linkdiver.store.owners_part import owners_part

    return owners_part(run, owner)


def _default_output(out: Path, run: Run, format_: str, is_named: bool) -> Path:
    """Only the whole of the latest run is report.html."""
    if format_ not in FOR_PEOPLE:
        return STANDARD_OUTPUT
    parts = ["report", run.path.stem] if is_named or out.is_file() else ["report"]
    if run.owner:
        parts.append(re.sub(r"[^\w.]+", "-", run.owner).strip("-")[:LONGEST_OWNER])
    return (out.parent if out.is_file() else out) / f"{'-'.join(parts)}.{format_}"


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
