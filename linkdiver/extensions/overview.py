"""When the check of a [[site]] ends, notes how it went, and writes the overview of all sites again."""

import logging
from pkgutil import resolve_name

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkdiver.crawl.result import CheckResult
from linkdiver.errors import InputError
from linkdiver.model import ExitStatus
from linkdiver.options.check import Options
from linkdiver.shared import Component
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import OutputDir

logger = logging.getLogger(__name__)


class OverviewExtension(Component):
    """A command that checks many sites sets OVERVIEW_BY_PARENT, so that the page is not written once for each."""

    def __init__(self, crawler: Crawler, options: Options, result: CheckResult) -> None:
        if not options.site:
            raise NotConfigured
        self._options, self._result, self._is_left = options, result, crawler.settings.getbool("OVERVIEW_BY_PARENT")
        crawler.signals.connect(self._note, signals.engine_stopped)

    def _note(self) -> None:
        options, result = self._options, self._result
        error, failed = None if result.run else result.gaps[0], result.exit_status is ExitStatus.FAILED
        Attempt(schedule=options.schedule, error=error, failed=failed).save(options.out)
        try:
            if not self._is_left:
                resolve_name("linkdiver.reports.overview:renew")(OutputDir.above(options.out))
        except InputError as problem:
            logger.error("%s", problem)
