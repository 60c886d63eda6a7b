"""One host's queue, and what its answers mean for its pace and its failures. Time is passed in."""

from collections import deque

from linkdiver.crawl.canaries import Canaries
from linkdiver.crawl.failures import Failures
from linkdiver.crawl.temporary_redirects import TemporaryRedirects
from linkdiver.crawl.throttle import Throttle
from linkdiver.model.outcome import REFUSALS
from linkdiver.model.verdict import Reason

GIVEN_UP_TO_CLOSE = 5  # rate-limited targets in a row, before a host is left alone
SHORTEST_REST, LONGEST_REST = 0.5, 4.0  # before a round, so that a bad spell can pass
# A round starts with one request at a time, in case it was the crowd that made its targets fail.
TARGETS_TO_WIDEN, SECONDS_TO_WIDEN = 6, 0.5
EXTRA_ROUNDS = 2  # on a fickle host


class Host:
    def __init__(self, most: int, own: bool, retries: int) -> None:
        self.own, self._retries = own, retries
        self.queue: deque[str] = deque()
        self.active = 0
        self._failures, self._throttle = Failures(), Throttle(most)
        self._last_sent = self._rested = 0.0
        self._rest = SHORTEST_REST
        self._given_up = 0
        self._is_fickle = False  # it has been caught failing targets that work
        self._canaries, self.detours = Canaries(), TemporaryRedirects()
        self.canary: str | None = None  # a target that worked before; while it is set, it alone is requested
        self.closed: Reason | None = None  # why the targets that are left are not requested
        self.closed_detail: str | None = None

    def take(self, now: float) -> str | None:
        """The next target, if one may be requested now."""
        due = self.next_due()
        if due is None or due > now:
            return None
        self.active, self._last_sent = self.active + 1, now
        if gap := self._throttle.gap:
            self._throttle.paused_until = now + gap
        if not (self.canary or self.queue or self._failures.round) and self._failures.unproven:
            self._doubt()
        return self.canary or (self.queue.popleft() if self.queue else self._failures.take())

    def next_due(self) -> float | None:
        """When `take` will give a target. None if it depends on a request that is under way, or there is none."""
        if self.active >= (1 if self.canary else int(self._throttle.at_a_time)):
            return None
        due = self._throttle.paused_until
        if not (self.canary or self.queue):
            if (round_due := self._round_due()) is None:
                return None
            due = max(due, round_due)
        return 0.0 if self.closed else due

    def _round_due(self) -> float | None:
        failures = self._failures
        if failures.round:
            crowded = self.own and self.active > len(failures.taken) // TARGETS_TO_WIDEN
            return self._last_sent + SECONDS_TO_WIDEN if crowded else 0.0
        if not failures.held or (self.own and self.active):
            return None
        return 0.0 if failures.unproven else self._rested  # the canary goes first, and needs no rest

    def worked(self, url: str, is_page: bool) -> None:
        """Notes a canary, unless the target has failed before, or may be what the site shows while it is down."""
        if self.own and url != self.canary:
            is_doubtful = url in self._failures or self.detours.lead_to(url)
            if not (is_doubtful and self._canaries.best):
                self._canaries.add(url, is_page)

    def sent_elsewhere(self, url: str, location: str) -> None:
        """By a temporary redirect."""
        if self.detours.add(url, location):
            self._doubt()

    def answered(self, url: str) -> None:
        """The host is alive, whatever it said about this target."""
        failures = self._failures
        self._throttle.heard(progress=True)
        if self.own and url in failures.taken:  # it works after all, so the other failures may be as false
            if url in failures.proven:
                self._slow_down()
            failures.proven.clear()
            failures.dismiss()
            self._rest = SHORTEST_REST
        elif failures.unproven or failures.proven:
            failures.answered(url)
        self._given_up = 0
        self._throttle.speed_up()

    def pushed_back(self, url: str, wait: float | None, now: float) -> bool:
        """The host asks us to slow down. True if the target will be tried again."""
        self._throttle.narrow()
        if self._throttle.pause(wait, now):
            self.queue.append(url)
            return True
        self._given_up += 1
        if self._given_up >= GIVEN_UP_TO_CLOSE:
            self.closed, self.canary = Reason.RATE_LIMITED, None
        return False

    def failed(self, url: str, reason: Reason, now: float, went_away: bool = False) -> bool:
        """Passing trouble, or a refusal that may be meant for us rather than the target. True if it is tried again."""
        failures = self._failures
        retries = min(self._retries, 1 if self._canaries.best else 0) if reason in REFUSALS else self._retries
        proof = retries + EXTRA_ROUNDS if self._is_fickle and reason is not Reason.TIMEOUT else retries
        if failures.proven[url] >= max(1, proof):
            del failures.proven[url]
            return False
        failures.add(url, self.active)
        if not self._canaries.best:  # we have no way to test this host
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
                self._throttle.narrow()
        self._throttle.heard(progress=bool(self._failures.unproven))
        self._failures.prove()
        self.canary, self._rested = None, now + self._rest

    def canary_failed(self, reason: Reason, detail: str | None, wait: float | None, now: float) -> None:
        """The whole site is down or shuts us out. If that lasts, the targets that are left get this reason."""
        if self._failures.unproven:  # once for each spell
            self._slow_down()
            self._failures.dismiss()
        self._canaries.take_turns()
        self.canary = self._canaries.best
        if not self._throttle.pause(wait, now):
            self.closed, self.closed_detail, self.canary = reason, detail, None

    def _doubt(self) -> None:
        if not self.closed:
            self.canary = self.canary or self._canaries.best

    def _slow_down(self) -> None:
        self._is_fickle = True
        self._throttle.slow_down()
