"""Hands each stored item to the frontier, which is how its links come to be requested."""

from typing import Any, Self

from scrapy.crawler import Crawler

from linkdiver.crawl.job import Job, job_of
from linkdiver.items import TargetItem


class FollowPipeline:
    def __init__(self, job: Job) -> None:
        self._job = job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(job_of(crawler))

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and not self._job.failure:
            if item.document:
                self._job.logins.update(item.document.logins)
            with self._job.writing():  # a last call of the frontier may use the file
                self._job.frontier.record(item, item.document)
        return item
