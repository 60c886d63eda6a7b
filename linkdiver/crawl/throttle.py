"""Sets the pace for one host: it halves on trouble and recovers in small steps. Callers pass in the time."""

from linkdiver.model import limits

SHORTEST_BACKOFF, LONGEST_BACKOFF = 0.5, 8.0  # Pauses double up to a cap, so that several tries fit into our wait.
SHORTEST_PAUSE = 0.2  # Even "Retry-After: 0" gets a pause, so that we do not ask in a tight loop.
SHORTEST_GAP, GAP_WHEN_STALLED = 0.02, 0.25  # A gap starts small, but jumps if the host still refuses us.


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self.at_a_time = float(most)
        self.gap = 0.0  # These seconds separate requests if even one at a time is too fast for the host.
        self.paused_until = 0.0
        self._backoff = SHORTEST_BACKOFF
        self._stalled_since: float | None = None

    def speed_up(self) -> None:
        if self.gap:
            self.gap = self.gap * 0.97 if self.gap > SHORTEST_GAP / 4 else 0.0
        else:
            self.at_a_time = min(self._most, self.at_a_time + 0.25 / self.at_a_time)

    def narrow(self) -> None:
        self.at_a_time = max(1, self.at_a_time / 2)

    def slow_down(self) -> None:
        if self._stalled_since is not None:  # Slowing down has not helped, and small steps would take too long.
            self.at_a_time, self.gap = 1, min(LONGEST_BACKOFF, max(GAP_WHEN_STALLED, self.gap * 2))
        elif self.at_a_time < 2:
            self.gap = min(LONGEST_BACKOFF, max(SHORTEST_GAP, self.gap * 2))
        self.narrow()

    def pause(self, wait: float | None, now: float) -> bool:
        """Pauses for `wait` seconds, or else for longer each time. Returns False if it is time to give up instead."""
        if self._stalled_since is None:
            self._stalled_since = now
        if wait is None and now >= self.paused_until - self.gap:
            wait, self._backoff = self._backoff, min(LONGEST_BACKOFF, self._backoff * 2)
        until = now + max(wait or 0, SHORTEST_PAUSE)
        if until - self._stalled_since > limits.PATIENCE_SECONDS:
            return False
        self.paused_until = max(self.paused_until, until)
        return True

    def heard(self, progress: bool) -> None:
        """Notes that the host has answered. Only `progress` restarts the time after which we give up."""
        self._backoff = SHORTEST_BACKOFF
        if progress:
            self._stalled_since = None
