"""`linkdiver check`"""

import shlex
import sys
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

from linkdiver import formats
from linkdiver.declaration import flags, given_flags
from linkdiver.exit_status import failing
from linkdiver.options import Options
from linkdiver.printable import printable

if TYPE_CHECKING:
    from linkdiver.crawl.job import Job

EPILOG = """\b
Exit status:
  0  the site was checked, and --fail-on matched nothing
  1  --fail-on matched
  2  a bad option, configuration, query or file
  3  not really checked: no start page, or the crawl was cut short"""


def _tell(job: "Job") -> None:
    """Results go to standard output, and all else to standard error."""
    if job.run and not job.failure:
        if job.options.format:
            formats.write(job.options.format, failing(job.run, job.options.fail_on), sys.stdout)
        stream = sys.stderr if job.options.format else sys.stdout
        resolve_name("linkdiver.reports.summary:write")(job.run, shlex.quote(str(job.out.path)), stream)
        print(f"Report: {printable(str(job.out.report))}", file=stream, flush=True)
    for gap in job.gaps:
        click.echo(f"linkdiver: not fully checked: {printable(gap)}", err=True)


@click.command(
    "check", params=[click.Argument(["start"], nargs=-1, metavar="URL... | DIR"), *flags(Options)], epilog=EPILOG
)
def command(**given: Any) -> int:
    """Crawl a live site or a built folder, and judge every link.

    Stores the run and writes report.html in OUT. Each option is also a key of linkdiver.toml.
    """
    from linkdiver.config import load_options
    from linkdiver.crawl.process import command_settings, run_check

    job = run_check(load_options(given_flags(given)), command_settings())
    try:
        _tell(job)
    except BrokenPipeError:  # the reader has had enough, but the script still wants the status
        sys.stdout = None
    return job.exit_status
