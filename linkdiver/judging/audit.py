"""Completes the coverage record when a crawl has ended, and tells which earlier pages the run accounts for."""

from collections import Counter
from functools import cached_property

from linkdiver.crawl.frontier import Reach
from linkdiver.crawl.repository import Repository, checked_files
from linkdiver.crawl.scope import Scope
from linkdiver.detect.login import leads_to_login, shows_login
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.detect.traps.trap import excluding, series_of
from linkdiver.extract.read import is_file
from linkdiver.judging import gaps
from linkdiver.judging.destination import Destinations
from linkdiver.judging.hidden_pages import note_hidden_pages
from linkdiver.judging.login_advice import advice_for, login_advice
from linkdiver.judging.site_size import note_size
from linkdiver.judging.unread_sources import note_unread_sources
from linkdiver.model import HTML_TYPES, Cause, Coverage, Detail, Kind, Need, Outcome, Reason, Verdict
from linkdiver.options.check import DEFAULT_MAX_DEPTH, DEFAULT_MAX_PAGES, Options
from linkdiver.store.batch import as_json
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.writable_run import WritableRun

GONE = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.MOVED, Reason.REDIRECTED)
HIDES_NOTHING = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.WEAK_TLS)
UNLINKED_HOLDERS = """SELECT url FROM documents CROSS JOIN targets ON targets.id = target
                      WHERE depth IS NULL AND url IN (SELECT page FROM holders)"""


def _was_seen_in_part(outcome: Outcome) -> bool:
    is_cut = outcome.detail == Detail.SEEN_IN_PART or outcome.reason in (Reason.TRUNCATED, Reason.UNREADABLE)
    return is_cut or shows_login(outcome)


def _is_often_unread(outcome: Outcome) -> bool:
    """Many sites forbid some pages, or have a PDF with a password. That hides nothing we knew of, unless it is new."""
    return outcome.reason is Reason.ROBOTS or is_file(outcome.need, outcome.status_code, outcome.content_type)


class Audit:
    def __init__(
        self, run: WritableRun, options: Options, scope: Scope, missing: MissingPages, coverage: Coverage, reach: Reach
    ) -> None:
        self._run, self._options, self._scope, self._coverage, self._reach = run, options, scope, coverage, reach
        self.outcomes = load_outcomes(run.writer.db)
        self._trapped = {url: trap for url, trap in reach.trapped.items() if self._is_uncrawled_page(url)}
        self._files = folder = checked_files(options)
        self.destinations = Destinations(
            self.outcomes, scope, options.rewrites, self._trapped, missing, folder, run.info.started
        )

    def complete_coverage(self) -> None:
        coverage, reach = self._coverage, self._reach
        if not reach.finished:
            if not coverage.is_resumable:
                coverage.add(Cause.INTERRUPTED)
            return
        if self._options.listed:  # Its rows tell what was not checked, once they are judged.
            return
        if isinstance(self._files, Repository):
            note_unread_sources(coverage, self._files, self.outcomes, reach.depths)
        elif self._options.folder and not reach.pages:
            coverage.add(Cause.EMPTY_FOLDER, folder=self._options.folder)
        for start in self._options.start_urls if not self._options.folder else ():
            self._check_start(start)
        if coverage.start_failed and not reach.pages:
            return
        self._note_left_out()
        self._note_sitemaps()
        gaps.note_unverified(coverage, self.outcomes, self._scope)
        gaps.note_unread(coverage, self.outcomes, reach.depths)
        if self.destinations.offline:
            coverage.add(Cause.OFFLINE)
        if authority := self.destinations.interceptor:
            coverage.add(Cause.UNKNOWN_AUTHORITY, authority=authority)
        if coverage.start_failed or self._run.info.is_dive:
            return
        if Cause.SHUT_OUT not in coverage.causes:
            note_hidden_pages(coverage, self.outcomes, self._linked_pages, self._options)
        if not self._options.outline:
            note_size(coverage, self._run, self._options, reach.pages)

    def _linked_pages(self) -> set[str]:
        """The pages that were crawled, but for a start page that no link leads to."""
        writer, depths = self._run.writer, self._reach.depths
        starts = {writer.targets[url]: url for url, depth in depths.items() if depth == 0}
        sql = "SELECT id, target FROM refs WHERE target IN (SELECT value FROM json_each(?))"
        linked = {starts[target] for ref, target in writer.db.execute(sql, (as_json([*starts]),)) if writer.uses[ref]}
        pages = (url for url in depths if writer.documents[url].kind is Kind.PAGE)
        return {url for url in pages if depths[url] != 0 or url in linked}

    def accounts_for(self, page: str) -> bool:
        """Whether a page of the previous run was crawled in this one, or has gone."""
        if self._options.listed:
            return self._options.listed.accounts_for(page)
        if outcome := self.outcomes.get(page):
            return outcome.reason in GONE or (page in self._reach.depths and not _was_seen_in_part(outcome))
        if isinstance(self._files, Repository):  # A file that was not named this time may still hold its links.
            return self._files.holds(page) and not self._files.has_file(page)
        if page in self.sitemap_only:
            return False
        return self._saw_every_page and self._scope.crawls(page) and not self._scope.reason_to_skip(page)

    @cached_property
    def sitemap_only(self) -> set[str]:
        """The pages with problems that no link led to. Only a whole run with a sitemap can tell that they have gone."""
        previous = self._run.previous
        if not previous or (self._run.info.sitemap and self._coverage.is_complete) or self._options.folder:
            return set()
        unlinked = (url for (url,) in previous.db.execute(UNLINKED_HOLDERS)) if previous.info.sitemap else ()
        gone = {url for url, outcome in self.outcomes.items() if outcome.reason in GONE}
        return {*previous.info.sitemap_only, *unlinked} - self._reach.depths.keys() - gone

    def _is_uncrawled_page(self, url: str) -> bool:
        outcome = self.outcomes.get(url)
        is_page = outcome and outcome.reason is Reason.FINE and outcome.content_type in HTML_TYPES
        return bool(is_page) and url not in self._reach.depths

    def _check_start(self, start: str) -> None:
        """Notes why a start URL gave no page to crawl."""
        finding, target, outcome, chain = self.destinations.of(start)
        is_page = target in self._reach.depths and self._run.writer.documents[target].kind is Kind.PAGE
        login = next((location for _, location in chain if leads_to_login(start, location)), None)
        if login := login or (is_page and self._login_instead_of(target)) or None:
            advice = login_advice(start, self._options)
            self._coverage.add(Cause.START_AT_LOGIN, start=start, login=login.partition("?")[0], advice=advice)
        elif is_page:
            return
        elif finding.verdict is Verdict.OK and outcome:
            self._coverage.add(Cause.START_NOT_HTML, start=start, media_type=outcome.content_type)
        else:
            status, detail = (outcome.status_code, outcome.detail) if outcome else (None, None)
            facts = finding.reason, status and f"status {status}", chain and f"at {chain[-1][1]}", detail
            told = ", ".join(str(fact) for fact in facts if fact)
            advice = advice_for(finding.reason, target, self._options)
            self._coverage.add(Cause.START_FAILED, start=start, facts=told, advice=advice)

    def _login_instead_of(self, page: str) -> str | None:
        """The login that a page sends its visitors on to, or shows to one who should have been let in."""
        if (refresh := self._run.writer.refreshes.get(page)) and leads_to_login(page, refresh):
            _, target, outcome, _ = self.destinations.of(self._options.rewrites.target(refresh))
            # A page that we crawled and that has no form is more likely a manual about OAuth.
            if target not in self._reach.depths or (outcome and outcome.detail == Detail.LOGIN_FORM):
                return refresh
        return page if self._scope.has_login and shows_login(self.outcomes[page]) else None

    def _note_left_out(self) -> None:
        left_out, add = self._reach.left_out, self._coverage.add
        if left_out and self._options.max_depth is None and self._options.max_pages is None:
            [(series, _)] = Counter(map(series_of, left_out)).most_common(1)
            add(Cause.DEFAULT_LIMIT, depth=DEFAULT_MAX_DEPTH, most=DEFAULT_MAX_PAGES, cure=excluding(series))
        elif left_out:
            add(Cause.OWN_LIMIT, count=len(left_out))
        for trap, count in Counter(self._trapped.values()).most_common():
            add(
                Cause.TRAP if trap.hides_pages else Cause.TRAP_OF_COPIES,
                pattern=trap.pattern,
                count=count,
                cure=trap.cure,
            )

    def _note_sitemaps(self) -> None:
        read, named = self._reach.depths, {self.destinations.of(url).target: url for url in self._reach.sitemaps}
        self._run.info.sitemap = found_one = any(target in read for target in named)
        for url in [url for target, url in named.items() if target not in read]:
            if self._options.sitemap != "auto":
                self._note_sitemap(Cause.SITEMAP, url)
            elif not found_one:
                self._note_sitemap(Cause.NO_SITEMAP_FOUND, url)
        # One that an index lists is a link, and a mere warning on it would not tell that pages were missed.
        for url, outcome in self.outcomes.items():
            is_listed = outcome.need & Need.SITEMAP and url not in named
            if is_listed and outcome.verdict is Verdict.WARNING and url not in read:
                self._note_sitemap(Cause.SITEMAP, url)

    def _note_sitemap(self, cause: Cause, url: str) -> None:
        finding, _, outcome, _ = self.destinations.of(url)
        self._coverage.add(cause, url=url, why=(outcome and outcome.detail) or finding.reason)

    @cached_property
    def _saw_every_page(self) -> bool:
        """Whether a page that this run did not come to is no longer linked, rather than hidden behind a failure."""
        previous = self._run.previous
        if not self._coverage.is_complete or (previous and previous.info.crawl != self._run.info.crawl):
            return False
        unread = [
            outcome
            for outcome in self.outcomes.values()
            if outcome.need & Need.PAGE
            and (_was_seen_in_part(outcome) or not (outcome.verdict is Verdict.OK or outcome.reason in HIDES_NOTHING))
        ]
        if not (unread and previous) or not all(map(_is_often_unread, unread)):
            return not unread
        crawled = previous.db.execute("SELECT url FROM documents JOIN targets ON targets.id = target")
        return {outcome.url for outcome in unread}.isdisjoint(url for (url,) in crawled)
