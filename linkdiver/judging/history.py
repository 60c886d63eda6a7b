"""Compares a run with the previous one: what is new, still broken or fixed, and what the next run must know."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from linkdiver.model import TRANSIENT, Element, LinkType, State, Verdict
from linkdiver.store.flagged import flag_links
from linkdiver.store.run import Run

# Trouble at someone else's site is called broken once it has lasted this long.
LASTING_RUNS, LASTING_TIME = 3, timedelta(days=2)


@dataclass
class Record:
    """A row of `history`."""

    url: str
    first_seen: str | None = None
    troubled_since: str | None = None
    troubled_runs: int = 0


class Holder(NamedTuple):
    """A row of `holders`."""

    url: str
    page: str
    file: str | None
    line: int | None
    href: str
    text: str
    tag: str
    attribute: str
    type: str | None

    @property
    def element(self) -> Element:
        return Element(self.tag, self.attribute, LinkType(self.type) if self.type else None)


class Use(NamedTuple):
    ref: int
    verdict: str
    reason: str
    is_as_requested: bool  # a browser requests it, and just as we do


class History:
    def __init__(self, db: sqlite3.Connection, previous: Run | None, now: str) -> None:
        self._db, self._now = db, now
        self._before: dict[str, Record] = {}
        self._holders: dict[str, list[Holder]] = defaultdict(list)
        if previous:
            self._before = {row[0]: Record(*row) for row in previous.db.execute("SELECT * FROM history")}
            for row in previous.db.execute("SELECT * FROM holders"):
                self._holders[row[0]].append(Holder(*row))

    def compare(self, accounted_for: Callable[[str], bool]) -> list[tuple[Holder, str]]:
        """Gives findings their state. Returns the links that were fixed by removal, each with its `first_seen`.

        `accounted_for` tells whether a page was crawled in this run, or has gone.
        """
        uses, kept, removed = self._uses(), [], []
        for url in uses.keys() | self._before.keys():
            before = self._before.get(url, Record(url))
            unseen = [holder for holder in self._holders.get(url, ()) if not accounted_for(holder.page)]
            if url in uses:
                record = self._judge(before, uses[url])
            elif unseen:
                record = before
            else:
                record = None
                removed += [(holder, before.first_seen) for holder in self._holders.get(url, ()) if before.first_seen]
            if record:
                kept.append(astuple(record))
                self._db.executemany("INSERT INTO holders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", unseen)
        self._db.executemany("INSERT INTO history VALUES (?, ?, ?, ?)", kept)
        self._note_holders([use.ref for url, *_ in kept for use in uses.get(url, ())])
        return sorted(removed, key=lambda pair: (pair[0].page, pair[0].line or 0, pair[0].url))

    def _uses(self) -> dict[str, list[Use]]:
        """The refs of each URL that has a history, or gets one now."""
        passing = ", ".join(f"'{reason}'" for reason in TRANSIENT)
        known = "OR url IN (SELECT value FROM json_each(:known))" if self._before else ""
        uses = defaultdict(list)
        for url, *use in self._db.execute(
            f"""SELECT url, ref, verdict, reason, role != 'guess' AND type IS NOT 'form' FROM findings
                CROSS JOIN refs ON refs.id = ref CROSS JOIN elements ON elements.id = element
                WHERE verdict = 'broken' OR (verdict = 'unverified' AND reason IN ({passing})) {known}""",
            {"known": json.dumps(list(self._before))},
        ):
            uses[url].append(Use(*use))
        return uses

    def _judge(self, before: Record, uses: list[Use]) -> Record | None:
        """Sets the state of one URL's refs, and returns what is to be remembered of it."""
        record = Record(before.url, before.first_seen)
        broken = [use for use in uses if use.verdict == Verdict.BROKEN]
        troubled = [use for use in uses if use.verdict == Verdict.UNVERIFIED and use.reason in TRANSIENT]
        if troubled:
            record.troubled_since, record.troubled_runs = before.troubled_since or self._now, before.troubled_runs + 1
            lasted = datetime.fromisoformat(self._now) - datetime.fromisoformat(record.troubled_since)
            if record.troubled_runs >= LASTING_RUNS and lasted >= LASTING_TIME:
                broken += [use for use in troubled if use.is_as_requested]
        if broken:
            record.first_seen = before.first_seen or self._now
            self._set(broken, State.STILL if before.first_seen else State.NEW, record.first_seen, Verdict.BROKEN)
        elif working := [use for use in uses if use.verdict in (Verdict.OK, Verdict.WARNING)]:
            if before.first_seen:
                self._set(working, State.FIXED, before.first_seen)
            return None
        else:
            self._set(uses, None, before.first_seen)
        return record if broken or troubled else before

    def _set(
        self, uses: list[Use], state: State | None, first_seen: str | None, verdict: Verdict | None = None
    ) -> None:
        sql = "UPDATE findings SET state = ?, first_seen = ?, verdict = ? WHERE ref = ?"
        self._db.executemany(sql, [(state, first_seen, verdict or use.verdict, use.ref) for use in uses])

    def _note_holders(self, refs: list[int]) -> None:
        if refs:
            flag_links(self._db, "SELECT value FROM json_each(?)", json.dumps(refs))
            self._db.execute(
                """INSERT INTO holders
                   SELECT refs.url, targets.url, file, line, hrefs.text, texts.text, tag, attribute, type
                   FROM (SELECT min(id), document, ref, line, href, text FROM flagged_links
                         WHERE ref IN (SELECT value FROM json_each(?)) GROUP BY document, ref) AS firsts
                   JOIN refs ON refs.id = ref JOIN elements ON elements.id = element
                   JOIN documents ON documents.id = document JOIN targets ON targets.id = documents.target
                   JOIN strings AS hrefs ON hrefs.id = href JOIN strings AS texts ON texts.id = firsts.text""",
                (json.dumps(refs),),
            )
