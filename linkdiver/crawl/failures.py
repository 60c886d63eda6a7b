"""Tracks one host's failed targets: whether each failure is believed, and the rounds in which they are retried.

A firewall that throttles us says 403, as an object store does of a missing file. So on the own site a failure is only
*proven* once the host has answered a later request.
"""

import random
from collections import Counter

FAILURES_TO_DOUBT = 6  # A few failures are normal, but this many unproven ones call for a canary request.
MOST_FAILURES_TO_DOUBT = 256  # That number doubles up to this while canaries work, so that they stay cheap.


class Failures:
    def __init__(self) -> None:
        self.proven: Counter[str] = Counter()
        self.unproven: Counter[str] = Counter()
        self._answers_to_prove = 0
        self._enough_to_doubt = FAILURES_TO_DOUBT
        self.held: list[str] = []  # These targets wait for the next round of retries.
        self.round: list[str] = []  # These are still to be retried in the current round.
        self.taken: set[str] = set()  # These have been retried in the current round.

    def __contains__(self, url: str) -> bool:
        return url in self.unproven or url in self.proven or url in self.taken

    def add(self, url: str, under_way: int) -> None:
        self.unproven[url] += 1
        self._answers_to_prove = under_way  # The other requests under way give one answer fewer than this.

    @property
    def raise_doubt(self) -> bool:
        return len(self.unproven) >= self._enough_to_doubt

    def answered(self, url: str, is_proof: bool) -> None:
        """An answer that may have come from a cache is no proof that the other failures are real."""
        self.proven.pop(url, None)
        self.unproven.pop(url, None)
        self._answers_to_prove -= is_proof
        if is_proof and not self._answers_to_prove:
            self.prove()

    def prove(self) -> None:
        if self.raise_doubt:  # The host was up after all, so it just has many broken targets.
            self._enough_to_doubt = min(MOST_FAILURES_TO_DOUBT, self._enough_to_doubt * 2)
        self.proven.update(self.unproven)
        self.unproven.clear()

    def dismiss(self) -> None:
        """Forgets the unproven failures, since the whole host was failing, and doubts the next ones sooner."""
        self.unproven.clear()
        self._enough_to_doubt = FAILURES_TO_DOUBT // 2

    def take(self) -> str:
        if not self.round:
            # Shuffling makes a round's first targets a fair sample, and keeps any target from always being last.
            self.round, self.held, self.taken = random.sample(self.held, len(self.held)), [], set()
        self.taken.add(url := self.round.pop())
        return url
