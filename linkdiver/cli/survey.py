"""`linkdiver survey`: runs a script on the pages of many sites."""

import logging
from typing import Any

import click

from linkdiver.declaration import as_flag, flags, given_flags, read_options
from linkdiver.survey.options import SurveyOptions


@click.command(params=[click.Argument(["list"]), *flags(SurveyOptions)])
def command(**given: Any) -> int:
    """Inventory the embedded documents of many sites, or run your own script on their pages.

    LIST has one site a line: a host, `rank,host` or a URL. Majestic's CSV and a .zip are read too.
    """
    from linkdiver.crawl.process import run_spider

    options = SurveyOptions(**read_options(SurveyOptions, given_flags(given), as_flag))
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
        click.echo(f"linkdiver: {progress.stopped_by or 'interrupted'}; {left}", err=True)
    return int(progress.exit_status)
