"""What happens once a run is judged: the report, the run's place in OUT, the alerts and the exit status."""

import logging
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from scrapy import signals
from scrapy.crawler import Crawler

from linkdiver.crawl.result import CheckResult
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.model import ExitStatus
from linkdiver.model.printable import printable
from linkdiver.options.check import Options
from linkdiver.query.failing import exit_status
from linkdiver.shared import Component
from linkdiver.store.hand_on import hand_on_alerts
from linkdiver.store.output_dir import JUDGED, OutputDir, replacing
from linkdiver.store.run import Run
from linkdiver.store.run_history import RunHistory
from linkdiver.store.writable_run import WritableRun

if TYPE_CHECKING:
    from linkdiver.alerts.announcer import Announcer

logger = logging.getLogger(__name__)


class PublishExtension(Component):
    def __init__(
        self, crawler: Crawler, options: Options, run: WritableRun, stop: StopSignal, result: CheckResult
    ) -> None:
        self._crawler, self._options, self._written, self._stop, self._result = crawler, options, run, stop, result
        self._out = OutputDir(options.out)
        crawler.signals.connect(self._publish, signals.spider_closed)
        crawler.signals.connect(self._sum_up, signals.engine_stopped)

    def _publish(self) -> None:
        result, options = self._result, self._options
        with self._written.lock:  # Two runs at once would both send the alerts that are waiting.
            if not (announcer := self._announcer()) and options.baseline:
                hand_on_alerts(options.baseline, self._out)
            with self._stop.if_unwritable(self._out.report):
                if result.run:
                    self._put_in_place(result.run, announcer)
            if announcer and result.run and not self._stop.failure:
                announcer.send(result.run)
            elif announcer:
                announcer.send_failure(self._written.secrets.mask(self._stop.failure or result.gaps[0]))
        if self._stop.failure:
            result.run, result.gaps = None, [self._stop.failure]
        elif run := result.run:
            result.gaps, result.exit_status = run.info.gaps, exit_status(run, options.fail_on)
        if result.template_error:
            logger.error("%s; the standard report was written instead", printable(result.template_error))
            result.exit_status = ExitStatus.BAD_INPUT
        for gap in result.gaps:
            logger.warning("Not fully checked: %s", printable(gap))
        for name, count in self._counts().items():
            self._crawler.stats.set_value(f"linkdiver/{name}", count)

    def _announcer(self) -> "Announcer | None":
        if not self._options.has_receivers:
            return None
        from linkdiver.alerts.announcer import Announcer

        return Announcer(self._options, self._written.info, self._written.previous)

    def _put_in_place(self, run: Run, announcer: "Announcer | None") -> None:
        if self._options.report:
            with replacing(self._out.report) as file:
                exporter = resolve_name("linkdiver.reports.exporter:ReportExporter")
                exporter(file, self._result, self._options.template).finish_exporting()
        if announcer:  # Once the run is in place, the next one no longer finds its news.
            announcer.store(run)
        # This comes last, so that a kill at any earlier moment leaves a run that --resume finishes.
        run.path = run.path.rename(run.path.with_suffix(JUDGED))
        if not run.info.resumable:
            RunHistory(self._out, run.info.start).prune(self._options.keep)

    def _counts(self) -> dict[str, int]:
        info = self._written.info
        return {"pages": info.pages, "links": info.links, **info.verdicts, "exit_status": int(self._result.exit_status)}

    def _sum_up(self) -> None:
        """Writes the last line of the log."""
        counts = " ".join(f"{name}={count}" for name, count in self._counts().items())
        logger.info("%s out=%s", counts, printable(str(self._out.path.absolute())))
