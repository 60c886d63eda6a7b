"""How much of the site a crawl has really seen."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from linkdiver.detect.login import leads_to_login, shows_login
from linkdiver.judging import gaps
from linkdiver.judging.destination import Destinations
from linkdiver.model.document import Kind, Need
from linkdiver.model.link_type import HTML_TYPES
from linkdiver.model.outcome import Detail, Outcome
from linkdiver.model.verdict import Reason, Verdict

if TYPE_CHECKING:
    from linkdiver.crawl.frontier import Reach
    from linkdiver.crawl.job import Job

GONE = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.MOVED, Reason.REDIRECTED)
HIDES_NOTHING = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.WEAK_TLS)


def _was_seen_in_part(outcome: Outcome) -> bool:
    is_cut = outcome.detail == Detail.SEEN_IN_PART or outcome.reason in (Reason.TRUNCATED, Reason.UNREADABLE)
    return is_cut or shows_login(outcome)


class Coverage:
    def __init__(self, job: "Job", reach: "Reach", outcomes: Mapping[str, Outcome]) -> None:
        self._job, self._info, self._options = job, job.info, job.options
        self._reach, self._outcomes = reach, outcomes
        self._trapped = {url: trap for url, trap in reach.trapped.items() if self._is_uncrawled_page(url)}
        self.destinations = Destinations(outcomes, job.scope, job.options.rewrites, self._trapped, job.missing_pages)

    def describe(self) -> None:
        """Adds to the run's gaps and notes."""
        self._info.resumable = not self._reach.finished
        self._info.gaps += [gaps.INTERRUPTED] if self._info.resumable else self._gaps()

    @property
    def is_complete(self) -> bool:
        return not (self._info.gaps or self._reach.left_out)

    def accounts_for(self, page: str) -> bool:
        """Whether a page of the previous run was crawled in this one, or has gone."""
        if outcome := self._outcomes.get(page):
            return outcome.reason in GONE or (page in self._reach.depths and not _was_seen_in_part(outcome))
        return self._saw_every_page and self._job.scope.crawls(page) and not self._job.scope.reason_to_skip(page)

    def _is_uncrawled_page(self, url: str) -> bool:
        outcome = self._outcomes.get(url)
        is_page = outcome and outcome.reason is Reason.FINE and outcome.content_type in HTML_TYPES
        return bool(is_page) and url not in self._reach.depths

    def _gaps(self) -> Iterator[str]:
        options, reach = self._options, self._reach
        if failures := list(self._start_failures()):
            self._info.start_failed = True
            yield from failures
        if self._info.start_failed and not reach.pages:
            return
        if reach.left_out and options.max_depth is None and options.max_pages is None:
            yield gaps.default_limit(reach.left_out)
        elif reach.left_out:
            self._info.notes.append(f"Pages beyond your limit were checked, but not crawled: {len(reach.left_out):,}.")
        for trap, count in Counter(self._trapped.values()).most_common():
            if trap.hides_pages:
                yield gaps.caught_in(trap, count)
            else:
                self._info.notes.append(gaps.caught_in(trap, count))
        yield from self._sitemap_gaps()
        yield from gaps.gaps_in(self._outcomes, self._job.scope, reach.pages)
        self._info.notes += gaps.forbidden_by_robots(self._outcomes, reach.pages)
        if self._job.scope.has_login and not failures:
            yield from gaps.sent_to_login(self._outcomes, self._job.scope, reach.pages)
        if self.destinations.offline:
            yield gaps.OFFLINE

    def _start_failures(self) -> Iterator[str]:
        options = self._options
        if options.folder and not self._reach.pages:
            yield f"{options.folder} holds no HTML page to check."
        for start in () if options.folder else options.start_urls:
            destination = self.destinations.of(start)
            if (
                any(leads_to_login(start, location) for _, location in destination.chain)
                or destination.target not in self._reach.depths
                or self._job.writer.documents[destination.target].kind is not Kind.PAGE
            ):
                yield gaps.start_failure(start, destination)
            elif login := self._login_instead_of(destination.target):
                yield gaps.start_at_login(start, login)

    def _login_instead_of(self, page: str) -> str | None:
        """The login that a page sends its visitors on to, or shows to one who should have been let in."""
        writer, sql = self._job.writer, "SELECT refresh FROM anchors WHERE target = ?"
        (refresh,) = writer.db.execute(sql, (writer.targets[page],)).fetchone()
        if refresh and leads_to_login(page, refresh):
            _, target, outcome, _ = self.destinations.of(self._options.rewrites.target(refresh))
            if target not in self._reach.depths or (
                outcome and outcome.detail == Detail.LOGIN_FORM
            ):  # not docs about OAuth
                return str(refresh)
        return page if self._job.scope.has_login and shows_login(self._outcomes[page]) else None

    def _sitemap_gaps(self) -> Iterator[str]:
        read, named = self._reach.depths, {self.destinations.of(url).target: url for url in self._job.sitemaps}
        self._info.sitemap = any(target in read for target in named)
        for url in [url for target, url in named.items() if target not in read]:
            if self._options.sitemap != "auto":
                yield self._unread_sitemap(url)
            elif not self._info.sitemap:
                self._info.notes.append(self._unread_sitemap(url))
        # One that an index lists is a link, and a mere warning on it would not tell that pages were missed.
        for url, outcome in self._outcomes.items():
            is_listed = outcome.need & Need.SITEMAP and url not in named
            if is_listed and outcome.verdict is Verdict.WARNING and url not in read:
                yield self._unread_sitemap(url)

    def _unread_sitemap(self, url: str) -> str:
        finding, _, outcome, _ = self.destinations.of(url)
        return f"The sitemap {url} could not be read ({(outcome and outcome.detail) or finding.reason})."

    @cached_property
    def _saw_every_page(self) -> bool:
        """Whether a page that this run did not come to is no longer linked, rather than hidden behind a failure."""
        previous = self._job.previous
        if not self.is_complete or (previous and previous.info.crawl != self._info.crawl):
            return False
        unread = [
            outcome
            for outcome in self._outcomes.values()
            if outcome.need & Need.PAGE
            and (_was_seen_in_part(outcome) or not (outcome.verdict is Verdict.OK or outcome.reason in HIDES_NOTHING))
        ]
        if not (unread and previous) or any(outcome.reason is not Reason.ROBOTS for outcome in unread):
            return not unread
        # Most sites forbid some pages, which hides nothing that we knew of unless the rule is new.
        crawled = previous.db.execute("SELECT url FROM documents JOIN targets ON targets.id = target")
        return {outcome.url for outcome in unread}.isdisjoint(url for (url,) in crawled)
