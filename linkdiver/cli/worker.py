"""`linkdiver worker`"""

from typing import Any

import click

from linkdiver.cli._flags import flags, from_flags
from linkdiver.cluster.options import WorkerOptions

LOGGING = {
    "LOG_LEVEL": "INFO",
    "LOG_LEVELS": dict.fromkeys(("scrapy", "scrapy-playwright", "py.warnings"), "ERROR"),
    "LOG_FORMAT": "%(asctime)s linkdiver: %(message)s",
}


@click.command("worker", params=flags(WorkerOptions))
def command(**given: Any) -> int:
    """Fetch pages for a `check --redis URL` that runs elsewhere.

    It serves one run after another until it is stopped. A run's secrets are not sent to its workers: they need the
    same environment variables, headers and files.
    """
    from linkdiver.project.process import run_spider

    options = from_flags(WorkerOptions, given)
    spider: Any = run_spider("linkdiver.spiders.worker:WorkerSpider", LOGGING, options=options)
    return int(spider.scrapy_exit_status)
