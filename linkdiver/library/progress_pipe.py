"""An extension through which a child check tells its parent how it is going, as lines of JSON."""

import asyncio
import json
import os
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.crawl.frontier import Frontier
from linkdiver.items import TargetItem
from linkdiver.library.answer import Answer
from linkdiver.shared import Component

TICK_SECONDS = 0.1


class ProgressPipe(Component):
    def __init__(self, crawler: Crawler, frontier: Frontier) -> None:
        self._frontier, self._answers = frontier, list[Answer]()
        self._descriptor, self._verdicts = crawler.settings["PROGRESS_PIPE"]
        crawler.signals.connect(self.tick, signals.engine_started)
        crawler.signals.connect(self.note, signals.item_scraped)
        crawler.signals.connect(self.tell, signals.spider_idle)
        crawler.signals.connect(self.tell, signals.spider_closed)

    def note(self, item: Any) -> None:
        if isinstance(item, TargetItem) and item.verdict in self._verdicts:
            facts = {name: getattr(item, name) for name in ("url", "status_code", "content_type", "verdict", "reason")}
            self._answers.append(Answer(**facts, leads_on=item.reading.leads_on))  # type: ignore[typeddict-item]

    def tick(self) -> None:
        self.tell()
        asyncio.get_running_loop().call_later(TICK_SECONDS, self.tick)

    def tell(self) -> None:
        frontier, answers, self._answers = self._frontier, self._answers, []
        progress = {"pages": frontier.pages, "checked": frontier.done, "to_go": frontier.busy}
        os.write(self._descriptor, json.dumps({"progress": progress, "answers": answers}).encode() + b"\n")
