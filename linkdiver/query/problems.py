"""Problems: all links with one URL and one reason, which make one thing to fix."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from itertools import repeat

from linkdiver.model import Reason, State, Verdict
from linkdiver.model.verdict import BROKEN, WARNING
from linkdiver.query.record import LinkRecord, records
from linkdiver.store.flagged import flag_links
from linkdiver.store.links import decode_ids
from linkdiver.store.run import Run

WITHOUT_FRAGMENT = "substr(url, 1, instr(url || '#', '#') - 1)"
BARE_SUGGESTION = WITHOUT_FRAGMENT.replace("url", "suggestion")
# `judged_refs` are grouped into problems by this. A missing page is one problem, whatever fragments its links have.
PROBLEM = f"iif(reason = 'missing-anchor', url, {WITHOUT_FRAGMENT}), verdict, reason, state"
GATHERED = "gathered (ref INTEGER, link, document, PRIMARY KEY (ref, link)) WITHOUT ROWID"
ITS_LINKS = "json_each(?1) CROSS JOIN gathered ON ref = value"
HOLDERS = f"SELECT json_group_array(DISTINCT document) FROM {ITS_LINKS}"
ON_PAGES = f"SELECT link, document FROM {ITS_LINKS} WHERE document IN (SELECT value FROM json_each(?3))"
# A template's line is on every page, and is listed once.
SOURCE_LINES = f"""SELECT link, document, min(rank) FROM (SELECT ref, link, document FROM {ITS_LINKS})
                   CROSS JOIN documents ON id = document LEFT JOIN flagged_links USING (ref, link, document)
                   GROUP BY source_file, source_line, iif(source_file IS NULL, link, 0)"""
IN_TURNS = """SELECT link, count(*) OVER () FROM ({}) CROSS JOIN documents ON id = document
              ORDER BY row_number() OVER (PARTITION BY document ORDER BY link), rank LIMIT ?2"""


@dataclass
class Problem:
    url: str
    verdict: Verdict
    reason: Reason
    state: State | None
    first_seen: str | None
    suggestion: str | None
    status_code: int | None
    detail: str | None
    internal: bool
    chain: list[tuple[int, str]]  # each redirect's status, and where it led
    links: int
    refs: list[int]
    documents: list[int] = field(default_factory=list)  # the ids of those that hold its links
    pages: int = 0
    places: list[LinkRecord] = field(default_factory=list)  # the first few: one of each page, then a second of each
    place_count: int = 0  # fewer than its links, if a line of the sources is on many pages
    owners: dict[str | None, int] = field(default_factory=dict)  # how many of its pages each owner has

    @property
    def address(self) -> str:
        """Its URL, with a fragment only if that is what is wrong."""
        return self.url if self.reason is Reason.MISSING_ANCHOR else self.url.partition("#")[0]


def count_problems(run: Run, where: str) -> int:
    """How many problems there are among the `judged_refs` that meet an SQL condition."""
    sql = f"SELECT count(*) FROM (SELECT 1 FROM judged_refs WHERE {where} GROUP BY {PROBLEM})"
    return int(run.db.execute(sql).fetchone()[0])


def with_verdict(*verdicts: Verdict) -> str:
    """The SQL condition for links that are on the site now, have one of these verdicts, and are not ignored."""
    names = ", ".join(f"'{verdict}'" for verdict in verdicts)
    return f"verdict IN ({names}) AND NOT gone AND state IS NOT 'ignored'"


TO_FIX = with_verdict(BROKEN, WARNING)


def find_problems(run: Run, where: str, limit: int = -1, places: int = 5) -> list[Problem]:
    """The problems among the `judged_refs` that meet an SQL condition: by verdict, new ones first, then by size."""
    problems = list_problems(run, where, limit)
    locate(run, problems, places)
    return problems


def list_problems(run: Run, where: str, limit: int = -1) -> list[Problem]:
    """As `find_problems`, but their pages, places and owners are left for `locate`."""
    worst_first = " ".join(f"WHEN '{verdict}' THEN {rank}" for rank, verdict in enumerate(Verdict))
    rows = run.db.execute(
        f"""SELECT iif(count(DISTINCT url) = 1, url, {WITHOUT_FRAGMENT}) AS address,
                   verdict, reason, state, min(first_seen),
                   iif(count(DISTINCT url) = 1, suggestion, {BARE_SUGGESTION}), status_code, detail, internal, chain,
                   sum(uses) AS links, json_group_array(id)
            FROM judged_refs WHERE {where} GROUP BY {PROBLEM}
            ORDER BY CASE verdict {worst_first} END, state IS NOT 'new', links DESC,
                     internal DESC, suggestion IS NULL, url LIMIT ?""",
        (limit,),
    )
    return [
        Problem(
            *(url, Verdict(verdict), Reason(reason), state and State(state), first_seen, suggestion, status, detail),
            internal=bool(internal),
            chain=[tuple(hop) for hop in json.loads(chain or "[]")],
            links=links,
            refs=json.loads(refs),
        )
        for url, verdict, reason, state, first_seen, suggestion, status, detail, internal, chain, links, refs in rows
    ]


def gather(run: Run, refs: str, *values: str) -> None:
    """Makes sure that the temporary table `gathered` has the links of the refs that an SQL query selects.

    Finding links that are not flagged takes a pass over all, so what one pass found is kept for the next caller.
    """
    flagged = (
        f"SELECT ref, link, document FROM flagged_links WHERE ref IN ({refs}) AND ref NOT IN (SELECT ref FROM gathered)"
    )
    with run.db as db:
        db.execute(f"CREATE TEMP TABLE IF NOT EXISTS {GATHERED}")
        db.execute(f"INSERT INTO gathered {flagged}", values)
        flag_links(db, refs, *values, table="gathered")


def find_documents(run: Run, problems: Sequence[Problem]) -> None:
    """Fills in the documents that hold the problems' links, which is far cheaper than finding their places."""
    gather(run, "SELECT value FROM json_each(?)", json.dumps([ref for problem in problems for ref in problem.refs]))
    for problem in problems:
        problem.documents = decode_ids(run.db.execute(HOLDERS, (json.dumps(problem.refs),)).fetchone()[0])


def locate(run: Run, problems: Sequence[Problem], places: int) -> None:
    """Fills in the problems' pages, owners and first few places."""
    find_documents(run, problems)
    ranks, owners = (dict(run.db.execute(f"SELECT id, {column} FROM documents")) for column in ("rank", "owner"))
    firsts: list[tuple[Problem, int]] = []
    for problem in problems:
        refs = json.dumps(problem.refs)
        counts = Counter(map(owners.get, problem.documents))
        problem.owners = dict(sorted(counts.items(), key=lambda each: (-each[1], each[0] or "")))
        problem.pages, problem.places = len(problem.documents), []
        if run.info.source_folders:
            rows = run.db.execute(IN_TURNS.format(SOURCE_LINES), (refs, places)).fetchall()
            problem.place_count = rows[0][1] if rows else 0
        else:
            first_pages = json.dumps(nsmallest(places, problem.documents, ranks.__getitem__))
            rows = run.db.execute(IN_TURNS.format(ON_PAGES), (refs, places, first_pages)).fetchall()
            problem.place_count = problem.links
        firsts += [(problem, link) for link, _ in rows]
    # Many problems may be on one page, which is then opened once.
    ids = sorted({link for _, link in firsts})
    by_id = dict(zip(ids, records(run.db, zip(ids, repeat(None))), strict=True))
    for problem, link in firsts:
        problem.places.append(by_id[link])
