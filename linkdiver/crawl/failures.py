"""One host's failed targets: how far their failures are to be believed, and the rounds in which they are tried again.

A firewall that throttles us says 403, as an object store does of a missing file. So on the own site a failure is only
*proven* once the host has answered a later request.
"""

import random
from collections import Counter

FAILURES_TO_DOUBT = 6  # unproven targets, before we ask whether the host still answers
MOST_FAILURES_TO_DOUBT = 256


class Failures:
    def __init__(self) -> None:
        self.proven: Counter[str] = Counter()
        self.unproven: Counter[str] = Counter()
        self._answers_to_prove = 0
        self._enough_to_doubt = FAILURES_TO_DOUBT
        self.held: list[str] = []  # for the next round
        self.round: list[str] = []  # what is left of this one
        self.taken: set[str] = set()  # in this round

    def __contains__(self, url: str) -> bool:
        return url in self.unproven or url in self.proven or url in self.taken

    def add(self, url: str, under_way: int) -> None:
        self.unproven[url] += 1
        self._answers_to_prove = under_way  # one more than the other requests under way can give

    @property
    def raise_doubt(self) -> bool:
        return len(self.unproven) >= self._enough_to_doubt

    def answered(self, url: str) -> None:
        self.proven.pop(url, None)
        self.unproven.pop(url, None)
        self._answers_to_prove -= 1
        if not self._answers_to_prove:
            self.prove()

    def prove(self) -> None:
        if self.raise_doubt:  # in vain, so this host has many targets that fail on their own
            self._enough_to_doubt = min(MOST_FAILURES_TO_DOUBT, self._enough_to_doubt * 2)
        self.proven.update(self.unproven)
        self.unproven.clear()

    def dismiss(self) -> None:
        """The latest failures say nothing about their targets."""
        self.unproven.clear()
        self._enough_to_doubt = FAILURES_TO_DOUBT // 2

    def take(self) -> str:
        if not self.round:
            # Shuffled, so that a round's first targets are a fair sample, and no target is always behind the others.
            self.round, self.held, self.taken = random.sample(self.held, len(self.held)), [], set()
        self.taken.add(url := self.round.pop())
        return url
