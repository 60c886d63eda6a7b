"""Holds back an own host's missing targets until they are requested again, since pages vanish during a deploy."""

from math import inf

LONGEST_HOLD = 10.0  # A long crawl does not wait for its end, so that an interrupted run has its broken links too.
DEPLOY_SECONDS = 2.5
FEW = 2  # So many 404s are believed without a canary if a page was served while they were under way.
SAMPLE, SAMPLE_SHARE = 20, 10  # Of more targets than the first number, a sample of at least a tenth goes first.


class SecondLook:
    def __init__(self) -> None:
        self.waiting: dict[str, float] = {}  # This tells when each was found missing, oldest first.
        self.confirmed: set[str] = set()  # The sample was still missing, so the first answer stands for these.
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

    def is_overdue(self, now: float) -> bool:
        return not self._sample and now - next(iter(self.waiting.values()), inf) >= LONGEST_HOLD

    def begin(self, found_before: float) -> tuple[list[str], float, bool]:
        """Returns the targets to request, the earliest time for that, and whether a canary must go first."""
        batch = [url for url, found in self.waiting.items() if found <= found_before]
        times = [self.waiting.pop(url) for url in batch]
        # A deploy hits targets in a row, which an evenly spread sample cannot miss.
        size = min(len(batch), max(SAMPLE, len(batch) // SAMPLE_SHARE))
        sample = [batch[place * len(batch) // size] for place in range(size)]
        self._sample = set(sample)
        self._others = [url for url in batch if url not in self._sample]
        since_last_page = sum(found >= self._page_sent for found in times)
        needs_canary = since_last_page > (FEW if self._page_answered > self._missing_sent else 0)
        # A few dead links are normal, and not worth a wait.
        return sample, times[len(times) // 2] + DEPLOY_SECONDS if self._others else 0.0, needs_canary

    def ended(self, url: str, is_missing: bool) -> list[str]:
        """Notes a target's outcome. Returns the targets that were waiting for the sample's result, once it is known."""
        if url not in self._sample:
            return []
        self._sample.remove(url)
        if is_missing and self._sample:
            return []
        others, self._others = self._others, []
        if is_missing:
            self.confirmed.update(others)
        return others
