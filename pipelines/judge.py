"""Gives every link its verdict when the crawl ends, since that may depend on any other item."""

from contextlib import closing
from functools import partial

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.result import CheckResult
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.stop_signal import StopSignal
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.judging.run import judge_run
from linkdiver.model import Coverage
from linkdiver.options.check import Options
from linkdiver.shared import Component
from linkdiver.store.run import Run
from linkdiver.store.verdict_times import keep_verdict_times
from linkdiver.store.writable_run import WritableRun


class JudgePipeline(Component):
    def __init__(
        self,
        run: WritableRun,
        options: Options,
        scope: Scope,
        missing: MissingPages,
        coverage: Coverage,
        frontier: Frontier,
        stop: StopSignal,
        result: CheckResult,
    ) -> None:
        self._run, self._frontier, self._stop, self._result = run, frontier, stop, result
        self._judge = partial(judge_run, run, options, scope, missing, coverage)

    def close_spider(self) -> None:
        with closing(self._run.writer.db), self._stop.if_unwritable(self._run.path):
            if not self._stop.failure:
                keep_verdict_times(self._run)
                self._judge(self._frontier.close())
                self._result.run = Run(self._run.path)
