"""Writes each surveyed site to the results file."""

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from linkdiver.shared import Component
from linkdiver.survey.findings import Site
from linkdiver.survey.progress import Progress


class SurveyPipeline(Component):
    def __init__(self, crawler: Crawler, progress: Progress) -> None:
        self._crawler, self._progress = crawler, progress

    def process_item(self, item: Site) -> Site:
        try:
            self._progress.finish(item)
        except OSError as error:
            self._progress.stopped_by = reason = f"cannot write {self._progress.output.path}: {error.strerror}"
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=reason))
        return item

    def close_spider(self) -> None:
        self._progress.output.close()
