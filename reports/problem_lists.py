"""The report's lists of problems: one for each verdict, and those fixed and ignored."""

from dataclasses import dataclass
from typing import NamedTuple

from linkdiver.model import Reason, Verdict
from linkdiver.model.verdict import BROKEN, SKIPPED, UNVERIFIED, WARNING
from linkdiver.query.problems import Problem, count_problems, gather, list_problems, locate, with_verdict
from linkdiver.store.run import Run

PLACES = 10
SKIPPED_URLS = 20
SEVERAL_OWNERS, NO_OWNER = "Several owners", "No owner"


class ListKind(NamedTuple):
    title: str
    meaning: str
    where: str  # selects from `judged_refs`
    query: str  # selects the same links
    most: int


def _of_verdict(verdict: Verdict, title: str, meaning: str, most: int = 200) -> ListKind:
    return ListKind(title, meaning, with_verdict(verdict), f"verdict:{verdict}", most)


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
class ProblemList:
    kind: ListKind
    total: int
    links: int
    problems: list[Problem]  # the first few

    def by_owner(self) -> list[tuple[str, list[Problem]]]:
        """Worst first. A problem on the pages of several owners is still one row. Empty if none has an owner."""
        groups: dict[str, list[Problem]] = {}
        for problem in self.problems:
            owner = SEVERAL_OWNERS if len(problem.owners) > 1 else next(iter(problem.owners), None)
            groups.setdefault(owner or NO_OWNER, []).append(problem)
        return [] if groups.keys() == {NO_OWNER} else list(groups.items())


class Skipped(NamedTuple):
    reason: Reason
    links: int
    total: int  # of different URLs
    urls: list[tuple[str, int]]  # the commonest, each with its number of links


def problem_lists(run: Run) -> dict[str, ProblemList]:
    lists = {}
    # One pass over the links then serves these lists, the page tree and the summary of a check.
    gather(run, f"SELECT ref FROM findings WHERE {' OR '.join(f'({kind.where})' for kind in KINDS.values())}")
    for name, kind in KINDS.items():
        problems = list_problems(run, kind.where, kind.most)
        total, links = len(problems), sum(problem.links for problem in problems)
        if total == kind.most:
            total = count_problems(run, kind.where)
            (links,) = run.db.execute(f"SELECT sum(uses) FROM judged_refs WHERE {kind.where}").fetchone()
        lists[name] = ProblemList(kind, total, links, problems)
    locate(run, [problem for each in lists.values() for problem in each.problems], PLACES)
    return lists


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
