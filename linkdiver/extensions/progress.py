"""Tells how far the crawl has come: in one line on a terminal, or as lines of JSON to a parent process."""

import asyncio
import json
import os
import shutil
import sys
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from linkdiver.crawl.frontier import Frontier
from linkdiver.items import TargetItem
from linkdiver.model import counted
from linkdiver.model.printable import ERASE_LINE
from linkdiver.shared import Component
from linkdiver.store.writable_run import WritableRun

TICK_SECONDS = 0.1
TOLD = ("url", "status_code", "content_type", "verdict", "reason")


class ProgressExtension(Component):
    """The setting PROGRESS_PIPE holds a file descriptor, and the verdicts of the outcomes that the parent wants."""

    def __init__(self, crawler: Crawler, frontier: Frontier, run: WritableRun) -> None:
        self._stats, self._frontier, self._run = crawler.stats, frontier, run
        self._pipe, self._verdicts = crawler.settings.getlist("PROGRESS_PIPE") or [None, ()]
        self._answers: list[dict[str, Any]] = []
        if self._pipe:
            crawler.signals.connect(self._note, signals.item_scraped)
            crawler.signals.connect(self._note, signals.item_dropped)  # A resumed run drops what it had found before.
        elif not crawler.settings.getbool("PROGRESS_LINE"):
            raise NotConfigured
        crawler.signals.connect(self._tick, signals.spider_opened)
        crawler.signals.connect(self._end, signals.spider_closed)

    def _note(self, item: Any) -> None:
        if isinstance(item, TargetItem) and item.verdict in self._verdicts:
            self._answers.append({name: getattr(item, name) for name in TOLD} | {"leads_on": item.reading.leads_on})

    def _tick(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick)
        self._tell(self._line())

    def _end(self) -> None:
        self._timer.cancel()
        self._tell("")

    def _line(self) -> str:
        frontier, broken = self._frontier, self._stats.get_value("linkdiver/targets/broken", 0)
        counts = f"{counted(frontier.pages, 'page')}, {frontier.done:,} checked, {frontier.busy:,} to go"
        state = f"{counts}, {broken:,} broken" if frontier.done else "reading the first page"
        return f"{state}, {self._run.seconds:.0f} s"

    def _tell(self, line: str) -> None:
        if self._pipe:
            frontier, answers, self._answers = self._frontier, self._answers, []
            progress = {"pages": frontier.pages, "checked": frontier.done, "to_go": frontier.busy}
            os.write(self._pipe, json.dumps({"progress": progress, "answers": answers}).encode() + b"\n")
        else:
            print(ERASE_LINE + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
