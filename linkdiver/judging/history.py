"""Compares a run with the previous one: what is new, still broken or fixed, and what the next run must know."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, replace
from datetime import datetime, timedelta
from typing import NamedTuple

from linkdiver.judging.memory import Holder, Memory, Record, address_of, problem_url, recall, spelled_out
from linkdiver.model import TRANSIENT, Reason, State, Verdict, urls
from linkdiver.query.problems import WITHOUT_FRAGMENT
from linkdiver.store.flagged import flag_links
from linkdiver.store.split import split_by_page
from linkdiver.store.writable_run import WritableRun

# Trouble at someone else's site is called broken once it has lasted this long.
LASTING_RUNS, LASTING_TIME = 3, timedelta(days=2)
TEMPLATE_PAGES = 10  # A URL on this many pages comes from a template, so one more page that has it is no news.

USES = f"""
    SELECT ref, url, verdict, reason, role != 'guess' AND type IS NOT 'form' FROM findings
    CROSS JOIN refs ON refs.id = ref CROSS JOIN elements ON elements.id = element
    WHERE verdict = 'broken' OR (verdict = 'unverified' AND reason IN ({", ".join(f"'{r}'" for r in TRANSIENT)}))"""
OR_KNOWN = f" OR url IN (SELECT value FROM json_each(?1)) OR {WITHOUT_FRAGMENT} IN (SELECT value FROM json_each(?1))"
HOLDERS = """
    SELECT ref, refs.url, targets.url, file, tag, attribute, type, link
    FROM (SELECT min(link) AS link, document, ref FROM flagged_links
          WHERE ref IN (SELECT value FROM json_each(?)) GROUP BY ref, document)
    JOIN refs ON refs.id = ref JOIN elements ON elements.id = element
    JOIN documents ON documents.id = document JOIN targets ON targets.id = documents.target"""


class Use(NamedTuple):
    ref: int
    url: str
    verdict: str
    reason: str
    is_as_requested: bool  # a browser requests it, and just as we do
    holders: list[Holder]


class History:
    """`accounted_for` tells whether a page was crawled in this run, or has gone.

    Without `may_fix`, what was crawled may not be the site, so every earlier problem is carried over.
    """

    def __init__(self, run: WritableRun, accounted_for: Callable[[str], bool], may_fix: bool) -> None:
        self._writer, self._db, self._now = run.writer, run.writer.db, run.info.started
        self._accounted_for, self._may_fix = accounted_for, may_fix
        self._before = recall(run.previous) if run.previous else {}
        self.remembered = [url for memory in self._before.values() for url in memory.records]
        # A baseline may be of the same site at another address, as the published site is for a preview.
        self._there, self._here = (urls.folder_of(each.info.start[0]) for each in (run.previous or run, run))
        self._previous = run.previous
        self._carried: list[Holder] = []  # These holders of the previous run are passed on to the next.
        self._partly_new: dict[int, list[str]] = {}  # These refs are new on only these of their pages.
        self._removed: dict[Holder, str] = {}

    def compare(self) -> list[tuple[Holder, str]]:
        """Gives findings their state. Returns the links that were fixed by removal, each with its `first_seen`."""
        uses, holders = self._uses(), []
        for address in uses.keys() | self._before.keys():
            after = self._judge(address, self._before.get(address, Memory()), uses.get(address, []))
            self._db.executemany("INSERT INTO history VALUES (?, ?, ?, ?)", map(astuple, after.records.values()))
            holders += after.holders
        holders += self._spelled_out(self._carried)
        different = {(each.url, each.page, each.tag, each.attribute): each for each in holders}
        self._db.executemany("INSERT INTO holders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", different.values())
        new = split_by_page(self._writer, self._partly_new).values()
        self._db.executemany(f"UPDATE findings SET state = '{State.NEW}' WHERE ref = ?", zip(new))
        removed = zip(self._spelled_out(list(self._removed)), self._removed.values(), strict=True)
        return sorted(removed, key=lambda pair: (pair[0].page, pair[0].line or 0, pair[0].url))

    def _spelled_out(self, earlier: list[Holder]) -> list[Holder]:
        return spelled_out(self._previous, earlier) if self._previous else []

    def _uses(self) -> dict[str, list[Use]]:
        """The refs that have a history, or get one now, by their URL without its fragment."""
        known = self.remembered
        rows = self._db.execute(USES + OR_KNOWN, (json.dumps(known),)) if known else self._db.execute(USES)
        by_ref = {row[0]: Use._make((*row, [])) for row in rows}
        refs = json.dumps(list(by_ref))
        flag_links(self._db, "SELECT value FROM json_each(?)", refs)
        for ref, *holder in self._db.execute(HOLDERS, (refs,)):
            by_ref[ref].holders.append(Holder(*holder))
        uses = defaultdict(list)
        for use in by_ref.values():
            uses[address_of(use.url)].append(use)
        return uses

    def _judge(self, address: str, before: Memory, uses: list[Use]) -> Memory:
        """Sets the state of the links to one address, and returns what is to be remembered of it."""
        after = Memory()
        broken = [use for use in uses if use.verdict == Verdict.BROKEN]
        if troubled := [use for use in uses if use.verdict == Verdict.UNVERIFIED and use.reason in TRANSIENT]:
            record = after.records[address] = self._troubled_again(before.records.get(address, Record(address)))
            lasted = datetime.fromisoformat(self._now) - datetime.fromisoformat(record.troubled_since or self._now)
            if record.troubled_runs >= LASTING_RUNS and lasted >= LASTING_TIME:
                broken += [use for use in troubled if use.is_as_requested]
            if not broken:
                after.holders += [
                    holder for use in troubled if not before.first_seen(use.url) for holder in use.holders
                ]

        problems, refs = defaultdict(list), {use.ref for use in broken}
        for use in broken:
            problems[problem_url(use.url, use.reason)].append(use)
        for url, links in problems.items():
            first_seen = min(filter(None, (before.first_seen(use.url) for use in links)), default=self._now)
            after.records[url] = replace(after.records.get(url, Record(url)), first_seen=first_seen)
            for use in links:
                self._set_broken(use, before.pages_that_held(use.url, url), first_seen)
                after.holders += use.holders

        by_url = defaultdict(list, {address: uses})
        for use in uses:
            if use.url != address:
                by_url[use.url].append(use)
        for record in before.records.values():
            self._follow_up(record, before, after, by_url[record.url], refs)
        return after

    def _troubled_again(self, record: Record) -> Record:
        since = min(record.troubled_since or self._now, self._now)  # The clock may have been ahead.
        return replace(record, troubled_since=since, troubled_runs=record.troubled_runs + 1)

    def _follow_up(self, record: Record, before: Memory, after: Memory, uses: list[Use], broken: set[int]) -> None:
        """Decides whether an earlier problem is fixed, and carries over the part of it that this run cannot judge."""
        holders = before.holders_of(record.url)
        unseen = [holder for holder in holders if not (self._may_fix and self._accounted_for(holder.page))]
        working = [use for use in uses if use.verdict == Verdict.OK and self._may_fix]
        if working or any(use.ref in broken for use in uses):
            if record.first_seen:
                # A hyperlink may well work while an image with the same URL stays broken.
                if not after.records.get(record.url, Record(record.url)).first_seen:
                    self._set([use.ref for use in working], Verdict.OK, State.FIXED, record.first_seen)
                self._carried += [each for each in unseen if after.first_seen(each.url) and before.was_told(each)]
        elif uses or unseen:
            if any(use.verdict == Verdict.WARNING or use.reason == Reason.MISSING_ANCHOR for use in uses):
                record = Record(record.url, record.first_seen)  # It has answered, so any trouble is over.
            after.records.setdefault(record.url, record)
            pages = {holder.page for use in uses for holder in use.holders}.union(holder.page for holder in unseen)
            self._carried += [holder for holder in holders if holder.page in pages and before.was_told(holder)]
            for use in uses:
                self._set([use.ref], use.verdict, None, before.first_seen(use.url))
        elif record.first_seen:
            self._removed |= dict.fromkeys(holders, record.first_seen)

    def _set_broken(self, use: Use, known: set[str], first_seen: str) -> None:
        """`known` has the pages on which the link was already broken."""
        new = []
        if len(known) < TEMPLATE_PAGES:
            moved = {self._here + page.removeprefix(self._there) for page in known if page.startswith(self._there)}
            new = [holder.page for holder in use.holders if holder.page not in known and holder.page not in moved]
        is_all_new = len(new) == len(use.holders)
        self._set([use.ref], Verdict.BROKEN, State.NEW if is_all_new else State.STILL, first_seen)
        if new and not is_all_new:
            self._partly_new[use.ref] = new

    def _set(self, refs: list[int], verdict: str, state: State | None, first_seen: str | None) -> None:
        sql = "UPDATE findings SET verdict = ?, state = ?, first_seen = ? WHERE ref = ?"
        self._db.executemany(sql, [(verdict, state, first_seen, ref) for ref in refs])
