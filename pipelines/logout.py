"""Finds the links that only their text gives away as a way to log out, before the frontier would follow them."""

from collections.abc import Iterable
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkdiver.crawl.job import Job, job_of
from linkdiver.detect.logout import says_logout
from linkdiver.items import TargetItem

STORED = """
    SELECT DISTINCT targets.url, refs.url FROM links JOIN refs ON refs.id = ref
    JOIN documents ON documents.id = document JOIN targets ON targets.id = documents.target
    WHERE links.text IN (SELECT id FROM strings WHERE says_logout(text))"""


class LogoutPipeline:
    def __init__(self, job: Job) -> None:
        self._scope, self._target = job.scope, job.options.rewrites.target
        # An unchanged page will come without its links.
        job.writer.db.create_function("says_logout", 1, says_logout)
        self._avoid(job.writer.db.execute(STORED))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (job := job_of(crawler)).scope.has_login:
            raise NotConfigured
        return cls(job)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem) and item.document:
            self._avoid((item.url, url) for _, url, _, _, text in item.document.links.rows() if says_logout(text))
        return item

    def _avoid(self, links: Iterable[tuple[str, str]]) -> None:
        for page, url in links:
            if (target := self._target(url)) != page:  # else a script does the work
                self._scope.logouts.add(target)
