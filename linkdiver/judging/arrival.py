"""Where a listed address takes its visitor, and whether that is where its row says."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from linkdiver.detect.login import leads_to_login
from linkdiver.detect.successor import plain_path
from linkdiver.judging.destination import Destinations
from linkdiver.model import Detail, Finding, Reason, Rewrites, Verdict, limits, urls
from linkdiver.model.outcome import PERMANENT_REDIRECTS
from linkdiver.options.lists.url_list import site_of

REFRESH = 200  # An instant <meta refresh> is the only redirect that some hosts have, and counts as permanent.


class Arrival(NamedTuple):
    finding: Finding
    target: str
    chain: list[tuple[int, str]]
    has_login_form: bool
    is_missing: bool  # Its page is the one that the site shows for a made-up address.

    @property
    def is_temporary(self) -> bool:
        return any(status not in (*PERMANENT_REDIRECTS, REFRESH) for status, _ in self.chain)

    def is_sent_to_login(self, start: str) -> bool:
        return self.is_temporary and (self.has_login_form or any(leads_to_login(start, to) for _, to in self.chain))


def are_spellings(url: str, another: str) -> bool:
    """
    >>> are_spellings("http://www.a.test/b", "https://a.test/b/"), are_spellings("http://a.test/b", "http://a.test/c")
    (True, False)
    """
    return len({(site_of(urls.origin_of(each)), plain_path(each)) for each in (url, another)}) == 1


class Arrivals:
    def __init__(self, destinations: Destinations, refreshes: Mapping[str, str], rewrites: Rewrites) -> None:
        self._destinations, self._refreshes, self._rewrites = destinations, refreshes, rewrites

    def of(self, url: str) -> Arrival:
        finding, target, outcome, chain = self._destinations.of(self._rewrites.target(url))
        while outcome and (refresh := self._refreshes.get(target)) and self._rewrites.target(refresh) != target:
            if len(chain) > limits.REDIRECTS:
                finding = Finding(Verdict.BROKEN, Reason.REDIRECT_LOOP)
                break
            finding, target, outcome, further = self._destinations.of(self._rewrites.target(refresh))
            chain = [*chain, (REFRESH, refresh), *further]
        has_form = bool(outcome and outcome.detail == Detail.LOGIN_FORM)
        return Arrival(finding, target, chain, has_form, bool(outcome and outcome.reason is Reason.SOFT_404))

    def is_at(self, expected: str, url: str, arrival: Arrival) -> bool:
        """A server may pass the old query on, and may respell the expected address, as by adding a slash."""
        fragments = [to.partition("#")[2] for to in (url, *(to for _, to in arrival.chain)) if "#" in to]
        if (fragment := expected.partition("#")[2]) and [unquote(fragment)] != list(map(unquote, fragments[-1:])):
            return False
        wanted, query = self._rewrites.target(expected), url.partition("#")[0].partition("?")[2]
        found = self._rewrites.target(arrival.target)
        ends = {unquote(found), unquote(found.removesuffix(f"?{query}") if arrival.chain else found)}
        if unquote(wanted) in ends:
            return True
        respelled = self.of(expected).target
        return unquote(respelled) in ends and are_spellings(wanted, respelled)


def for_redirect(arrival: Arrival, is_right: bool, expected: str, may_be_temporary: bool) -> Finding | None:
    """The finding of a redirect map's row. None if it is that of its address."""
    if arrival.finding.verdict is Verdict.BROKEN:
        return arrival.finding._replace(suggestion=None if is_right else expected)
    if arrival.finding.verdict in (Verdict.UNVERIFIED, Verdict.SKIPPED) and not is_right:
        return None  # The redirects may go on from where we were stopped.
    if not is_right:
        return Finding(Verdict.BROKEN, Reason.WRONG_DESTINATION, expected)
    if arrival.is_missing:
        return Finding(Verdict.WARNING, Reason.SOFT_404)
    if arrival.is_temporary and not may_be_temporary:
        return Finding(Verdict.WARNING, Reason.TEMPORARY_REDIRECT)
    if len(arrival.chain) > 1:
        return Finding(Verdict.WARNING, Reason.REDIRECT_CHAIN)
    if arrival.chain and arrival.finding.reason in (Reason.FINE, Reason.SOFT_404):
        return Finding(Verdict.OK, Reason.REDIRECTED if arrival.is_temporary else Reason.MOVED, expected)
    return None
