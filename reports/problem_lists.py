"""The report's lists of problems: one for each verdict, and those fixed and ignored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote_plus

from linkdiver.model import Reason, State, Verdict
from linkdiver.model.verdict import BROKEN, SKIPPED, UNVERIFIED, WARNING
from linkdiver.query import Results, parse
from linkdiver.query.problems import (
    WITHOUT_FRAGMENT,
    Problem,
    count_problems,
    find_documents,
    gather,
    list_problems,
    locate,
    with_verdict,
)
from linkdiver.store.batch import as_json
from linkdiver.store.run import Run

from .commands import links_to

PLACES = 10
MOST_UNLISTED = 10_000  # The filter finds this many problems of a list beyond those that it shows.
SKIPPED_URLS = 20
NEW, SEVERAL_OWNERS, NO_OWNER = "New since the last run", "Several owners", "No owner"
OWNERS = """SELECT ref, owner, count(*) FROM gathered CROSS JOIN documents ON documents.id = document
            GROUP BY ref, owner"""
TO_ADDRESSES = f"""
    SELECT url, sum(uses) FROM findings CROSS JOIN refs ON id = ref
    WHERE NOT gone AND ({WITHOUT_FRAGMENT} IN (SELECT value FROM json_each(?)) OR url GLOB '*[%+]*') GROUP BY url"""

Owners = dict[int, dict[str | None, int]]  # By the id of a ref: how many of its links are on each owner's pages.


class ListKind(NamedTuple):
    title: str
    meaning: str
    where: str  # selects from `judged_refs`
    query: str  # selects the same links
    most: int


def _of_verdict(verdict: Verdict, title: str, meaning: str, most: int = 200) -> ListKind:
    return ListKind(title, meaning, with_verdict(verdict), f"verdict:{verdict} not:state:ignored", most)


KINDS = {
    "broken": _of_verdict(BROKEN, "Broken", "A visitor who follows these gets nowhere.", 500),
    "warning": _of_verdict(WARNING, "Warnings", "These may work, but deserve a look."),
    "unverified": _of_verdict(
        UNVERIFIED, "Unverified", "We could not tell whether these work. They do not count as broken."
    ),
    "fixed": ListKind(
        "Fixed", "These were broken last time, and now work or are gone.", "state = 'fixed'", "state:fixed", 100
    ),
    "ignored": ListKind(
        "Ignored", "The configuration sets these aside.", "state = 'ignored' AND NOT gone", "state:ignored", 100
    ),
}


@dataclass
class ProblemGroup:
    title: str
    problems: list[Problem]  # the first few
    total: int = 0
    owner: str | None = None  # set if it is one owner's group
    links: int = 0  # on that owner's pages, including those of problems that are new or shared


@dataclass
class ProblemList:
    kind: ListKind
    total: int
    links: int
    problems: list[Problem]  # the first few
    groups: list[ProblemGroup]  # the same, by owner; empty if none has an owner
    unlisted: list[Problem]  # the next ones, for the filter; they have no places


class Skipped(NamedTuple):
    reason: Reason
    links: int
    total: int  # of different URLs
    urls: list[tuple[str, int]]  # the commonest, each with its number of links


def problem_lists(run: Run) -> dict[str, ProblemList]:
    # One pass over the links then serves these lists, the page tree and the summary of a check.
    gather(run, f"SELECT ref FROM findings WHERE {' OR '.join(f'({kind.where})' for kind in KINDS.values())}")
    owners: Owners = defaultdict(dict)
    if run.db.execute("SELECT 1 FROM documents WHERE owner NOT NULL").fetchone():
        for ref, owner, links in run.db.execute(OWNERS):
            owners[ref][owner] = links
    lists = {name: _by_owner(run, kind, owners) if owners else _plain(run, kind) for name, kind in KINDS.items()}
    locate(run, [problem for each in lists.values() for problem in each.problems], PLACES)
    find_documents(run, [problem for each in lists.values() for problem in each.unlisted])
    return lists


def _plain(run: Run, kind: ListKind) -> ProblemList:
    problems = list_problems(run, kind.where, kind.most + MOST_UNLISTED)
    total, links = len(problems), sum(problem.links for problem in problems)
    if total == kind.most + MOST_UNLISTED:
        total = count_problems(run, kind.where)
        (links,) = run.db.execute(f"SELECT sum(uses) FROM judged_refs WHERE {kind.where}").fetchone()
    return ProblemList(kind, total, links, problems[: kind.most], [], problems[kind.most :])


def _by_owner(run: Run, kind: ListKind, owners: Owners) -> ProblemList:
    """New problems come before all owners. A problem on the pages of several owners is still one row."""
    every = list_problems(run, kind.where)
    theirs = [{owner for ref in problem.refs for owner in owners[ref]} for problem in every]
    shown = _fair_share(every, theirs, kind.most)
    links = Counter[str]()
    for ref in (ref for problem in every for ref in problem.refs):
        for owner, count in owners[ref].items():
            links[(owner or "").casefold()] += count  # as `owner:` compares them
    groups: dict[tuple[str, str | None], ProblemGroup] = {}
    for index, (problem, its_owners) in enumerate(zip(every, theirs, strict=True)):
        if problem.state is State.NEW and run.info.compared_with:
            title, owner = NEW, None
        elif len(its_owners) > 1:
            title, owner = SEVERAL_OWNERS, None
        else:
            owner = next(iter(its_owners), None)
            title = owner or NO_OWNER
        group = groups.setdefault((title, owner), ProblemGroup(title, [], 0, owner, links[title.casefold()]))
        group.total += 1
        group.problems += [problem] * (index in shown)
    listed = [every[index] for index in sorted(shown)]
    unlisted = [problem for index, problem in enumerate(every) if index not in shown][:MOST_UNLISTED]
    owned = [*groups.values()] if any(map(any, theirs)) else []
    return ProblemList(kind, len(every), links.total(), listed, owned, unlisted)


def _fair_share(problems: list[Problem], owners: list[set[str | None]], most: int) -> set[int]:
    """The indexes of the problems to list: the first of each owner, then new ones, then the owners' others in turn."""
    seen, turns = Counter[str | None](), []
    for its_owners in owners:
        turns.append(min(map(seen.__getitem__, its_owners), default=0))
        seen.update(its_owners)
    ranked = sorted(range(len(turns)), key=lambda at: (turns[at] > 0, problems[at].state is not State.NEW, turns[at]))
    return set(ranked[: max(most, turns.count(0))])


def links_by_address(run: Run, problems: Sequence[Problem]) -> Counter[str]:
    """How many links `links_to` finds for each problem's address, whatever their verdicts and states."""
    counts, spellings = Counter[str](), defaultdict(set)
    for url, links in run.db.execute(TO_ADDRESSES, (as_json([each.url.partition("#")[0] for each in problems]),)):
        for address in {url, url.partition("#")[0]}:
            counts[address] += links
            spellings[unquote_plus(address)].add(address)
    # Only a query can tell which other spellings of an address it takes in. Few sites have any.
    for address in {each.address for each in problems if len(spellings[unquote_plus(each.address)]) > 1}:
        counts[address] = Results(run, parse(links_to(address))).count
    return counts


def skipped_links(run: Run) -> list[Skipped]:
    rows = run.db.execute(
        f"""SELECT reason, all_links, urls, url, links FROM (
                SELECT reason, url, sum(uses) AS links, sum(sum(uses)) OVER alike AS all_links,
                       count(*) OVER alike AS urls, row_number() OVER (alike ORDER BY sum(uses) DESC, url) AS place
                FROM judged_refs WHERE {with_verdict(SKIPPED)} GROUP BY reason, url
                WINDOW alike AS (PARTITION BY reason)
            ) WHERE place <= ? ORDER BY all_links DESC, reason, place""",
        (SKIPPED_URLS,),
    )
    by_reason: dict[str, Skipped] = {}
    for reason, all_links, urls, url, links in rows:
        by_reason.setdefault(reason, Skipped(Reason(reason), all_links, urls, [])).urls.append((url, links))
    return list(by_reason.values())
