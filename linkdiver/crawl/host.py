"""One host's queue, and what its answers mean for its pace and its failures. Time is passed in."""

from collections import deque

from linkdiver.crawl.canaries import Canaries
from linkdiver.crawl.failures import Failures
from linkdiver.crawl.second_look import DEPLOY_SECONDS, SecondLook
from linkdiver.crawl.temporary_redirects import TemporaryRedirects
from linkdiver.crawl.throttle import Throttle
from linkdiver.crawl.width import Width
from linkdiver.model import REFUSALS, TRANSIENT, Detail, Reason

GIVEN_UP_TO_CLOSE = 5  # After this many rate-limited targets in a row, a host is left alone.
TIMEOUTS_TO_CLOSE = 10  # So is an external host once this many targets in a row have timed out.
SHORTEST_REST, LONGEST_REST = 0.5, 4.0  # We pause before a round of retries, so that trouble can pass.
# A round starts with one request at a time, in case its targets failed because too many came at once.
TARGETS_TO_WIDEN, SECONDS_TO_WIDEN = 6, 0.5
EXTRA_ROUNDS = 2  # A host that has failed working targets gets this many more.
UNANSWERED = TRANSIENT | {Reason.OFFLINE}
# If a canary keeps failing in one of these ways, the host's other targets get the reason beside it.
CLOSING_REASON: dict[Reason | None, Reason] = {
    **dict.fromkeys([*TRANSIENT, Reason.NOT_FOUND, None], Reason.OUTAGE),
    **dict.fromkeys([*REFUSALS, Reason.RATE_LIMITED], Reason.RATE_LIMITED),
    Reason.NEEDS_LOGIN: Reason.NEEDS_LOGIN,
    Reason.OFFLINE: Reason.OFFLINE,
}


class Host:
    def __init__(self, most: int, own: bool, retries: int, is_deployed: bool = False) -> None:
        """`is_deployed` says that the host may be in the middle of a deploy, so its 404s get a second look."""
        self.own, self._retries, self._is_deployed = own, retries, is_deployed
        self.queue: deque[str] = deque()
        self.active = 0
        self._failures, self._throttle = Failures(), Throttle(most)
        self.width, self.missing = Width(most), SecondLook()
        self.timed_out: set[str] = set()  # These targets have timed out since an external host last answered.
        self._last_sent = self._rested = 0.0
        self._rest = SHORTEST_REST
        self._given_up = 0
        self._fails_falsely = False  # It has been caught failing targets that work.
        self.canaries, self.redirects = Canaries(), TemporaryRedirects()
        self.canary: str | None = None  # While this is set, it alone is requested.
        self._canary_may_overlap = False  # One that only looks for a deploy need not wait for the requests under way.
        self.closed: Reason | None = None  # This is why the targets that are left are not requested.
        self.closed_detail: str | None = None

    def take(self, now: float) -> str | None:
        """The next target, if one may be requested now."""
        due = self.next_due()
        if due is None or due > now:
            return None
        self.active, self._last_sent = self.active + 1, now
        self._canary_may_overlap = False
        if gap := self._throttle.gap:
            self._throttle.paused_until = now + gap
        if not (self.canary or self.queue or self._failures.round) and self._failures.unproven:
            self._doubt()
        return self.canary or (self.queue.popleft() if self.queue else self._failures.take())

    def next_due(self) -> float | None:
        """When `take` will give a target. None if it depends on a request that is under way, or there is none."""
        goes_alone = self.canary and not self._canary_may_overlap
        if self.active >= (1 if goes_alone else min(int(self._throttle.at_a_time), self.width.at_a_time)):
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
        return 0.0 if failures.unproven else self._rested  # The canary goes first, and needs no rest.

    def worked(self, url: str, is_page: bool) -> None:
        """Notes a canary, unless the target has failed before, or may be what the site shows while it is down."""
        if self.own and url != self.canary:
            self.missing.working += 1
            is_doubtful = url in self._failures or self.redirects.lead_to(url)
            if not (is_doubtful and self.canaries.working):
                self.canaries.add(url, is_page)

    def look_again(self, now: float, is_last: bool) -> None:
        """Queues the missing targets. A working page goes first, unless one has shown that no deploy is going on."""
        plan = self.missing.begin(now if is_last else now - DEPLOY_SECONDS)
        self.queue.extendleft(plan.sample)
        if plan.looks_like_a_deploy:
            self._wait_for_deploy()
        if plan.needs_canary and not (self.closed or self.canary):
            self.canary = self.canaries.working
            self._canary_may_overlap = not self._failures.unproven

    def _wait_for_deploy(self) -> None:
        self._throttle.paused_until = max(self._throttle.paused_until, self.missing.deploy_over)

    def wait_no_longer_than(self, deadline: float) -> None:
        """Gives the host up if its rate limit lasts beyond the deadline."""
        if self._throttle.paused_until > deadline:
            self.closed = self.closed or Reason.RATE_LIMITED

    def sent_elsewhere(self, url: str, location: str) -> None:
        """Notes a temporary redirect."""
        if self.redirects.add(url, location):
            self._doubt()

    def settle(
        self, url: str, is_canary: bool, reason: Reason | None, detail: str | None, wait: float | None, now: float
    ) -> bool:
        """Learns from how a request ended. True if its target will be tried again.

        `reason` is None if the request says nothing about the host's health. `wait` is what Retry-After asks for.
        """
        if is_canary:
            self._settle_canary(url, reason, detail, wait, now)
            return False
        if self._settle_target(url, reason, detail, wait, now):
            return True
        again = self.missing.holds_again(url, reason is Reason.NOT_FOUND, now)
        if others := self.missing.release():
            self.queue.extend(others)
            if self.missing.came_back:
                self._wait_for_deploy()
        return again

    def _settle_canary(
        self, url: str, reason: Reason | None, detail: str | None, wait: float | None, now: float
    ) -> None:
        is_made_up = self.canaries.is_made_up(url)
        if reason in CLOSING_REASON and not (is_made_up and reason is Reason.NOT_FOUND):
            self._canary_failed(reason, detail, wait, now)
        elif self.canaries.pages_prove_nothing and self._failures.unproven and not is_made_up:
            self.canary = self.canaries.choose()
        else:
            self._canary_answered(now)

    def _settle_target(
        self, url: str, reason: Reason | None, detail: str | None, wait: float | None, now: float
    ) -> bool:
        if not reason or self._has_fallen_silent(url, reason):
            return False
        if reason is Reason.RATE_LIMITED:
            return self._pushed_back(url, wait, now)
        if reason in UNANSWERED or (reason in REFUSALS and self.own):
            return self._failed(url, reason, now, went_away=detail == Detail.WENT_AWAY)
        self._answered(url)
        return reason is Reason.NOT_FOUND and self._is_deployed and self.missing.hold(url, now)

    def _has_fallen_silent(self, url: str, reason: Reason) -> bool:
        if self.own or reason is not Reason.TIMEOUT:
            if not self.closed:
                self.timed_out.clear()
            return False
        self.timed_out.add(url)
        if len(self.timed_out) >= TIMEOUTS_TO_CLOSE and not self.closed:
            self.closed, self.closed_detail = Reason.OUTAGE, f"{TIMEOUTS_TO_CLOSE} links in a row timed out"
        return bool(self.closed)

    def _answered(self, url: str) -> None:
        """The host is alive, whatever it said about this target."""
        failures = self._failures
        self._throttle.heard(progress=True)
        if self.own and url in failures.taken:  # It works after all, so the other failures may be false too.
            if url in failures.proven:
                self._slow_down()
            failures.proven.clear()
            failures.dismiss()
            self._rest = SHORTEST_REST
        elif failures.unproven or failures.proven:
            failures.answered(url, is_proof=not self.canaries.pages_prove_nothing)
        self._given_up = 0
        self._throttle.speed_up()

    def _pushed_back(self, url: str, wait: float | None, now: float) -> bool:
        """The host asks us to slow down. True if the target will be tried again."""
        self._throttle.narrow()
        if self._throttle.pause(wait, now):
            self.queue.append(url)
            return True
        self._given_up += 1
        if self._given_up >= GIVEN_UP_TO_CLOSE:
            self.closed, self.canary = Reason.RATE_LIMITED, None
        return False

    def _failed(self, url: str, reason: Reason, now: float, went_away: bool) -> bool:
        """Notes transient trouble, or a refusal that may be meant for us, not the target. True if it is tried again."""
        failures = self._failures
        retries = min(self._retries, 1 if self.canaries.working else 0) if reason in REFUSALS else self._retries
        proof = retries + EXTRA_ROUNDS if self._fails_falsely and reason is not Reason.TIMEOUT else retries
        if failures.proven[url] >= max(1, proof):
            del failures.proven[url]
            return False
        failures.add(url, self.active)
        if not self.canaries.working:  # We have no way to test this host.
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

    def _canary_answered(self, now: float) -> None:
        if self._fails_falsely:  # The canary may have had the only turn that the host gives in a while.
            self._rest = min(LONGEST_REST, self._rest * 2)
            if self._failures.raise_doubt:
                self._throttle.narrow()
        self._throttle.heard(progress=bool(self._failures.unproven))
        self._failures.prove()
        self.canary, self._rested = None, now + self._rest

    def _canary_failed(self, reason: Reason | None, detail: str | None, wait: float | None, now: float) -> None:
        """The whole site is down or shuts us out. If that lasts, the targets that are left are not requested."""
        if self._failures.unproven:  # This happens once for each outage.
            self._slow_down()
            self._failures.dismiss()
        self.canaries.take_turns(is_missing := reason is Reason.NOT_FOUND)
        # A made-up path is missing during a deploy too, so it cannot tell when that is over.
        self.canary = self.canaries.working if is_missing else self.canaries.choose()
        if not self._throttle.pause(wait, now):
            self.closed, self.closed_detail, self.canary = CLOSING_REASON[reason], detail, None
        elif is_missing:
            self._wait_for_deploy()

    def _doubt(self) -> None:
        if not self.closed:
            self.canary = self.canary or self.canaries.choose()

    def _slow_down(self) -> None:
        self._fails_falsely = True
        self._throttle.slow_down()
