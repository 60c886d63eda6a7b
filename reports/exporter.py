"""Scrapy's exporter for the format "html", as in `-O report.html`."""

from collections.abc import Callable
from typing import Any, BinaryIO, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkdiver.crawl.job import job_of
from linkdiver.store.run import Run

from . import html


class ReportExporter(BaseItemExporter):
    def __init__(self, file: BinaryIO, judged_run: Callable[[], Run | None], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file, self._judged_run = file, judged_run

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BinaryIO, **options: Any) -> Self:
        return cls(file, lambda: job_of(crawler).run, **options)

    def export_item(self, item: Any) -> None:
        """The store pipeline has it. A link's verdict depends on other items, so the report waits for them all."""

    def finish_exporting(self) -> None:
        if run := self._judged_run():
            html.write(run, self._file)
