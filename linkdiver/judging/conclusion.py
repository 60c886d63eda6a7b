"""Takes a crawl that has ended through each step of judging, and leaves its file ready to be read."""

from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from linkdiver.judging.address import doubt_base, doubt_origin
from linkdiver.judging.coverage import Coverage
from linkdiver.judging.history import History, Holder
from linkdiver.judging.ignores import apply_ignores
from linkdiver.judging.judge import Judge
from linkdiver.model.document import Document, Kind, Links, Need
from linkdiver.model.verdict import Verdict
from linkdiver.query.problems import PROBLEM
from linkdiver.store.flagged import flag_links
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.run import Night

if TYPE_CHECKING:
    from linkdiver.crawl.job import Job

TREND_LENGTH = 90
NOTEWORTHY = "SELECT ref FROM findings WHERE verdict IN ('broken', 'warning', 'unverified') OR reason = 'moved'"


class Conclusion:
    def __init__(self, job: "Job") -> None:
        self._job, self._info, self._options = job, job.info, job.options
        self._writer, self._db = job.writer, job.writer.db
        self._reach = job.frontier.close()
        self._depths = self._reach.depths

    def draw(self) -> None:
        job, info, writer, db = self._job, self._info, self._writer, self._db
        writer.commit()
        # An interrupted run may yet come to the documents that it has not reached, but it must not show them.
        for url in writer.documents.keys() - self._depths.keys():
            writer.forget(url)
            db.execute("DELETE FROM outcomes WHERE target = ? AND need & ~?", (writer.targets[url], Need.ANCHORS))
        outcomes = load_outcomes(db)
        coverage = Coverage(job, self._reach, outcomes)
        coverage.describe()
        judge = Judge(writer, outcomes, coverage.destinations, job.scope, self._options.rewrites)
        judge.judge_all()
        flag_links(db, NOTEWORTHY)
        self._rank()
        if job.folder:
            doubt_base(db, info, job.folder, info.start[0], not self._options.no_external)
        elif not info.is_dive:
            doubt_origin(db, info)
        self._add_removed(History(db, job.previous, info.started).compare(coverage.accounts_for), judge)
        apply_ignores(db, info, self._options.ignore, datetime.now(UTC).date(), coverage.is_complete)
        flag_links(db, "SELECT ref FROM findings WHERE state IS NOT NULL")
        self._count()
        info.save(db)
        writer.commit()

    def _owner(self, page: str) -> str | None:
        return next((owner for pattern, owner in reversed(self._options.owners or ()) if pattern.search(page)), None)

    def _rank(self) -> None:
        depths, documents = self._depths, self._writer.documents
        order = sorted(depths, key=lambda url: (depths[url] is None, depths[url] or 0, url))
        rows = sorted((documents[url].id, depths[url], rank, self._owner(url)) for rank, url in enumerate(order))
        self._db.executemany("UPDATE documents SET depth = ?2, rank = ?3, owner = ?4 WHERE id = ?1", rows)

    def _add_removed(self, removed: list[tuple[Holder, str]], judge: Judge) -> None:
        """Puts the links that were fixed by removal back, marked `gone`, so that a query can list them."""
        writer, first_seen = self._writer, {holder.url: seen for holder, seen in removed}
        if not removed:
            return
        real_uses = writer.uses.copy()
        marks: list[tuple[int | None, int, str | None, int]] = []
        for page, group in groupby((holder for holder, _ in removed), lambda holder: holder.page):
            held = list(group)
            links = Links.of((each.href, each.url, each.element, each.line, each.text) for each in held)
            stored = writer.add_document(page, Document(Kind.PAGE, links), held[0].file)
            marks.append((self._depths.get(page), len(self._depths) + len(marks), self._owner(page), stored.id))
        writer.flush()
        self._db.executemany("UPDATE documents SET gone = 1, depth = ?, rank = ?, owner = ? WHERE id = ?", marks)
        for ref, uses in (writer.uses - real_uses).items():
            (url,) = self._db.execute("SELECT url FROM refs WHERE id = ?", (ref,)).fetchone()
            judge.place(self._options.rewrites.target(url))
            sql = "INSERT INTO findings VALUES (?, ?, 'ok', 'ok', NULL, 'fixed', ?, 1)"
            self._db.execute(sql, (ref, uses, first_seen[url]))
        judge.flush()

    def _count(self) -> None:
        info, previous = self._info, self._job.previous
        info.pages = self._reach.pages
        totals = ", ".join(f"total(uses) FILTER (WHERE verdict = '{verdict}')" for verdict in Verdict)
        counts = self._db.execute(f"SELECT {totals} FROM findings WHERE NOT gone").fetchone()
        info.verdicts = {verdict.value: int(count) for verdict, count in zip(Verdict, counts, strict=True)}
        info.links = sum(info.verdicts.values())
        sql = f"""SELECT state, count(*) FROM (SELECT state FROM judged_refs WHERE state IS NOT NULL GROUP BY {PROBLEM})
                  GROUP BY state"""
        states = dict(self._db.execute(sql))
        new, still, fixed = (states.get(state, 0) for state in ("new", "still", "fixed"))
        night = Night(info.started, new + still, new, fixed, bool(info.gaps))
        info.trend = [*(previous.info.trend if previous else ()), night][-TREND_LENGTH:]
        info.compared_with = previous.info.started if previous else None
        info.seconds = self._job.seconds
