"""Where a target ends up, once its redirects are followed."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from linkdiver.crawl.folder import Files
from linkdiver.crawl.scope import Scope
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.model import Detail, Finding, Outcome, Reason, Verdict, urls
from linkdiver.model.outcome import PERMANENT_REDIRECTS
from linkdiver.model.redirects import hops
from linkdiver.net.dns import fixed_addresses
from linkdiver.net.endpoint import Endpoint

NAMES_TO_TELL_OFFLINE = 5  # Fewer dead names, with no living one beside them, can be a small site's real faults.


class Destination(NamedTuple):
    finding: Finding
    target: str  # the last one
    outcome: Outcome | None  # of the last target, if it has one
    chain: list[tuple[int, str]]  # each redirect's status, and where it led


def lookup_failed(outcome: Outcome) -> bool:
    return outcome.reason is Reason.NO_SUCH_HOST or outcome.detail == Detail.LOOKUP_FAILED


def is_offline(outcomes: Mapping[str, Outcome], scope: Scope) -> bool:
    """Whether several external names were looked up, and not one resolved."""
    failed = {
        Endpoint.of(url).hostname
        for url, outcome in outcomes.items()
        if lookup_failed(outcome) and not scope.is_own(url)
    }
    if len(failed) < NAMES_TO_TELL_OFFLINE:
        return False
    others = (url for url, outcome in outcomes.items() if not lookup_failed(outcome) and not scope.is_own(url))
    return all(fixed_addresses(Endpoint.of(url).hostname) for url in others)


class Destinations:
    def __init__(
        self,
        outcomes: Mapping[str, Outcome],
        scope: Scope,
        rewrites: urls.Rewrites,
        trapped: Container[str],
        missing: MissingPages,
        folder: Files | None = None,
    ) -> None:
        self._outcomes, self._scope, self._rewrites = outcomes, scope, rewrites
        self._trapped, self._missing, self._folder = trapped, missing, folder
        self.unlinked = folder.unlinked() if folder else ()
        self.offline = is_offline(outcomes, scope)

    def of(self, target: str) -> Destination:
        first, chain = target, list[tuple[int, str]]()
        for target, outcome in hops(first, self._outcomes.get, self._rewrites):  # noqa: B007
            # A success that leads on is the same file under its main address, and no visitor sees that hop.
            if outcome and outcome.leads_on and not outcome.succeeded:
                chain.append((outcome.status_code or 0, outcome.leads_on))
        if outcome and outcome.leads_on:
            return Destination(Finding(Verdict.BROKEN, Reason.REDIRECT_LOOP), target, outcome, chain)
        finding = self._judge(target, outcome)
        if chain and finding.reason is Reason.FINE:
            missing = self._scope.is_own(first) and self._missing.redirects_as_one(first, chain[0][0], target)
            finding = Finding(Verdict.WARNING, Reason.SOFT_404) if missing else _redirected(chain)
        if self._folder and finding.reason is Reason.NOT_FOUND and (doubt := self._folder.doubt_about(target)):
            finding = Finding(doubt.own, doubt, finding.suggestion)
        if self._folder and finding.reason is not Reason.EXCLUDED and (meant := self._folder.with_base_path(first)):
            # Only the published site's own word that nothing is there makes it broken.
            is_dead = finding.reason is Reason.NOT_FOUND
            finding = finding._replace(suggestion=meant) if is_dead else Finding(Verdict.WARNING, Reason.NO_BASE, meant)
        return Destination(finding, target, outcome, chain)

    def _judge(self, target: str, outcome: Outcome | None) -> Finding:
        if not (outcome and outcome.verdict and outcome.reason):
            reason = self._scope.reason_to_skip(target) or Reason.LIMIT
            return Finding(reason.own, reason)
        if self.offline and lookup_failed(outcome) and not self._scope.is_own(target):
            return Finding(Verdict.UNVERIFIED, Reason.OFFLINE)
        if target in self._trapped:
            return Finding(Verdict.WARNING, Reason.TRAP)
        return Finding(outcome.verdict, outcome.reason, outcome.location)


def _redirected(chain: list[tuple[int, str]]) -> Finding:
    """The address to write instead is the last one that only permanent redirects lead to."""
    moved_to = None
    for status, location in chain:
        if status not in PERMANENT_REDIRECTS:
            break
        moved_to = location
    return Finding(Verdict.OK, Reason.MOVED if moved_to else Reason.REDIRECTED, moved_to)
