"""`linkdiver worker`"""

from typing import Any

import click

from linkdiver.cluster.options import WorkerOptions
from linkdiver.declaration import as_flag, flags, given_flags, read_options

LOGGING = {
    "LOG_LEVEL": "INFO",
    "LOG_LEVELS": dict.fromkeys(("scrapy", "scrapy-playwright", "py.warnings"), "ERROR"),
    "LOG_FORMAT": "%(asctime)s linkdiver: %(message)s",
}


@click.command("worker", params=flags(WorkerOptions))
def command(**given: Any) -> int:
    """Fetch pages for each `check --redis URL` that runs elsewhere, until stopped.

    A run's secrets are not sent to its workers: they need the same environment variables, headers and files.
    """
    from linkdiver.crawl.process import run_spider

    options = WorkerOptions(**read_options(WorkerOptions, given_flags(given), as_flag))
    spider: Any = run_spider("linkdiver.spiders.worker:WorkerSpider", LOGGING, options=options)
    return int(spider.scrapy_exit_status)
