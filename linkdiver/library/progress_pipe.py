"""An extension through which a child check tells its parent how it is going, as lines of JSON."""

import asyncio
import json
import os
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.crawl.job import Job, job_of
from linkdiver.items import TargetItem
from linkdiver.library.answer import Answer

TICK_SECONDS = 0.1


class ProgressPipe:
    def __init__(self, job: Job, descriptor: int, verdicts: list[str]) -> None:
        self._job, self._descriptor, self._verdicts = job, descriptor, verdicts
        self._answers: list[Answer] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        news = cls(job_of(crawler), crawler.settings.getint("NEWS_FILE"), crawler.settings.getlist("NEWS_VERDICTS"))
        crawler.signals.connect(news.tick, signals.engine_started)
        crawler.signals.connect(news.note, signals.item_scraped)
        crawler.signals.connect(news.tell, signals.spider_idle)
        crawler.signals.connect(news.tell, signals.spider_closed)
        return news

    def note(self, item: Any) -> None:
        if isinstance(item, TargetItem) and item.verdict in self._verdicts:
            self._answers.append({name: getattr(item, name) for name in Answer.__annotations__})  # type: ignore[arg-type]

    def tick(self) -> None:
        self.tell()
        asyncio.get_running_loop().call_later(TICK_SECONDS, self.tick)

    def tell(self) -> None:
        frontier, answers, self._answers = self._job.frontier, self._answers, []
        progress = {"pages": frontier.pages, "checked": frontier.done, "to_go": frontier.busy}
        os.write(self._descriptor, json.dumps({"progress": progress, "answers": answers}).encode() + b"\n")
