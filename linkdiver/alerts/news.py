"""What a run has found, and how much of that is news to a receiver."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from urllib.parse import quote, urlsplit

from linkdiver.model import Cause, Reason, State
from linkdiver.model.coverage import GAP, NO_START
from linkdiver.model.printable import SURROGATE
from linkdiver.model.source_files import with_file_names
from linkdiver.options.check import Options
from linkdiver.query.problems import Problem, list_problems
from linkdiver.query.record import records
from linkdiver.store.outbox import Alert, Entry, Mailbox, Told, Unsent, digest
from linkdiver.store.run import Run, RunInfo

MOST_ENTRIES, MOST_GAPS, LONGEST_TEXT = 50, 3, 4096
FIRST_RUN = "This is the first check of the site, so all that is broken counts as new."
RECOVERED = "The site was fully checked again."
SOME_GAP = "Some of the site was not checked."

OWNERS_REFS = """SELECT DISTINCT ref FROM findings CROSS JOIN flagged_links USING (ref)
                 CROSS JOIN documents ON documents.id = document
                 WHERE state IS NOT NULL AND owner IN (SELECT value FROM json_each(?))"""
FIRST_LINKS = """SELECT min(link) FROM json_each(?1) CROSS JOIN flagged_links ON ref = value
                 CROSS JOIN documents ON documents.id = document
                 WHERE ?2 IS NULL OR owner IN (SELECT value FROM json_each(?2)) GROUP BY document ORDER BY rank"""

LazyEntry = Callable[[], Entry]  # A run may have many thousands of problems, and only a few are listed.


@dataclass
class News:
    """A run as one owner sees it, or as a whole. Problems are known by their digests."""

    heading: Alert  # It has all that does not depend on what the receiver already knows.
    site: str  # the digest by which receivers know the site
    compared_with: str | None
    causes: list[str] = field(default_factory=list)
    new: dict[str, LazyEntry] = field(default_factory=dict)
    still: dict[str, LazyEntry] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)


def _storable(text: str) -> str:
    """A file's name need not be valid UTF-8, and a URL can have any length."""
    return SURROGATE.sub("\ufffd", text[:LONGEST_TEXT])


def site_digest(options: Options, info: RunInfo) -> str:
    """A [[site]] has a folder and an outbox of its own, and stays the same site if its `start` is changed."""
    return digest([] if options.site else sorted(map(_storable, info.start)))


def heading_of(options: Options, info: RunInfo, owner: str | None, gaps: list[str]) -> Alert:
    site = options.site or info.folder or with_file_names(", ".join(info.start))
    name = options.site or urlsplit(next(iter(info.start), "")).hostname or "site"
    link = options.report_url and options.report_url.replace("{site}", quote(name)).replace("{run}", info.id)
    # A gap's sentence may name the pages of other owners.
    told = [SOME_GAP] if owner and gaps else list(map(_storable, gaps[:MOST_GAPS]))
    return Alert(_storable(site), list(map(_storable, info.start)), info.id, info.started, owner, link, gaps=told)


def _entry(run: Run, problem: Problem, owners: str | None) -> Entry:
    links = [link for (link,) in run.db.execute(FIRST_LINKS, (json.dumps(problem.refs), owners))]
    [first] = records(run.db, iter([(links[0], None)]))
    url, page, place, text = map(_storable, (problem.url, first.page, first.place, first.text))
    suggestion = problem.suggestion and _storable(problem.suggestion)
    return Entry(url, problem.reason.value, page, place, len(links), text, suggestion)


def _key(problem: Problem) -> str:
    return digest(problem.url if problem.reason is Reason.MISSING_ANCHOR else problem.url.partition("#")[0])


def news_of(run: Run, options: Options, owner: str | None, compared_with: str | None) -> News:
    info, where, owners = run.info, "state IN ('new', 'still', 'fixed')", None
    news = News(heading_of(options, info, owner, info.gaps), site_digest(options, info), compared_with)
    if owner:
        owners = json.dumps([each for _, each in options.owners or () if each.casefold() == owner.casefold()])
        where += f" AND id IN ({', '.join(str(ref) for (ref,) in run.db.execute(OWNERS_REFS, (owners,)))})"
    else:
        news.causes = [name for name in info.causes if Cause[name].weight in (GAP, NO_START)]
    for problem in list_problems(run, where):
        if problem.state is State.FIXED:
            news.fixed.add(_key(problem))
        else:
            entries = news.new if problem.state is State.NEW else news.still
            entries[_key(problem)] = partial(_entry, run, problem, owners)
    news.heading.is_unchecked = info.start_failed and not info.pages and not news.new
    return news


def _told_after(told: Told, news: News) -> Told:
    """A partial run may have missed what an earlier one found, so it takes nothing back."""
    if news.heading.is_unchecked:
        return replace(told, causes=news.causes)
    is_repeat = told.compared_with == news.compared_with and bool(news.heading.gaps)
    new, fixed = (told.new, told.fixed) if is_repeat else (set(), set())
    broken = (told.broken or set()) - news.fixed | news.new.keys() | news.still.keys()
    return Told(news.compared_with, new | news.new.keys(), fixed | news.fixed, broken, news.causes)


def add_alert(mailbox: Mailbox, news: News, always: bool, now: float) -> None:
    """Adds an alert if there is something that this receiver has not been told.

    A run that is resumed, or follows a kill, or has a fixed baseline, finds some of the same news again. A check
    without this receiver may have come between, so a problem that it has never heard of is new to it.
    """
    heading, site = news.heading, news.site
    told = mailbox.told.get(site, Told())
    known = told if told.compared_with == news.compared_with else Told()
    unheard = set() if told.broken is None else news.still.keys() - told.broken - news.new.keys()
    new = [entry for key, entry in news.new.items() if key not in known.new]
    new += [entry for key, entry in news.still.items() if key in unheard]
    still = [entry for key, entry in news.new.items() if key in known.new]
    still += [entry for key, entry in news.still.items() if key not in unheard]
    fixed = news.fixed - known.fixed
    mailbox.told[site] = _told_after(told, news)
    has_news = bool(new or fixed or news.causes != told.causes)
    if has_news or always:
        alert = replace(heading, new=len(new), still=len(still), fixed=len(fixed))
        alert.new_entries = [entry() for entry in islice(new, MOST_ENTRIES)]
        alert.still_entries = [entry() for entry in islice(still, MOST_ENTRIES if always else 0)]
        alert.remarks = [FIRST_RUN] * bool(new and not news.compared_with)
        alert.remarks += [RECOVERED] * bool(told.causes and not news.causes)
        # Word that nothing had changed is worthless once there is a later alert.
        kept = [each for each in mailbox.unsent if each.has_news or each.alert.start != alert.start]
        mailbox.unsent = [*kept, Unsent(alert, now, has_news)]
