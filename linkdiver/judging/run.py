"""Takes a crawl that has ended through each step of judging, and leaves its file ready to be read."""

import sqlite3
from datetime import UTC, datetime
from itertools import groupby

from linkdiver.crawl.frontier import Reach
from linkdiver.crawl.scope import Scope
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.extract.read import READERS
from linkdiver.judging.address import note_folder, note_other_origin
from linkdiver.judging.audit import Audit
from linkdiver.judging.gaps import note_actions
from linkdiver.judging.history import History
from linkdiver.judging.ignores import apply_ignores
from linkdiver.judging.judge import Judge
from linkdiver.judging.listed import ListJudge, with_list
from linkdiver.judging.memory import Holder
from linkdiver.judging.owners import Owners
from linkdiver.model import Cause, Coverage, Document, Kind, Links, Verdict
from linkdiver.model.coverage import ASKED_FOR, GAP, MINOR, NO_START
from linkdiver.options.check import Options
from linkdiver.query.problems import PROBLEM
from linkdiver.store.flagged import flag_links
from linkdiver.store.run import Night
from linkdiver.store.writable_run import WritableRun
from linkdiver.store.writer import Writer

TREND_LENGTH = 90
NOTEWORTHY = "SELECT ref FROM findings WHERE verdict IN ('broken', 'warning', 'unverified') OR reason = 'moved'"

Depths = dict[str, int | None]


def judge_run(
    run: WritableRun, options: Options, scope: Scope, missing: MissingPages, coverage: Coverage, reach: Reach
) -> None:
    info, writer, db = run.info, run.writer, run.writer.db
    writer.commit()
    reach = with_list(reach, options.listed) if options.listed else reach
    # An interrupted run may yet come to the documents that it has not reached, but it must not show them.
    for url in writer.documents.keys() - reach.depths.keys():
        for_links = READERS[writer.documents[url].kind].links
        writer.forget(url)
        db.execute("DELETE FROM outcomes WHERE target = ? AND need & ?", (writer.targets[url], for_links))
    audit = Audit(run, options, scope, missing, coverage, reach)
    audit.complete_coverage()
    unconfirmed = coverage.pages_with(Cause.ANCHORS)
    judge = Judge(writer, audit.outcomes, audit.destinations, scope, options.rewrites, unconfirmed)
    history = History(run, audit.accounts_for, may_fix=not coverage.doubts_the_site)
    judge.judge_all(history.remembered)
    if options.listed:
        ListJudge(options.listed, run, options, scope, audit).judge(coverage)
    flag_links(db, NOTEWORTHY)
    note_actions(coverage, db)
    _rank(writer, reach.depths, owners := Owners(options.owners))
    if options.folder and not options.sources:
        note_folder(db, coverage, options.folder, options)
    elif not (info.is_dive or options.sources or options.listed):
        note_other_origin(db, coverage)
    if removed := history.compare():
        _add_removed(removed, writer, judge, reach.depths, options, owners)
    apply_ignores(writer, info, options.ignore, datetime.now(UTC).date(), coverage.is_complete)
    flag_links(db, "SELECT ref FROM findings WHERE state IS NOT NULL")
    info.source_folders = _trace(db, options) if options.source and not options.sources else []
    info.gaps, info.notes = coverage.sentences(NO_START, GAP), coverage.sentences(ASKED_FOR, MINOR)
    info.start_failed, info.resumable = coverage.start_failed, coverage.is_resumable
    info.causes = sorted(cause.name for cause in coverage.causes)
    info.pages, info.sitemap_only = reach.pages, sorted(audit.sitemap_only)
    _count(run)
    info.save(db)
    writer.commit()


def _trace(db: sqlite3.Connection, options: Options) -> list[str]:
    from linkdiver.source.trace import trace_links

    return trace_links(db, options.source, options.start_urls[0], [options.out, *filter(None, [options.folder])])


def _rank(writer: Writer, depths: Depths, owners: Owners) -> None:
    order = sorted(depths, key=lambda url: (depths[url] is None, depths[url] or 0, url))
    rows = sorted((writer.documents[url].id, depths[url], rank, owners.of(url)) for rank, url in enumerate(order))
    writer.db.executemany("UPDATE documents SET depth = ?2, rank = ?3, owner = ?4 WHERE id = ?1", rows)


def _add_removed(
    removed: list[tuple[Holder, str]], writer: Writer, judge: Judge, depths: Depths, options: Options, owners: Owners
) -> None:
    """Puts the links that were fixed by removal back, marked `gone`, so that a query can list them."""
    db, real_uses, first_seen = writer.db, writer.uses.copy(), {holder.url: seen for holder, seen in removed}
    marks: list[tuple[int | None, int, str | None, int]] = []
    for page, group in groupby((holder for holder, _ in removed), lambda holder: holder.page):
        held = list(group)
        links = Links.of((each.href or "", each.url, each.element, each.line, each.text or "") for each in held)
        stored = writer.add_document(page, Document(Kind.PAGE, links), held[0].file)
        marks.append((depths.get(page), len(depths) + len(marks), owners.of(page), stored.id))
    writer.flush()
    db.executemany("UPDATE documents SET gone = 1, depth = ?, rank = ?, owner = ? WHERE id = ?", marks)
    for ref, uses in (writer.uses - real_uses).items():
        (url,) = db.execute("SELECT url FROM refs WHERE id = ?", (ref,)).fetchone()
        judge.place(options.rewrites.target(url))
        db.execute("INSERT INTO findings VALUES (?, ?, 'ok', 'ok', NULL, 'fixed', ?, 1)", (ref, uses, first_seen[url]))
    judge.flush()


def _count(run: WritableRun) -> None:
    info, previous, db = run.info, run.previous, run.writer.db
    totals = ", ".join(f"total(uses) FILTER (WHERE verdict = '{verdict}')" for verdict in Verdict)
    counts = db.execute(f"SELECT {totals} FROM findings WHERE NOT gone").fetchone()
    info.verdicts = {verdict.value: int(count) for verdict, count in zip(Verdict, counts, strict=True)}
    info.links = sum(info.verdicts.values())
    sql = f"""SELECT state, count(*) FROM (SELECT state FROM judged_refs WHERE state IS NOT NULL GROUP BY {PROBLEM})
              GROUP BY state"""
    states = dict(db.execute(sql))
    new, still, fixed = (states.get(state, 0) for state in ("new", "still", "fixed"))
    night = Night(info.started, new + still, new, fixed, bool(info.gaps), info.is_limited)
    info.trend = [*(previous.info.trend if previous else ()), night][-TREND_LENGTH:]
    info.compared_with = previous.info.started if previous else None
    info.seconds = run.seconds
