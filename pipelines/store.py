"""Writes each item into the run's file, and has every link judged when the crawl ends."""

from typing import Any, Self

from scrapy.crawler import Crawler

from linkdiver.crawl.job import Job, job_of
from linkdiver.items import TargetItem
from linkdiver.judging.conclusion import Conclusion
from linkdiver.store.run import Run


class StorePipeline:
    def __init__(self, job: Job) -> None:
        self._job = job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(job_of(crawler))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and not self._job.failure:
            with self._job.writing():
                if item.unchanged:
                    item.document = self._job.writer.stored_document(item)
                    self._job.writer.confirm(item)
                else:
                    self._job.writer.add(item, item.document, item.file)
        return item

    def close_spider(self) -> None:
        job = self._job
        if not job.failure:
            with self._job.writing():
                Conclusion(job).draw()
                job.run = Run(job.path)
        job.writer.db.close()
