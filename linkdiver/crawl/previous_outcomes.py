"""Outcomes from before this process started, and when they can stand in for a download."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, field
from math import isqrt

from msgspec.structs import replace

from linkdiver.extract.read import needs_met
from linkdiver.model import HTML_TYPES, Need, Outcome, Reason, Rewrites, Verdict, urls
from linkdiver.model.content import Content
from linkdiver.model.redirects import hops

DOWNLOAD_AGAIN_SECONDS = 6.5 * 86400  # so that a weekly job downloads everything, whatever minute it starts
SMALLEST_SAMPLE, LARGEST_SAMPLE = 3, 20  # Between these, it is the square root of a host's number of pages.
YEAR_2001 = 978_307_200
ETAG_OF_1970 = re.compile(r'(W/)?"[0-9a-f]{1,2}-[0-9a-f]+"')  # nginx's time and size, for a file without a time
NOT_ABOUT_THE_TARGET = (Reason.RATE_LIMITED, Reason.OUTAGE, Reason.OFFLINE, Reason.ROBOTS, Reason.WORKERS_DIED)


def tell_versions_apart(etag: str | None, modified: float | None, served: float) -> bool:
    """Whether a reply's validators would change with its content. Servers derive most ETags from the date.

    >>> now = 1_800_000_000
    >>> [tell_versions_apart(None, modified, now) for modified in (now - 60, now, 1, 1_262_304_000)]
    [True, False, False, False]
    """
    if modified is None:
        return bool(etag and not ETAG_OF_1970.fullmatch(etag))
    # Reproducible builds give every version of a file the same date: an old one, or some midnight.
    fixed = modified < YEAR_2001 or modified % 86400 == 0
    return not fixed and served - modified >= 2


def has_only_a_date(outcome: Outcome) -> bool:
    return bool(outcome.last_modified and not outcome.etag)


def _covers(outcome: Outcome, need: int) -> bool:
    return not outcome.succeeded or not need & (Need.ANEW | ~needs_met(outcome.need, outcome.content_type or ""))


@dataclass
class PreviousOutcomes:
    resumed: dict[str, Outcome] = field(default_factory=dict)  # of this run, before it was interrupted
    previous: dict[str, Outcome] = field(default_factory=dict)  # of the previous run
    has_documents: bool = False  # whether the run's file holds the previous run's documents
    trusted_since: float | None = None
    sample: set[str] = field(default_factory=set)  # These pages are downloaded, to test their host's dates.
    distrusted: set[str] = field(default_factory=set)  # At these origins a page has changed, but its date has not.

    def draw_sample(self, start_urls: list[str], rewrites: Rewrites) -> None:
        """Of the pages that have only a date, takes the start pages and some random others of each host."""
        starts = {url for start in start_urls for url, _ in hops(start, self.previous.get, rewrites)}
        others = defaultdict(list)
        for url, outcome in self.previous.items():
            if has_only_a_date(outcome) and outcome.need & Need.PAGE and outcome.content_type in HTML_TYPES:
                if url in starts:
                    self.sample.add(url)
                else:
                    others[urls.origin_of(url)].append(url)
        for pages in others.values():
            size = min(max(SMALLEST_SAMPLE, isqrt(len(pages))), LARGEST_SAMPLE, len(pages))
            self.sample.update(random.sample(pages, size))

    def is_sampled(self, url: str, need: int) -> bool:
        return bool(need & Need.PAGE) and url in self.sample

    def known(self, url: str, need: int, own: bool) -> Outcome | None:
        """An outcome that needs no request."""
        # It is removed, since a target is asked for twice only if the first answer would not do.
        if outcome := self.resumed.pop(url, None):
            return outcome if outcome.reason not in NOT_ABOUT_THE_TARGET and _covers(outcome, need) else None
        # Anchors are never taken on trust: one that is missing would be a cached failure.
        if not own and need in (Need.STATUS, Need.LOADED) and self._worked_lately(url, need):
            return replace(self.previous[url], need=need)
        return None

    def _worked_lately(self, url: str, need: int) -> bool:
        if self.trusted_since is None:
            return False
        way = [outcome for _, outcome in hops(url, self.previous.get, Rewrites())]
        is_recent = all(each and each.fetched >= self.trusted_since and each.verdict is Verdict.OK for each in way)
        if not (is_recent and (last := way[-1])) or last.leads_on:
            return False
        return need != Need.LOADED or Content.of(last.content).is_as_labelled(last.content_type or "")

    def to_revalidate(self, url: str, need: int) -> Outcome | None:
        """An outcome that still holds if the server says that nothing has changed."""
        if need & Need.RENDERED:  # The browser needs the body.
            return None
        outcome = self.previous.get(url) if self.has_documents and not self.is_sampled(url, need) else None
        if outcome and has_only_a_date(outcome) and urls.origin_of(url) in self.distrusted:
            return None
        return outcome if outcome and (outcome.etag or outcome.last_modified) and _covers(outcome, need) else None
