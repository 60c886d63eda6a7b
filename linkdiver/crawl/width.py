"""Finds how many requests at a time a server takes without making them queue.

Slow replies alone prove nothing, since the pages or this machine may be what is slow. So narrowing is an experiment,
which is undone as soon as it costs throughput.
"""

from collections import deque
from math import inf
from statistics import median

WINDOW = 8  # So many replies are judged together.
MEASURED = 48  # Throughput is measured over at most so many.
HARMLESS_SECONDS = 0.5  # Replies as quick as this never count as queued.
TIMES_THE_BEST = 3  # Nor do those that take less than this many times the quickest.
FEWEST = 2  # With only one, a single request that hangs would stop the crawl.
FIRST_REST = 32  # So many replies pass after a failed experiment, and four times as many after each further one.
ROOMY_REST = 128  # So many pass without one if replies were as slow while few requests were under way.
REPLIES_TO_WIDEN = 400  # After so many, we try more at a time again, since the server may have room by now.


class Width:
    def __init__(self, most: int) -> None:
        self.at_a_time = most
        self._best = inf
        self._measured: deque[tuple[float, int]] = deque(maxlen=MEASURED)
        self._uncrowded: deque[float] = deque(maxlen=WINDOW // 2)
        self._replies, self._changed = 0, -inf
        self._rest, self._next_rest = 0, FIRST_REST
        # For each narrowing that is in force, this has the width before it and the throughput that it must keep.
        self._steps: list[tuple[int, float]] = []

    def replied(self, sent: float, seconds: float, crowd: int, now: float) -> None:
        """`crowd` is the number of requests that were under way when this one was sent, itself included."""
        self._best = min(self._best, seconds)
        if crowd <= self.at_a_time // 4:
            self._uncrowded.append(seconds)
        if sent < self._changed or crowd <= self.at_a_time // 2:  # It says nothing about the present width.
            return
        self._measured.append((seconds, crowd))
        self._replies += 1
        self._rest -= 1
        if self._steps and self._replies >= WINDOW // 2 and self._throughput < self._steps[-1][1]:
            self._rest, self._next_rest = self._next_rest, self._next_rest * 4
            self._change(self._steps.pop()[0], now)
        elif self._replies % WINDOW == 0:
            self._judge_window(now)

    @property
    def _throughput(self) -> float:
        """By Little's law, the replies a second are the requests under way divided by the time that each takes."""
        times, crowds = zip(*self._measured, strict=True)
        return float(sum(crowds) / sum(times))

    def _judge_window(self, now: float) -> None:
        typical = median(seconds for seconds, _ in list(self._measured)[-WINDOW:])
        harmless, width = max(HARMLESS_SECONDS, TIMES_THE_BEST * self._best), self.at_a_time
        if self._steps and self._replies == MEASURED:  # The experiment has held.
            self._next_rest = FIRST_REST
        if self._steps and (typical * self._steps[-1][0] / width < harmless or self._replies >= REPLIES_TO_WIDEN):
            self._change(self._steps.pop()[0], now)
        elif typical > harmless and width > FEWEST and self._rest <= 0:
            if self._uncrowded and typical < 2 * median(self._uncrowded):
                self._rest = ROOMY_REST
            else:
                self._narrow(max(FEWEST, width // 4), now)
            self._uncrowded.clear()

    def _narrow(self, narrow: int, now: float) -> None:
        # A server that queues keeps its whole throughput, and a roomy one only this share. We ask for more.
        share = narrow / self.at_a_time
        self._steps.append((self.at_a_time, self._throughput * share ** (1 / 3)))
        self._change(narrow, now)

    def _change(self, at_a_time: int, now: float) -> None:
        self.at_a_time, self._changed, self._replies = at_a_time, now, 0
        self._measured.clear()
