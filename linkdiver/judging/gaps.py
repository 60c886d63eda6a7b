"""Why a run may not have seen the whole site. Any gap keeps it from being green."""

from collections import Counter
from collections.abc import Iterator, Mapping

from linkdiver.crawl.scope import Scope
from linkdiver.detect.login import leads_to_login, shows_login
from linkdiver.detect.traps.trap import Trap, excluding, series_of
from linkdiver.judging.destination import Destination
from linkdiver.model.outcome import Detail, Outcome
from linkdiver.model.plural import counted
from linkdiver.model.verdict import Reason, Verdict
from linkdiver.options.check import DEFAULT_MAX_DEPTH, DEFAULT_MAX_PAGES

INTERRUPTED = "The run was interrupted. Finish it with --resume."
OFFLINE = "No external host name could be looked up, so this machine seems to be offline."
WALLED_URLS = 10
FEWEST_FORMS = 3  # one to sign up looks the same, and so does one to delete an account
CUT_SHORT_BY = {
    Reason.RATE_LIMITED: "The site throttled the crawl: {count} of its URLs went unchecked. Try a lower --concurrency.",
    Reason.OUTAGE: "The site stopped answering: {count} of its URLs went unchecked.",
    Reason.WORKERS_DIED: "Workers kept dying on {count} of the site's URLs, which went unchecked.",
}


def start_at_login(start: str, login: str) -> str:
    return f"The start page {start} leads to a login at {login.partition('?')[0]}. Pass a valid -H or --cookies."


def start_failure(start: str, destination: Destination) -> str:
    """Why a start URL gave no page."""
    outcome, finding = destination.outcome, destination.finding
    if login := next((location for _, location in destination.chain if leads_to_login(start, location)), None):
        return start_at_login(start, login)
    if finding.verdict is Verdict.OK and outcome:
        return f"The start page {start} is not HTML but {outcome.content_type}."
    facts = [str(finding.reason)]
    if outcome and outcome.status_code:
        facts.append(f"status {outcome.status_code}")
    if destination.chain:
        facts.append(f"at {destination.chain[-1][1]}")
    if outcome and outcome.detail:
        facts.append(outcome.detail)
    return f"The start page {start} could not be crawled ({', '.join(facts)}). {finding.reason.message}"


def default_limit(left_out: list[str]) -> str:
    [(series, _)] = Counter(map(series_of, left_out)).most_common(1)
    return (
        f"The crawl reached a default limit (--max-depth {DEFAULT_MAX_DEPTH} or --max-pages {DEFAULT_MAX_PAGES}) and "
        f"left pages out. Raise it, or, if they are an endless series, pass {excluding(series)}"
    )


def caught_in(trap: Trap, count: int) -> str:
    instead = ", or set --max-pages to crawl them all the same" if trap.hides_pages else ""
    return f"A trap: {trap.pattern}. Pages checked but not crawled: {count:,}. Pass {trap.cure}{instead}"


def sent_to_login(outcomes: Mapping[str, Outcome], scope: Scope, pages: int) -> Iterator[str]:
    """For a run with credentials. Without any, it is normal that every page has a link which needs them."""
    sent = [
        url
        for url, outcome in outcomes.items()
        if outcome.reason is Reason.REDIRECTED and leads_to_login(url, outcome.location or "") and scope.is_own(url)
    ]
    forms = [url for url, outcome in outcomes.items() if shows_login(outcome) and scope.crawls(url)]
    if len(forms) >= FEWEST_FORMS:
        sent, pages = sent + forms, pages - len(forms)
    if sent and len(sent) >= min(WALLED_URLS, pages):
        yield (
            f"{counted(len(sent), 'own URL')}, such as {min(sent)}, led to a login despite your credentials. "
            "Renew them, or --exclude those URLs."
        )


def forbidden_by_robots(outcomes: Mapping[str, Outcome], pages: int) -> Iterator[str]:
    """The site's owner has chosen this, so it is no gap. But they may not have meant us."""
    if (count := sum(outcome.reason is Reason.ROBOTS for outcome in outcomes.values())) > pages:
        yield f"robots.txt forbids {count:,} own URLs, more than were crawled. To check them, pass --ignore-robots"


def gaps_in(outcomes: Mapping[str, Outcome], scope: Scope, pages: int) -> Iterator[str]:
    unverified = [outcome for outcome in outcomes.values() if outcome.verdict is Verdict.UNVERIFIED]
    own = [outcome for outcome in unverified if scope.is_own(outcome.url)]
    counts = Counter(outcome.reason for outcome in own)
    for reason, sentence in CUT_SHORT_BY.items():
        if counts[reason]:
            yield sentence.format(count=f"{counts[reason]:,}")
    # A members' corner is normal. A wall before most of the site is not, nor one that made us give up on its host.
    walled = [outcome for outcome in own if outcome.reason in (Reason.BOT_WALL, Reason.NEEDS_LOGIN)]
    if len(walled) >= max(WALLED_URLS, pages) or any(outcome.status_code is None for outcome in walled):
        yield f"A bot wall or a login kept us from {len(walled):,} own URLs. Pass -H or --cookies, or --exclude them."
    # Many CI machines have no IPv6, and a link that needs it hides nothing of the site.
    offline = (outcome for outcome in unverified if outcome.reason is Reason.OFFLINE)
    if ours := [outcome for outcome in offline if outcome.detail != Detail.NO_IPV6 or scope.is_own(outcome.url)]:
        yield f"Trouble on this machine kept {len(ours):,} URLs from being checked: {ours[0].detail}."
