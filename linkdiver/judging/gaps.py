"""Finds among a crawl's outcomes the signs that part of the site went unread, and adds them to the coverage record."""

from collections import Counter
from collections.abc import Mapping

from linkdiver.crawl.scope import Scope
from linkdiver.detect.login import leads_to_login, shows_login
from linkdiver.model import Cause, Coverage, Detail, Outcome, Reason, Verdict, counted

WALLED_URLS = 10  # Fewer than this may be a members' corner, which is normal.
FEWEST_FORMS = 3  # A form to sign up looks the same as a login, and so does one to delete an account.
CAUSE_BY_REASON = {
    Reason.RATE_LIMITED: Cause.THROTTLED,
    Reason.OUTAGE: Cause.OUTAGE,
    Reason.WORKERS_DIED: Cause.WORKERS_DIED,
}


def note_unverified(coverage: Coverage, outcomes: Mapping[str, Outcome], scope: Scope, pages: int) -> None:
    unverified = [outcome for outcome in outcomes.values() if outcome.verdict is Verdict.UNVERIFIED]
    own = [outcome for outcome in unverified if scope.is_own(outcome.url)]
    counts = Counter(outcome.reason for outcome in own)
    for reason, cause in CAUSE_BY_REASON.items():
        if counts[reason]:
            coverage.add(cause, count=counts[reason])
    # A wall counts if it stands before most of the site, or made us give up on its host.
    walled = [outcome for outcome in own if outcome.reason in (Reason.BOT_WALL, Reason.NEEDS_LOGIN)]
    if len(walled) >= max(WALLED_URLS, pages) or any(outcome.status_code is None for outcome in walled):
        coverage.add(Cause.WALL, count=len(walled))
    # Many CI machines have no IPv6, and a link that needs it hides nothing of the site.
    offline = (outcome for outcome in unverified if outcome.reason is Reason.OFFLINE)
    if ours := [outcome for outcome in offline if outcome.detail != Detail.NO_IPV6 or scope.is_own(outcome.url)]:
        coverage.add(Cause.MACHINE_TROUBLE, count=len(ours), why=ours[0].detail)


def note_robots(coverage: Coverage, outcomes: Mapping[str, Outcome], pages: int) -> None:
    """The site's owner has chosen this, so it is no gap. But they may not have meant us."""
    if (count := sum(outcome.reason is Reason.ROBOTS for outcome in outcomes.values())) > pages:
        coverage.add(Cause.ROBOTS, count=count)


def note_logins(coverage: Coverage, outcomes: Mapping[str, Outcome], scope: Scope, pages: int) -> None:
    """This is for a run with credentials. Without any, it is normal that every page has a link which needs them."""
    sent = [
        url
        for url, outcome in outcomes.items()
        if outcome.reason is Reason.REDIRECTED and leads_to_login(url, outcome.location or "") and scope.is_own(url)
    ]
    forms = [url for url, outcome in outcomes.items() if shows_login(outcome) and scope.crawls(url)]
    if len(forms) >= FEWEST_FORMS:
        sent, pages = sent + forms, pages - len(forms)
    if sent and len(sent) >= min(WALLED_URLS, pages):
        coverage.add(Cause.LOGIN, urls=counted(len(sent), "own URL"), url=min(sent))
