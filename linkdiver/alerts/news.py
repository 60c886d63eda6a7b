"""What a run has found, for all of the site or for one owner."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from urllib.parse import quote, urlsplit

from linkdiver.judging.memory import address_of
from linkdiver.judging.owners import Owners
from linkdiver.model import Cause, State
from linkdiver.model.coverage import GAP, NO_START
from linkdiver.model.printable import SURROGATE
from linkdiver.model.source_files import with_file_names
from linkdiver.options.check import Options
from linkdiver.query.problems import Problem, list_problems
from linkdiver.query.record import records
from linkdiver.store.outbox import Alert, Entry, digest
from linkdiver.store.run import Run, RunInfo

MOST_GAPS, LONGEST_TEXT = 3, 4096
SOME_GAP = "Some of the site was not checked."

OWNERS_REFS = """SELECT DISTINCT ref FROM findings CROSS JOIN flagged_links USING (ref)
                 CROSS JOIN documents ON documents.id = document
                 WHERE state IS NOT NULL AND owner IN (SELECT value FROM json_each(?))"""
FIRST_LINKS = """SELECT min(link) FROM json_each(?1) CROSS JOIN flagged_links ON ref = value
                 CROSS JOIN documents ON documents.id = document
                 WHERE ?2 IS NULL OR owner IN (SELECT value FROM json_each(?2)) GROUP BY document ORDER BY rank"""
REMEMBERED = "SELECT url FROM history WHERE first_seen NOT NULL"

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
    ignored: set[str] = field(default_factory=set)
    remembered: set[str] = field(default_factory=set)  # They were broken, and no run has seen them work or go.
    subject: str = ""  # a digest of the start URLs and of who owns which pages
    earlier: Sequence[str] = ()  # when each of the runs began whose memory this one has
    is_limited: bool = False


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


def _key(url: str) -> str:
    """The first half is the same for a page and for each of its anchors."""
    return f"{digest(address_of(url))} {digest(url)}"


def _remembered(run: Run, options: Options, owner: str | None) -> set[str]:
    urls = {url for (url,) in run.db.execute(REMEMBERED)}
    if owner:
        owner_of = cache(Owners(options.owners).of)
        holders = run.db.execute("SELECT url, page FROM holders")
        theirs = {url for url, page in holders if (owner_of(page) or "").casefold() == owner.casefold()}
        urls &= theirs.union(map(address_of, theirs))
    return set(map(_key, urls))


def news_of(run: Run, options: Options, owner: str | None, previous: RunInfo | None) -> News:
    info, where, owners = run.info, "state IS NOT NULL", None
    news = News(
        heading_of(options, info, owner, info.gaps), site_digest(options, info), previous.id if previous else None
    )
    news.remembered, news.is_limited = _remembered(run, options, owner), info.is_limited
    news.subject = digest(sorted(info.start), owner and info.owners)
    if previous and sorted(previous.start) == sorted(info.start):
        news.earlier = [night.started for night in previous.trend]
    if owner:
        owners = json.dumps([each for _, each in options.owners or () if each.casefold() == owner.casefold()])
        where += f" AND id IN ({', '.join(str(ref) for (ref,) in run.db.execute(OWNERS_REFS, (owners,)))})"
    else:
        news.causes = [name for name in info.causes if Cause[name].weight in (GAP, NO_START)]
    for problem in list_problems(run, where):
        if problem.state in (State.FIXED, State.IGNORED):
            (news.fixed if problem.state is State.FIXED else news.ignored).add(_key(problem.address))
        else:
            entries = news.new if problem.state is State.NEW else news.still
            entries[_key(problem.address)] = partial(_entry, run, problem, owners)
    news.heading.is_unchecked = info.start_failed and not info.pages and not news.new
    return news
