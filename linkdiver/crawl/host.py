"""One host's queue, its pace, and what its answers say about its health. Time is passed in."""

from collections import Counter, deque

from linkdiver import limits
from linkdiver.verdict import Reason

FAILURES_TO_DOUBT = 6  # different targets in a row, before we ask whether the whole site is down
REFUSALS_TO_CLOSE = 5  # targets given up on in a row, before a host is left alone
LONGEST_BACKOFF = 8.0


class Host:
    def __init__(self, most: int, own: bool, retries: int) -> None:
        self.own, self._most, self._retries = own, most, retries
        self.queue: deque[str] = deque()
        self._last_tries: deque[tuple[float, str]] = deque()  # they wait for the rest, so a bad spell can pass
        self._tries: Counter[str] = Counter()
        self.active = 0
        self._limit = float(most)
        self._paused_until = 0.0
        self._stalled_since: float | None = None
        self._backoff = 0.5
        self._refusals = 0
        self._casualties: set[str] = set()  # failed since the host last answered
        self._patience_with_failures = FAILURES_TO_DOUBT
        self._last_good: str | None = None
        self.canary: str | None = None  # a target that worked before; while it is set, it alone is requested
        self.closed: Reason | None = None  # why the targets that are left are not requested

    def take(self, now: float) -> str | None:
        """The next target, if one may be requested now."""
        due = self.next_due()
        if due is None or due > now:
            return None
        self.active += 1
        if self.canary:
            return self.canary
        return self.queue.popleft() if self.queue else self._last_tries.popleft()[1]

    def next_due(self) -> float | None:
        """When `take` will give a target. None if it depends on a request that is under way, or there is none."""
        if self.active >= (1 if self.canary else int(self._limit)):
            return None
        if not (self.canary or self.queue or self._last_tries):
            return None
        if self.closed:
            return 0.0
        return self._paused_until if self.canary or self.queue else max(self._paused_until, self._last_tries[0][0])

    def answered(self, url: str, good_page: bool) -> None:
        """The host is alive, whatever it said about this target."""
        if self.canary:
            self._patience_with_failures *= 2  # if it was up all along, those targets fail on their own
        self._tries.pop(url, None)
        self._casualties.clear()
        self._stalled_since, self._backoff, self._refusals, self.canary = None, 0.5, 0, None
        self._limit = min(self._most, self._limit + 0.25 / self._limit)
        if good_page:
            self._last_good = url

    def pushed_back(self, url: str, wait: float | None, now: float) -> bool:
        """The host asks us to slow down. True if the target will be tried again."""
        self._limit = max(1, self._limit / 2)
        if self._pause(wait, now):
            self.queue.append(url)
            return True
        self._refusals += 1
        if self._refusals >= REFUSALS_TO_CLOSE:
            self.closed, self.canary = Reason.RATE_LIMITED, None
        return False

    def failed(self, url: str, now: float, went_away: bool = False) -> bool:
        """A timeout, a dropped connection or a 5xx. True if the target will be tried again."""
        self._casualties.add(url)
        self._tries[url] += 1
        if self.own and not self.closed and (went_away or len(self._casualties) >= self._patience_with_failures):
            self.canary = self._last_good
        if self._tries[url] < self._retries or self.canary:
            self.queue.append(url)
        elif self._tries[url] == self._retries:
            self._last_tries.append((now + 0.5, url))
        else:
            del self._tries[url]
            return False
        return True

    def canary_failed(self, now: float) -> None:
        """The whole site is down, so the recent failures say nothing about their targets."""
        for url in self._casualties:
            self._tries.pop(url, None)
        self._limit, self._patience_with_failures = max(1, self._limit / 2), FAILURES_TO_DOUBT // 2
        if not self._pause(None, now):
            self.closed, self.canary = Reason.OUTAGE, None

    def _pause(self, wait: float | None, now: float) -> bool:
        """False if that would be longer without progress than we will wait."""
        if self._stalled_since is None:
            self._stalled_since = now
        if wait is None and now >= self._paused_until:
            wait, self._backoff = self._backoff, min(LONGEST_BACKOFF, self._backoff * 2)
        until = now + max(wait or 0, 0.2)
        if until - self._stalled_since > limits.PATIENCE_SECONDS:
            return False
        self._paused_until = max(self._paused_until, until)
        return True
