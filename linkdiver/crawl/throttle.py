"""How fast one host is asked: it slows by halves, speeds up by small steps, and pauses. Time is passed in."""

from linkdiver.model import limits

SHORTEST_BACKOFF, LONGEST_BACKOFF = 0.5, 8.0
SHORTEST_PAUSE = 0.2
SHORTEST_GAP, GAP_TO_LET_ONE_THROUGH = 0.02, 0.25


class Throttle:
    def __init__(self, most: int) -> None:
        self._most = most
        self.at_a_time = float(most)
        self.gap = 0.0  # between requests, for a host to which even one at a time is too many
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
        if self._stalled_since is not None:  # the last time did not help, and patience would not last for small steps
            self.at_a_time, self.gap = 1, min(LONGEST_BACKOFF, max(GAP_TO_LET_ONE_THROUGH, self.gap * 2))
        elif self.at_a_time < 2:
            self.gap = min(LONGEST_BACKOFF, max(SHORTEST_GAP, self.gap * 2))
        self.narrow()

    def pause(self, wait: float | None, now: float) -> bool:
        """For `wait`, or longer each time. False if that would be longer without progress than we will wait."""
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
        """The host has answered. Only progress renews our patience."""
        self._backoff = SHORTEST_BACKOFF
        if progress:
            self._stalled_since = None
