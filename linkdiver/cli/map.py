"""`linkdiver map`"""

import os
from dataclasses import replace
from pathlib import Path

import click

from linkdiver.cli._output import OUTPUT_FILE, opened, say
from linkdiver.errors import InputError
from linkdiver.exception import CheckError
from linkdiver.model import ExitStatus
from linkdiver.scratch import Scratch


@click.command("map", context_settings={"show_default": True})
@click.option(
    "--site", required=True, metavar="URL", help="Where to start. Only this scheme, host and port is crawled."
)
@click.option("--workers", type=int, metavar="N", help="Requests at a time.  [default: the number of CPUs]")
@click.option("--file", type=OUTPUT_FILE, default="sitemap.json", help="Where to write; - is standard output.")
@click.option("--ignore-robots", is_flag=True, help="Do not consult the site's robots.txt.")
def command(site: str, workers: int | None, file: Path, ignore_robots: bool) -> int:
    """Write each page's links and assets as JSON.

    The exit status is 3 if the site cannot be reached, or the crawl is interrupted.
    """
    from linkdiver.library.site_map import map_options, shortcomings, write_map
    from linkdiver.project.process import command_settings, run_check

    if not file.parent.is_dir():
        raise InputError(f"cannot write {file}: there is no folder {file.parent}")
    with Scratch() as out:
        options = map_options(site, (os.cpu_count() or 1) if workers is None else workers, out)
        result = run_check(replace(options, ignore_robots=ignore_robots), command_settings())
        try:
            if not result.run:
                raise CheckError(result.gaps[0])
            warnings = shortcomings(result.run)
        except CheckError as error:
            say(f"no map was written: {error}")
            return ExitStatus.NOT_CHECKED
        with opened(file) as stream:
            write_map(result.run, stream)
    for warning in warnings:
        say(f"warning: {warning}")
    return ExitStatus.PASSED
