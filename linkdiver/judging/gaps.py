"""Finds among a crawl's outcomes the signs that part of the site went unread, and adds them to the coverage record."""

import sqlite3
from collections import Counter
from collections.abc import Container, Mapping

from linkdiver.crawl.scope import Scope
from linkdiver.model import HTML_TYPES, Cause, Coverage, Detail, Need, Outcome, Reason, Verdict, counted

UNREAD = (Reason.TOO_LARGE, Reason.UNREADABLE)
CAUSE_BY_REASON = {
    Reason.RATE_LIMITED: Cause.THROTTLED,
    Reason.OUTAGE: Cause.OUTAGE,
    Reason.WORKERS_DIED: Cause.WORKERS_DIED,
    Reason.HTTP2_ONLY: Cause.HTTP2_ONLY,
}


def note_unverified(coverage: Coverage, outcomes: Mapping[str, Outcome], scope: Scope) -> None:
    unverified = [outcome for outcome in outcomes.values() if outcome.verdict is Verdict.UNVERIFIED]
    own = [outcome for outcome in unverified if scope.is_own(outcome.url)]
    counts = Counter(outcome.reason for outcome in own)
    for reason, cause in CAUSE_BY_REASON.items():
        if counts[reason]:
            coverage.add(cause, count=counts[reason])
    walled = [outcome for outcome in own if outcome.reason in (Reason.BOT_WALL, Reason.NEEDS_LOGIN)]
    if unasked := sum(outcome.status_code is None for outcome in walled):  # We gave up on their host.
        coverage.add(Cause.SHUT_OUT, count=unasked)
    # Many CI machines have no IPv6, and a link that needs it hides nothing of the site.
    offline = (outcome for outcome in unverified if outcome.reason is Reason.OFFLINE)
    if ours := [outcome for outcome in offline if outcome.detail != Detail.NO_IPV6 or scope.is_own(outcome.url)]:
        coverage.add(Cause.MACHINE_TROUBLE, count=len(ours), why=ours[0].detail)


def note_unread(coverage: Coverage, outcomes: Mapping[str, Outcome], pages: Container[str]) -> None:
    """Notes the own pages that we fetched and could not read."""
    for url, outcome in outcomes.items():
        is_page = outcome.reason in UNREAD and outcome.need & Need.PAGE and outcome.content_type in HTML_TYPES
        if is_page and url not in pages:
            coverage.add(Cause.UNREAD, url, why=outcome.detail or "it is over a size limit")


def note_actions(coverage: Coverage, db: sqlite3.Connection) -> None:
    (links,) = db.execute("SELECT sum(uses) FROM findings WHERE reason = ?", (Reason.ACTION.value,)).fetchone()
    if links:
        coverage.add(Cause.ACTIONS, links=counted(links, "link"))
