"""Finds how many requests at a time a server takes without making them queue.

Slow replies alone prove nothing, since the pages or this machine may be what is slow. So narrowing is an experiment,
which is undone as soon as it costs throughput.
"""

from math import inf
from statistics import median

WINDOW = 8  # So many replies are judged together.
HARMLESS_SECONDS = 0.5  # Replies as quick as this never count as queued.
TIMES_THE_BEST = 3  # Nor do those that take less than this many times the quickest.
FEWEST = 2  # With only one, a single request that hangs would stop the crawl.
FIRST_REST = 48  # So many replies pass after a failed experiment, and four times as many after each further one.
REPLIES_TO_WIDEN = 256  # After so many, we try more at a time again, since the server may have room by now.


class Width:
    def __init__(self, most: int) -> None:
        self.at_a_time = self._most = most
        self._best = inf
        self._window: list[tuple[float, int]] = []
        self._rest, self._next_rest = 0, FIRST_REST
        self._wider, self._rate_to_keep = most, 0.0  # If the replies a second fall below this, we go back to that.
        self._change(most, -inf)

    def replied(self, sent: float, seconds: float, crowd: int, now: float) -> None:
        """`crowd` is the number of requests that were under way when this one was sent, itself included."""
        self._best = min(self._best, seconds)
        if sent < self._changed:
            return
        self._replies += 1
        self._seconds += seconds
        self._crowd += crowd
        self._rest -= 1
        # By Little's law, the replies a second are the requests under way divided by the time that each takes.
        if self._replies >= WINDOW // 2 and self._crowd < self._rate_to_keep * self._seconds:
            self._rest, self._next_rest = self._next_rest, self._next_rest * 4
            self._change(self._wider, now)
            return
        self._window.append((seconds, crowd))
        if len(self._window) == WINDOW:
            self._judge_window(now)

    def _judge_window(self, now: float) -> None:
        times, crowds = zip(*self._window, strict=True)
        self._window = []
        slowness = median(times) / max(HARMLESS_SECONDS, TIMES_THE_BEST * self._best)
        wide = min(self.at_a_time, max(crowds))
        if self.at_a_time < self._most and (slowness < 0.5 or self._replies >= REPLIES_TO_WIDEN):
            if self._rate_to_keep:  # The last experiment has held.
                self._next_rest = FIRST_REST
            self._change(min(self._most, self.at_a_time * 2), now)
        elif slowness > 1 and wide > FEWEST and self._rest <= 0:
            narrow = max(FEWEST, self.at_a_time // 4, min(4, wide // 2))
            # A server that queues keeps its whole rate, and a roomy one only the share narrow / wide of it.
            rate, self._wider = sum(crowds) / sum(times), self.at_a_time
            self._change(narrow, now, rate * (narrow / self.at_a_time) ** (1 / 3))

    def _change(self, at_a_time: int, now: float, rate_to_keep: float = 0.0) -> None:
        self.at_a_time, self._changed, self._rate_to_keep = at_a_time, now, rate_to_keep
        self._window, self._replies, self._seconds, self._crowd = [], 0, 0.0, 0
