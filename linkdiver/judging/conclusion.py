"""Takes a crawl that has ended through each step of judging, and leaves its file ready to be read."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from linkdiver.document import Document, Element, Kind, Links, Need
from linkdiver.judging import gaps
from linkdiver.judging.destination import Destinations
from linkdiver.judging.history import History, Holder
from linkdiver.judging.ignores import apply_ignores
from linkdiver.judging.judge import Judge
from linkdiver.link_type import HTML_TYPES, LinkType
from linkdiver.problems import PROBLEM
from linkdiver.scope import leads_to_login
from linkdiver.store.flagged import flag_links
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.run import Night
from linkdiver.verdict import Reason, Verdict

if TYPE_CHECKING:
    from linkdiver.crawl.job import Job

TREND_LENGTH = 90
NOTEWORTHY = "SELECT ref FROM findings WHERE verdict IN ('broken', 'warning', 'unverified') OR reason = 'moved'"
GONE = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.MOVED, Reason.REDIRECTED)
HIDES_NOTHING = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.WEAK_TLS)


class Conclusion:
    def __init__(self, job: "Job") -> None:
        self._job, self._info, self._options, self._writer, self._db = (
            job,
            job.info,
            job.options,
            job.writer,
            job.writer.db,
        )
        self._depths = job.frontier.depths()
        self._left_out = job.frontier.pages_left_out()
        self._info.resumable = not job.frontier.finished

    def draw(self) -> None:
        job, info, writer = self._job, self._info, self._writer
        writer.commit()
        # An interrupted run may yet come to the documents that it has not reached, but it must not show them.
        for url in writer.documents.keys() - self._depths.keys():
            writer.forget(url)
            self._db.execute("DELETE FROM outcomes WHERE target = ? AND need & ~?", (writer.targets[url], Need.ANCHORS))
        self._outcomes = load_outcomes(self._db)
        self._trapped = {url: trap for url, trap in job.frontier.traps.caught.items() if self._is_uncrawled_page(url)}
        rewrites = self._options.rewrites
        self._destinations = Destinations(self._outcomes, job.scope, rewrites, self._trapped, job.missing_pages)
        info.gaps += self._gaps()
        judge = Judge(writer, self._outcomes, self._destinations, job.scope, rewrites)
        judge.judge_all()
        flag_links(self._db, NOTEWORTHY)
        self._rank()
        self._whole = self._saw_every_page()
        removed = History(self._db, job.previous, info.started).compare(self._accounted_for)
        self._add_removed(removed, judge)
        complete = not (info.gaps or self._left_out)
        info.stale_ignores = apply_ignores(self._db, self._options.ignore, datetime.now(UTC).date(), complete)
        flag_links(self._db, "SELECT ref FROM findings WHERE state IS NOT NULL")
        self._count()
        info.save(self._db)
        writer.commit()

    def _is_uncrawled_page(self, url: str) -> bool:
        outcome = self._outcomes.get(url)
        return bool(
            outcome and outcome.reason is Reason.FINE and outcome.content_type in HTML_TYPES and url not in self._depths
        )

    def _gaps(self) -> Iterator[str]:
        job, options = self._job, self._options
        if self._info.resumable:
            yield gaps.INTERRUPTED
            return
        if options.folder and not job.frontier.pages:
            self._info.start_failed = True
            yield f"{options.folder} holds no HTML page to check."
        for start in () if options.folder else options.start_urls:
            destination = self._destinations.of(start)
            if (
                any(leads_to_login(start, location) for _, location in destination.chain)
                or destination.target not in self._depths
                or self._writer.documents[destination.target].kind is not Kind.PAGE
            ):
                self._info.start_failed = True
                yield gaps.start_failure(start, destination)
        if self._info.start_failed and not job.frontier.pages:
            return
        if self._left_out and options.max_depth is None and options.max_pages is None:
            yield gaps.default_limit(self._left_out)
        elif self._left_out:
            self._info.notes.append(f"Pages beyond your limit were checked, but not crawled: {len(self._left_out):,}.")
        for trap, count in Counter(self._trapped.values()).most_common():
            if trap.hides_pages:
                yield gaps.caught_in(trap, count)
            else:
                self._info.notes.append(gaps.caught_in(trap, count))
        yield from self._sitemap_gaps()
        yield from gaps.gaps_in(self._outcomes, job.scope, job.frontier.pages)
        if self._destinations.offline:
            yield gaps.OFFLINE

    def _sitemap_gaps(self) -> Iterator[str]:
        unread = [url for url in self._job.sitemaps if self._destinations.of(url).target not in self._depths]
        self._info.sitemap = len(unread) < len(self._job.sitemaps)
        for url in unread:
            sentence = f"The sitemap {url} could not be read ({self._destinations.of(url).finding.reason})."
            if self._options.sitemap != "auto":
                yield sentence
            elif not self._info.sitemap:
                self._info.notes.append(sentence)

    def _owner(self, page: str) -> str | None:
        return next((owner for pattern, owner in reversed(self._options.owners or ()) if pattern.search(page)), None)

    def _rank(self) -> None:
        depths, documents = self._depths, self._writer.documents
        order = sorted(depths, key=lambda url: (depths[url] is None, depths[url] or 0, url))
        rows = sorted((documents[url].id, depths[url], rank, self._owner(url)) for rank, url in enumerate(order))
        self._db.executemany("UPDATE documents SET depth = ?2, rank = ?3, owner = ?4 WHERE id = ?1", rows)

    def _saw_every_page(self) -> bool:
        """Whether a page that this run did not come to is no longer linked, rather than hidden behind a failure."""
        previous = self._job.previous
        if self._info.gaps or self._left_out or (previous and previous.info.crawl != self._info.crawl):
            return False
        unread = [
            outcome
            for outcome in self._outcomes.values()
            if outcome.need & Need.PAGE and outcome.verdict is not Verdict.OK and outcome.reason not in HIDES_NOTHING
        ]
        if not (unread and previous) or any(outcome.reason is not Reason.ROBOTS for outcome in unread):
            return not unread
        # Most sites forbid some pages, which hides nothing that we knew of unless the rule is new.
        crawled = previous.db.execute("SELECT url FROM documents JOIN targets ON targets.id = target")
        return {outcome.url for outcome in unread}.isdisjoint(url for (url,) in crawled)

    def _accounted_for(self, page: str) -> bool:
        if outcome := self._outcomes.get(page):
            whole = outcome.reason not in (Reason.TRUNCATED, Reason.UNREADABLE)
            return outcome.reason in GONE or (page in self._depths and whole)
        return self._whole and self._job.scope.crawls(page) and not self._job.scope.reason_to_skip(page)

    def _add_removed(self, removed: list[tuple[Holder, str]], judge: Judge) -> None:
        """Puts the links that were fixed by removal back, marked `gone`, so that a query can list them."""
        writer, first_seen = self._writer, {holder.url: seen for holder, seen in removed}
        if not removed:
            return
        real_uses = writer.uses.copy()
        marks: list[tuple[int | None, int, str | None, int]] = []
        for page, group in groupby((holder for holder, _ in removed), lambda holder: holder.page):
            held = list(group)
            elements = [Element(each.tag, each.attribute, LinkType(each.type) if each.type else None) for each in held]
            urls, hrefs, lines, texts = zip(
                *((each.url, each.href, each.line, each.text) for each in held), strict=True
            )
            stored = writer.add_document(
                page, Document(Kind.PAGE, Links(hrefs, urls, elements, lines, texts)), held[0].file
            )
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
        info.pages = self._job.frontier.pages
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
