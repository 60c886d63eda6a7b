"""Scrapy's exporter for the format "html". It writes OUT/report.html, and any feed such as `-O report.html`."""

from pathlib import Path
from typing import Any, BinaryIO, Self

from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter

from linkdiver.crawl.result import CheckResult
from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.shared import shared

from . import html


class ReportExporter(BaseItemExporter):
    def __init__(self, file: BinaryIO, result: CheckResult, template: Path | None, **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file, self._result, self._template = file, result, template

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BinaryIO, **options: Any) -> Self:
        return cls(file, shared(crawler, CheckResult), shared(crawler, Options).template, **options)

    def export_item(self, item: Any) -> None:
        """The item is in the run's file. A link's verdict depends on other items, so the report waits for them all."""

    def finish_exporting(self) -> None:
        if run := self._result.run:
            try:
                html.write(run, self._file, self._template)
            except InputError as error:  # A fault in the user's template must not cost them the night's report.
                self._result.template_error = str(error)
                html.write(run, self._file)
