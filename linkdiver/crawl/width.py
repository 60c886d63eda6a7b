"""Finds how many requests at a time a server takes without making them queue.

Slow replies alone prove nothing, since the pages or this machine may be what is slow. So narrowing is an experiment,
which is undone as soon as it costs throughput.
"""

from collections import deque
from math import inf
from statistics import median
from typing import NamedTuple

WINDOW = 8  # So many replies are judged together.
MEASURED = 48  # Throughput is measured over at most so many.
HARMLESS_SECONDS = 0.5  # Replies as quick as this never count as queued.
TIMES_THE_BEST = 3  # Nor do those that take less than this many times the quickest.
QUICK_IN_A_QUEUE = 2  # So many of a window may jump a queue. More quick ones mean that only some pages are slow.
FEWEST = 2  # With only one, a single request that hangs would stop the crawl.
FIRST_REST = 48  # So many replies pass after a failed experiment, and four times as many after each further one.
ROOMY_REST = 128  # So many pass without one if replies were as slow while few requests were under way.
REPLIES_TO_WIDEN = 400  # After so many, we try more at a time again, since the server may have room by now.


class Timing(NamedTuple):
    sent: float
    seconds: float
    crowd: int


class Width:
    def __init__(self, most: int) -> None:
        self.at_a_time = most
        self._best = inf
        self._measured: deque[Timing] = deque(maxlen=MEASURED)  # These were sent at the present width.
        self._latest: deque[Timing] = deque(maxlen=MEASURED + most)
        self._replies, self._changed = 0, -inf
        self._rest, self._next_rest = 0, FIRST_REST
        # For each narrowing that is in force, this has the width before it and the throughput that it must keep.
        self._steps: list[tuple[int, float]] = []

    def replied(self, sent: float, seconds: float, crowd: int, now: float) -> None:
        """`crowd` is the number of requests that were under way when this one was sent, itself included."""
        self._best = min(self._best, seconds)
        self._latest.append(timing := Timing(sent, seconds, crowd))
        if sent < self._changed or crowd <= self.at_a_time // 2:  # It says nothing about the present width.
            return
        self._measured.append(timing)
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
        return sum(each.crowd for each in self._measured) / sum(each.seconds for each in self._measured)

    def _judge_window(self, now: float) -> None:
        typical = median(times := [each.seconds for each in self._measured][-WINDOW:])
        harmless, width = max(HARMLESS_SECONDS, TIMES_THE_BEST * self._best), self.at_a_time
        if self._steps and self._replies == MEASURED:  # The experiment has held.
            self._next_rest = FIRST_REST
        if self._steps and (typical * self._steps[-1][0] / width < harmless or self._replies >= REPLIES_TO_WIDEN):
            self._change(self._steps.pop()[0], now)
        elif sorted(times)[QUICK_IN_A_QUEUE] > harmless and width > FEWEST and self._rest <= 0:
            self._narrow(typical, now)

    def _narrow(self, typical: float, now: float) -> None:
        began, narrow = min(each.sent for each in self._measured), max(FEWEST, self.at_a_time // 4)
        since = [each for each in self._latest if each.sent + each.seconds > began + self._best / 2]
        if any(each.crowd <= narrow for each in since) and typical < 2 * min(each.seconds for each in since):
            self._rest = ROOMY_REST
            return
        # Requests that were sent together may be served in any order, and Little's law then overrates the server.
        throughput = min(self._throughput, len(since) / (now - began))
        # A server that queues keeps its whole throughput, and a roomy one only this share. We ask for more.
        share = narrow / self.at_a_time
        self._steps.append((self.at_a_time, throughput * share ** (1 / 3)))
        self._change(narrow, now)

    def _change(self, at_a_time: int, now: float) -> None:
        self.at_a_time, self._changed, self._replies = at_a_time, now, 0
        self._measured.clear()
