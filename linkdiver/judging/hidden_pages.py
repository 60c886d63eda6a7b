"""Counts the own pages that a wall, a login, robots.txt or scripts hid. If they are most, the run is partial."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from linkdiver.detect.login import is_about_logging_in, leads_to_login, shows_login
from linkdiver.model import Cause, Coverage, Detail, LinkType, Need, Outcome, Reason, counted, type_of_target
from linkdiver.options.check import Options

# Fewer pages than this may be a corner that the credentials do not open. This many say that they have run out.
LOGINS_DESPITE_CREDENTIALS = 10
AS_GAP = {
    Cause.SOME_WALLED: Cause.WALL,
    Cause.SOME_FOR_MEMBERS: Cause.FOR_MEMBERS,
    Cause.SOME_LOGINS: Cause.LOGIN,
    Cause.SOME_FORBIDDEN: Cause.ROBOTS,
}
# A site closes these on purpose, often with a URL for each page, such as /w/index.php?title=Rye&action=edit.
# So URLs that differ only in their query count as one page, unless the query is all that the site has.
COUNTED_BY_PATH = (Cause.SOME_FOR_MEMBERS, Cause.SOME_FORBIDDEN)


def _path(url: str) -> str:
    return url.partition("?")[0]


def _hidden_by(outcome: Outcome, has_login: bool) -> Cause | None:
    if outcome.reason is Reason.BOT_WALL:
        return Cause.SOME_WALLED
    if outcome.reason is Reason.ROBOTS and not outcome.detail:  # An unreadable robots.txt is a cause of its own.
        return Cause.SOME_FORBIDDEN
    is_sent_away = outcome.reason is Reason.REDIRECTED and leads_to_login(outcome.url, outcome.location or "")
    if is_sent_away or outcome.reason is Reason.NEEDS_LOGIN or shows_login(outcome):
        return Cause.SOME_LOGINS if has_login else Cause.SOME_FOR_MEMBERS
    return None


def note_hidden_pages(
    coverage: Coverage, outcomes: Mapping[str, Outcome], linked_pages: Callable[[], set[str]], options: Options
) -> None:
    has_login = options.has_credentials
    shells = coverage.pages_with(Cause.SHELL) if options.render != "never" else set()
    hidden: dict[Cause, list[Outcome]] = defaultdict(list)
    for url, outcome in outcomes.items():
        cause = _hidden_by(outcome, has_login) if outcome.need & Need.PAGE else None
        if cause and type_of_target(url) is LinkType.PAGE and not is_about_logging_in(url):
            hidden[cause].append(outcome)
    if not (hidden or shells):
        return
    logins = {outcome.location for group in hidden.values() for outcome in group}
    read = {url for url in linked_pages() - logins - shells if outcomes[url].detail != Detail.LOGIN_FORM}
    paths, by_path = set(map(_path, read)), COUNTED_BY_PATH if len(read) > 1 else ()
    sizes = {
        cause: len({_path(outcome.url) for outcome in group} - paths if cause in by_path else group)
        for cause, group in hidden.items()
    }
    if (is_most := sum(sizes.values()) + len(shells) > len(read)) and shells:
        coverage.change(Cause.SHELL, Cause.SHELL_FAILED)
    for cause in sorted(hidden, key=lambda each: -sizes[each]):
        group = hidden[cause]
        has_run_out = cause is Cause.SOME_LOGINS and len(group) >= LOGINS_DESPITE_CREDENTIALS
        is_gap = is_most or has_run_out
        example = min(outcome.url for outcome in group)
        coverage.add(AS_GAP[cause] if is_gap else cause, urls=counted(len(group), "own URL"), url=example)
