"""Holds back an own host's missing targets until they are requested again, since pages vanish during a deploy."""

from math import inf
from typing import NamedTuple

LONGEST_HOLD = 10.0  # A long crawl does not wait for its end, so that an interrupted run has its broken links too.
DEPLOY_SECONDS = 2.5
FEW = 2  # So many 404s are believed without a canary if a page was served while they were under way.
SAMPLE, SAMPLE_SHARE = 20, 10  # Of more targets than the first number, a sample of at least a tenth goes first.
# A healthy site's dead links come in a row too, since a breadth-first crawl finds most of them last. So a row counts as
# a sign of a deploy only if it is also this large beside the targets that have worked.
SUSPICIOUS_SHARE = 0.5


class Plan(NamedTuple):
    sample: list[str]
    needs_canary: bool
    looks_like_a_deploy: bool


class SecondLook:
    def __init__(self) -> None:
        self.waiting: dict[str, float] = {}  # This tells when each was found missing, oldest first.
        self.confirmed: set[str] = set()  # The sample was still missing, so the first answer stands for these.
        self.working = 0  # This counts the targets that have worked.
        self.deploy_over = 0.0  # If a deploy made the present batch vanish, it should have ended by then.
        self.came_back = False  # One of the present sample is no longer missing.
        self._held: set[str] = set()
        self._sample: set[str] = set()
        self._others: list[str] = []
        self._page_sent = self._page_answered = self._missing_sent = -inf  # Each is the latest such time.

    def page_worked(self, sent: float, now: float) -> None:
        self._page_sent, self._page_answered = max(self._page_sent, sent), now

    def was_missing(self, sent: float) -> None:
        self._missing_sent = max(self._missing_sent, sent)

    def hold(self, url: str, now: float) -> bool:
        """False if the target has been held before."""
        if url in self._held:
            return False
        self._held.add(url)
        self.waiting[url] = now
        return True

    def is_overdue(self, now: float, is_idle: bool) -> bool:
        """`is_idle` says that the host has nothing else to request, though it may be waiting for a slow reply."""
        if self._sample or not self.waiting:
            return False
        oldest, newest = next(iter(self.waiting.values())), next(reversed(self.waiting.values()))
        return now - oldest >= LONGEST_HOLD or (is_idle and now - newest >= DEPLOY_SECONDS)

    def begin(self, found_before: float) -> Plan:
        batch = [url for url, found in self.waiting.items() if found <= found_before]
        times = [self.waiting.pop(url) for url in batch]
        # A deploy hits targets in a row, which an evenly spread sample cannot miss.
        size = min(len(batch), max(SAMPLE, len(batch) // SAMPLE_SHARE))
        sample = [batch[place * len(batch) // size] for place in range(size)]
        self._sample, self.came_back = set(sample), False
        self._others = [url for url in batch if url not in self._sample]
        since_last_page = sum(found >= self._page_sent for found in times)
        needs_canary = since_last_page > (FEW if self._page_answered > self._missing_sent else 0)
        # A few dead links are normal, and not worth a wait.
        self.deploy_over = times[len(times) // 2] + DEPLOY_SECONDS if self._others else 0.0
        return Plan(sample, needs_canary, since_last_page > max(SAMPLE, self.working * SUSPICIOUS_SHARE))

    def holds_again(self, url: str, is_missing: bool, now: float) -> bool:
        """Notes a target's outcome. True if it must wait with the others, since a deploy could still be going on."""
        if url not in self._sample:
            return False
        self._sample.remove(url)
        self.came_back |= not is_missing
        if is_too_early := is_missing and now < self.deploy_over:
            self._others.append(url)
        return is_too_early

    def release(self) -> list[str]:
        """The targets that were waiting for the sample's result, once it is known."""
        if self._sample or not self._others:
            return []
        others, self._others = self._others, []
        if not self.came_back:
            self.confirmed.update(others)
        return others
