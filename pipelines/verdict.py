"""Flags the broken targets. Redirects and anchors are judged at the end, when all targets are known."""

from typing import Any

from scrapy.statscollectors import StatsCollector

from linkdiver.crawl.scope import Scope
from linkdiver.items import TargetItem
from linkdiver.model import reason_for
from linkdiver.options.check import Options
from linkdiver.shared import Component


class VerdictPipeline(Component):
    def __init__(self, options: Options, scope: Scope, stats: StatsCollector) -> None:
        self._accepted, self._scope, self._stats = options.accept or (), scope, stats

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            reason = item.reading.reason
            if not (reason and item.reading.unchanged):
                reason = reason_for(item.status_code, reason, bool(item.location), self._accepted)
            item.reason, item.verdict = reason.value, reason.verdict(self._scope.is_own(item.url)).value
            self._stats.inc_value(f"linkdiver/targets/{item.verdict}")
        return item
