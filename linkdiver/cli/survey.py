"""`linkdiver survey`: runs a script on the pages of many sites."""

import logging
from typing import Any

import click

from linkdiver.cli._flags import files, flags, from_flags
from linkdiver.cli._output import say
from linkdiver.survey.options import SurveyOptions


@click.command(params=[click.Argument(["list"], shell_complete=files), *flags(SurveyOptions)])
def command(**given: Any) -> int:
    """List the documents embedded in the pages of many sites.

    --script also runs a function of yours in each page.

    LIST has one site a line: a host, `rank,host` or a URL. Majestic's CSV and a .zip are read too.
    """
    from linkdiver.project.process import run_spider

    options = from_flags(SurveyOptions, given)
    logger = logging.getLogger("linkdiver.survey")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    spider: Any = run_spider("linkdiver.spiders.survey:SurveySpider", options=options)
    progress = spider.progress
    for path in (progress.output.path, progress.output.script_path):
        if path.exists():
            click.echo(path)
    if progress.left:
        left = f"{progress.left:,} of {progress.total:,} sites are left for --resume"
        say(f"{progress.stopped_by or 'interrupted'}; {left}")
    return int(spider.scrapy_exit_status)
