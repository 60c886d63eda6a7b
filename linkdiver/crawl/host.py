"""One host's queue, its pace, and what its answers say about its health. Time is passed in."""

from collections import deque

from linkdiver import limits
from linkdiver.crawl.failures import Failures
from linkdiver.outcome import REFUSALS
from linkdiver.verdict import Reason

REFUSALS_TO_CLOSE = 5  # targets given up on in a row, before a host is left alone
SHORTEST_BACKOFF, LONGEST_BACKOFF = 0.5, 8.0
SHORTEST_GAP = 0.02  # between requests, for a host to which even one at a time is too many
SHORTEST_REST, LONGEST_REST = 0.5, 4.0  # before a round, so that a bad spell can pass
# A round starts with one request at a time, in case it was the crowd that made its targets fail.
TARGETS_TO_WIDEN, SECONDS_TO_WIDEN = 6, 0.5
EXTRA_ROUNDS = 2  # once a host has been caught failing targets that work


class Host:
    def __init__(self, most: int, own: bool, retries: int) -> None:
        self.own, self._most, self._retries = own, most, retries
        self.queue: deque[str] = deque()
        self._failures = Failures()
        self.active = 0
        self._limit, self._gap = float(most), 0.0
        self._last_sent = self._paused_until = self._rested = 0.0
        self._stalled_since: float | None = None
        self._backoff, self._rest = SHORTEST_BACKOFF, SHORTEST_REST
        self._refusals = 0
        self._is_fickle = False
        self._last_good: str | None = None
        self._has_good_page = False
        self.canary: str | None = None  # a target that worked before; while it is set, it alone is requested
        self.closed: Reason | None = None  # why the targets that are left are not requested
        self.closed_detail: str | None = None

    def take(self, now: float) -> str | None:
        """The next target, if one may be requested now."""
        due = self.next_due()
        if due is None or due > now:
            return None
        self.active, self._last_sent = self.active + 1, now
        if self._gap:
            self._paused_until = now + self._gap
        if not (self.canary or self.queue or self._failures.round) and self._failures.unproven:
            self._doubt()
        return self.canary or (self.queue.popleft() if self.queue else self._failures.take())

    def next_due(self) -> float | None:
        """When `take` will give a target. None if it depends on a request that is under way, or there is none."""
        if self.active >= (1 if self.canary else int(self._limit)):
            return None
        if self.canary or self.queue:
            return 0.0 if self.closed else self._paused_until
        failures = self._failures
        if not failures.round and (not failures.held or (self.own and self.active)):
            return None
        if self.closed:
            return 0.0
        if not failures.round:
            return self._paused_until if failures.unproven else max(self._paused_until, self._rested)
        crowded = self.own and self.active > len(failures.taken) // TARGETS_TO_WIDEN
        return max(self._paused_until, self._last_sent + SECONDS_TO_WIDEN) if crowded else self._paused_until

    def worked(self, url: str, is_page: bool) -> None:
        """Notes a canary. A page is the best, since other files may come from a cache while the site is down."""
        if self.own and (is_page or not self._has_good_page):
            self._last_good, self._has_good_page = url, is_page

    def answered(self, url: str) -> None:
        """The host is alive, whatever it said about this target."""
        failures = self._failures
        if self.own and url in failures.taken:  # so the other failures may be as false
            if url in failures.proven:
                self._slow_down()
            failures.proven.clear()
            failures.dismiss()
            self._rest = SHORTEST_REST
        elif failures.unproven or failures.proven:
            failures.answered(url)
        self._progress()
        if self._gap:
            self._gap = self._gap * 0.97 if self._gap > SHORTEST_GAP / 4 else 0.0
        else:
            self._limit = min(self._most, self._limit + 0.25 / self._limit)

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

    def failed(self, url: str, reason: Reason, now: float, went_away: bool = False) -> bool:
        """Passing trouble, or a refusal that may be meant for us rather than the target. True if it is tried again."""
        failures = self._failures
        retries = min(self._retries, 1 if self._last_good else 0) if reason in REFUSALS else self._retries
        proof = retries + EXTRA_ROUNDS if self._is_fickle and reason is not Reason.TIMEOUT else retries
        if failures.proven[url] >= max(1, proof):
            del failures.proven[url]
            return False
        failures.add(url, self.active)
        if not self._last_good:  # we have no way to test this host
            failures.prove()
        elif went_away or failures.raise_doubt:
            self._doubt()
        if not (proof or self.canary):
            return False
        if failures.proven[url] + failures.unproven[url] < retries:
            self.queue.append(url)
        else:
            failures.held.append(url)
            self._rested = now + self._rest
        return True

    def canary_answered(self, now: float) -> None:
        if self._is_fickle:  # the canary may have had the only turn that the host gives in a while
            self._rest = min(LONGEST_REST, self._rest * 2)
            if self._failures.raise_doubt:
                self._limit = max(1, self._limit / 2)
        if self._failures.unproven:
            self._failures.prove()
            self._progress()
        self.canary, self._backoff, self._rested = None, SHORTEST_BACKOFF, now + self._rest

    def canary_failed(self, reason: Reason, detail: str | None, wait: float | None, now: float) -> None:
        """The whole site is down or shuts us out. If that lasts, the targets that are left get this reason."""
        if self._failures.unproven:  # once for each spell
            if self._stalled_since is not None:  # only the canary got through since the last one
                self._limit, self._gap = 1, max(self._gap, SHORTEST_BACKOFF / 4)
            self._slow_down()
            self._failures.dismiss()
        if not self._pause(wait, now):
            self.closed, self.closed_detail, self.canary = reason, detail, None

    def _doubt(self) -> None:
        if not self.closed:
            self.canary = self.canary or self._last_good

    def _progress(self) -> None:
        self._stalled_since, self._backoff, self._refusals = None, SHORTEST_BACKOFF, 0

    def _slow_down(self) -> None:
        if self._limit < 2:
            self._gap = min(LONGEST_BACKOFF, max(SHORTEST_GAP, self._gap * 2))
        self._limit, self._is_fickle = max(1, self._limit / 2), True

    def _pause(self, wait: float | None, now: float) -> bool:
        """False if that would be longer without progress than we will wait."""
        if self._stalled_since is None:
            self._stalled_since = now
        if wait is None and now >= self._paused_until - self._gap:
            wait, self._backoff = self._backoff, min(LONGEST_BACKOFF, self._backoff * 2)
        until = now + max(wait or 0, 0.2)
        if until - self._stalled_since > limits.PATIENCE_SECONDS:
            return False
        self._paused_until = max(self._paused_until, until)
        return True
