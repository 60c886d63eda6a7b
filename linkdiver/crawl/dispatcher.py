"""Ties a job to Scrapy's engine: it sends the frontier's targets, keeps the engine open for them, and ends the job."""

import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from linkdiver.crawl.closing import close
from linkdiver.crawl.host import Host
from linkdiver.crawl.job import Job
from linkdiver.crawl.request import request_for
from linkdiver.items import TargetItem
from linkdiver.middlewares.pace import NoOutcome
from linkdiver.model.document import Need
from linkdiver.model.outcome import FetchError
from linkdiver.model.printable import printable
from linkdiver.model.verdict import Reason
from linkdiver.options.check import Options

logger = logging.getLogger(__name__)


class Dispatcher:
    def __init__(
        self, crawler: Crawler, options: Options, callback: Callable[[Response], Iterator[TargetItem]]
    ) -> None:
        self._crawler, self._callback = crawler, callback
        self.job = Job(options, self._send)
        crawler.signals.connect(self.idle, signals.spider_idle)
        crawler.signals.connect(self._item_lost, signals.item_error)
        crawler.signals.connect(self._reply_lost, signals.spider_error)
        crawler.signals.connect(self._closed, signals.spider_closed)
        crawler.signals.connect(self._sum_up, signals.engine_stopped)

    def meta_for(self, host: Host) -> Mapping[str, Any]:
        return {}

    def _send(self, url: str, host: Host) -> None:
        canary = url == host.canary
        need = Need.STATUS if canary else self.job.frontier.need_of(url) | self.job.missing_pages.need_for(url)
        if self._crawler.engine.running:
            meta = {"host": host, "canary": canary, **self.meta_for(host)}
            self._crawler.engine.crawl(request_for(url, need, self._callback, self._failed, **meta))

    def _failed(self, failure: Failure) -> Iterator[TargetItem]:
        error, request = failure.value, failure.request  # type: ignore[attr-defined]
        if isinstance(error, NoOutcome) or self.job.stopping:
            return
        if isinstance(error, IgnoreRequest):  # by a middleware that is not ours
            error = FetchError(Reason.EXCLUDED, str(error) or None)
        elif not isinstance(error, FetchError):
            error = FetchError(Reason.OFFLINE, f"{type(error).__name__} in linkdiver")
            logger.error("could not request %s: %s", request.url, failure.getTraceback())
        yield TargetItem(request.url, need=request.meta["need"], reply=error)

    def idle(self) -> None:
        if self.job.frontier.busy and not self.job.stopping:
            if self.job.pacer.has_waiting or not self._crawler.engine.spider_is_idle():  # a request was just sent
                raise DontCloseSpider
            self.job.stop("internal error: a request ended without an outcome; finish the run with --resume")

    def _item_lost(self, item: Any, failure: Failure) -> None:
        if isinstance(item, TargetItem):  # the frontier would wait for it for ever
            self.job.stop(f"internal error: {failure.value!r}")

    def _reply_lost(self, response: Response | Failure | None, failure: Failure) -> None:
        if not isinstance(response, Response) or "need" in response.meta:
            self.job.stop(f"internal error: {failure.value!r}")

    def _closed(self) -> None:
        job = self.job
        job.exit_status = close(job)
        for gap in job.gaps:
            logger.warning("Not fully checked: %s", printable(gap))
        for name, count in self._counts().items():
            self._crawler.stats.set_value(f"linkdiver/{name}", count)

    def _counts(self) -> dict[str, int]:
        info = self.job.info
        return {"pages": info.pages, "links": info.links, **info.verdicts, "exit_status": int(self.job.exit_status)}

    def _sum_up(self) -> None:
        """The last line of the log."""
        counts = " ".join(f"{name}={count}" for name, count in self._counts().items())
        logger.info("%s out=%s", counts, printable(str(self.job.out.path.absolute())))
