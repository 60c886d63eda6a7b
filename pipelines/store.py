"""Writes each item into the run's file, and what was not seen of its page into the coverage record."""

import time
from typing import Any

from scrapy.exceptions import DropItem

from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.items import PageItem, TargetItem
from linkdiver.model import Coverage, Need, Outcome, Reading, Reason, Verdict
from linkdiver.shared import Component
from linkdiver.store.script_answers import Answer, save_answer
from linkdiver.store.writable_run import WritableRun


def _may_be_reused(reading: Reading) -> bool:
    """Whether the next run may keep these links if the server says that nothing has changed."""
    # A password in a link is not stored, so the page that holds it has to be read each time.
    # Nor does an unchanged page say that its scripts are unchanged.
    document = reading.document
    is_volatile = (reading.need & Need.RENDERED and reading.inputs is None) or (
        document and (document.logins or document.is_shell)
    )
    return reading.status_code == 200 and not reading.reason and not is_volatile


class StorePipeline(Component):
    def __init__(self, run: WritableRun, coverage: Coverage, stop: StopSignal) -> None:
        self._path, self._writer, self._coverage, self._stop = run.path, run.writer, coverage, stop
        self._secrets = run.secrets

    def process_item(self, item: Any) -> Any:
        if isinstance(item, TargetItem):
            if not self._stop.failure:
                with self._stop.if_unwritable(self._path):
                    self._store(item, item.reading)
            item.is_stored = True
            if self._secrets:  # The user's pipelines and the feeds come next.
                item.mask(self._secrets)
            if item.is_hidden:
                item.document = None  # Scrapy would log each of its links.
                raise DropItem("stored by linkdiver", log_level="DEBUG")
        return item

    def _store(self, item: TargetItem, reading: Reading) -> None:
        if reading.unchanged:
            self._writer.confirm(reading)
            return
        facts = item.url, item.status_code, item.content_type, item.location
        judged = Verdict(item.verdict or ""), Reason(item.reason or ""), item.detail, reading.need
        validators = (reading.etag, reading.last_modified) if _may_be_reused(reading) else (None, None)
        outcome = Outcome(*facts, *judged, *validators, time.time(), reading.size, reading.seconds, reading.content)
        self._writer.add(outcome, reading.document, item.file)
        if reading.inputs is not None and reading.document:
            save_answer(self._writer, item.url, Answer(reading.inputs, is_rendered=True))
        if isinstance(item, PageItem):
            self._writer.add_placements(reading)
        if reading.shortfall:
            self._coverage.add(reading.shortfall[0], item.url, why=reading.shortfall[1])
