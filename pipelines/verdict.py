"""Flags the broken targets. Redirects and anchors are judged at the end, when all targets are known."""

from collections.abc import Container
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from linkdiver.crawl.job import job_of
from linkdiver.crawl.scope import Scope
from linkdiver.items import TargetItem
from linkdiver.model.outcome import reason_for


class VerdictPipeline:
    def __init__(self, scope: Scope, accepted: Container[int], stats: StatsCollector) -> None:
        self._scope, self._accepted, self._stats = scope, accepted, stats

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = job_of(crawler)
        return cls(job.scope, job.options.accept or (), crawler.stats)

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            if not item.unchanged:
                item.reason = reason_for(item.status_code, item.reason, bool(item.location), self._accepted)
                item.verdict = item.reason.verdict(self._scope.is_own(item.url))
            self._stats.inc_value(f"linkdiver/targets/{item.verdict}")
        return item
