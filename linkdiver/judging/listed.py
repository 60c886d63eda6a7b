"""Judges the rows of a list by where they arrive, and tells whether the list was really checked."""

import csv
from collections import Counter
from pathlib import Path

from linkdiver.crawl.frontier import Reach
from linkdiver.crawl.listed import ANY_REDIRECT, TAG
from linkdiver.crawl.scope import Scope
from linkdiver.detect.login import is_about_logging_in
from linkdiver.detect.successor import plain_path, successors
from linkdiver.judging.arrival import Arrival, Arrivals, are_spellings, for_redirect
from linkdiver.judging.audit import Audit
from linkdiver.judging.login_advice import advice_for
from linkdiver.model import Cause, Coverage, Detail, Finding, Reason, Verdict, counted, urls
from linkdiver.options.check import Options
from linkdiver.options.lists.url_list import UrlList, document_url
from linkdiver.store.batch import as_json
from linkdiver.store.writable_run import WritableRun

SUCCESSORS = "successors.csv"
ROWS = f"""SELECT ref, url, attribute, expects, refs.target, reason FROM findings CROSS JOIN refs ON refs.id = ref
           CROSS JOIN elements ON elements.id = element WHERE tag = '{TAG}'"""
TITLES = "SELECT url, title FROM documents JOIN targets ON targets.id = target WHERE title IS NOT NULL"
LOST = "SELECT id, url FROM findings JOIN refs ON id = ref WHERE reason IN ('not-found', 'soft-404', 'lands-on-home')"
TALLY = "SELECT verdict, reason, internal, sum(uses), min(url) FROM judged_refs GROUP BY 1, 2, 3 ORDER BY 4 DESC"
NOT_BY_CHOICE = (Reason.ROBOTS, Reason.LIMIT, Reason.PRIVATE_ADDRESS)
NAMES_OF_HOME = ("", "/home", "/start", "/main", "/welcome")


def with_list(reach: Reach, listed: UrlList) -> Reach:
    """The list is where the check starts, and an address that it names is no part of a trap."""
    depths = reach.depths | {url: 1 for url, depth in reach.depths.items() if depth is None}
    return reach._replace(depths=depths | {document_url(file): 0 for file in listed.files}, trapped={})


class ListJudge:
    def __init__(self, listed: UrlList, run: WritableRun, options: Options, scope: Scope, audit: Audit) -> None:
        self._listed, self._run, self._options, self._scope = listed, run, options, scope
        self._db, self._outcomes = run.writer.db, audit.outcomes
        self._arrivals = Arrivals(audit.destinations, run.writer.refreshes, options.rewrites)
        roots = {home for root in options.start_urls for home in (root, urls.origin_of(root) + "/")}
        self._homes = roots | {urls.up_to_path(self._arrivals.of(root).target) for root in roots}
        # One page with a form is the site's own login. If most have it, it stands in for them.
        forms = Counter(
            self._outcomes[url].detail == Detail.LOGIN_FORM for url in run.writer.documents if url in self._outcomes
        )
        self._is_walled = forms[True] > forms[False]

    def judge(self, coverage: Coverage) -> None:
        """Corrects the findings that the rows have as plain links."""
        for ref, url, attribute, expected, target, reason in self._db.execute(ROWS).fetchall():
            if not url.startswith(urls.WEB_SCHEMES) or reason == Reason.EXCLUDED:
                continue
            arrival = self._arrivals.of(url)
            finding = self._for_row(url, expected, attribute == ANY_REDIRECT, arrival)
            if finding and (reason != Reason.MISSING_ANCHOR or finding.verdict is Verdict.BROKEN):
                sql = "UPDATE findings SET verdict = ?, reason = ?, suggestion = ? WHERE ref = ?"
                self._db.execute(sql, (finding.verdict.value, finding.reason.value, finding.suggestion, ref))
                self._say_where(target, arrival, finding)
        if self._listed.is_run:
            self._suggest_successors(coverage)
        self._note_unchecked(coverage)

    def _for_row(self, url: str, expected: str, may_be_temporary: bool, arrival: Arrival) -> Finding | None:
        if arrival.finding.reason is Reason.PRIVATE_ADDRESS and not (arrival.chain or self._options.trust_start):
            return arrival.finding  # It went unchecked, which the verdict of a page's link to localhost would hide.
        is_right = bool(expected) and self._arrivals.is_at(expected, url, arrival)
        is_answered = arrival.finding.verdict is not Verdict.BROKEN
        is_form = self._is_walled and arrival.has_login_form and not is_about_logging_in(expected or url)
        if is_answered and (is_form or (arrival.is_sent_to_login(url) and not (is_right or is_about_logging_in(url)))):
            return Finding(Verdict.UNVERIFIED, Reason.NEEDS_LOGIN)
        if expected:
            return for_redirect(arrival, is_right, expected, may_be_temporary)
        if is_answered and arrival.chain and self._lands_on_home(url, arrival.target):
            return Finding(Verdict.WARNING, Reason.LANDS_ON_HOME)
        is_stub = self._run.writer.refreshes and not is_answered and arrival.chain and arrival.chain[0][0] < 300
        return arrival.finding if is_stub else None

    def _lands_on_home(self, url: str, end: str) -> bool:
        """A query may name a page, as in /?p=7, so the end has none but the one that was passed on."""
        address, _, query = end.partition("?")
        if query not in ("", url.partition("?")[2]) or not any(are_spellings(address, home) for home in self._homes):
            return False
        was_home = plain_path(url) in NAMES_OF_HOME or any(plain_path(url) == plain_path(home) for home in self._homes)
        return not was_home

    def _say_where(self, target: int, arrival: Arrival, finding: Finding) -> None:
        if arrival.chain:
            sql = "UPDATE destinations SET chain = ?, final_url = ? WHERE target = ?"
            self._db.execute(sql, (as_json(arrival.chain), arrival.chain[-1][1], target))
        if finding.reason is Reason.WRONG_DESTINATION:
            detail = f"it ends at {arrival.chain[-1][1]}" if arrival.chain else "it does not redirect"
            self._db.execute("UPDATE destinations SET detail = ? WHERE target = ?", (detail, target))

    def _suggest_successors(self, coverage: Coverage) -> None:
        """These replace the suggestions for mistyped links, since a page with a similar name is another page."""
        titles, target_of = dict(self._db.execute(TITLES)), self._options.rewrites.target
        new = {
            url: titles.get(url, "")
            for url, outcome in self._outcomes.items()
            if outcome.reason is Reason.FINE and outcome.succeeded and self._scope.is_own(url)
            if not (outcome.detail == Detail.LOGIN_FORM or url in self._run.writer.refreshes or url in self._homes)
        }
        old = {target_of(row.url): row.title for row in self._listed}
        lost = {ref: target_of(url) for ref, url in self._db.execute(LOST)}
        found = successors(lost.values(), old, new)
        suggestions = [(found.get(url), ref) for ref, url in lost.items()]
        self._db.executemany("UPDATE findings SET suggestion = ? WHERE ref = ?", suggestions)
        (file := self._options.out / SUCCESSORS).unlink(missing_ok=True)
        if found and self._options.report:
            self._write_map(file, found)
            coverage.add(Cause.SUCCESSORS, count=f"{len(found):,} of {len(lost):,}", file=file)

    def _write_map(self, file: Path, found: dict[str, str]) -> None:
        """It has paths, so that it holds for the published site as well as for this one."""
        with file.open("w", encoding="utf-8", newline="") as opened:
            rows = [[url.removeprefix(urls.origin_of(url)) for url in pair] for pair in sorted(found.items())]
            csv.writer(opened).writerows([["Old address", "New address"], *self._run.secrets.mask_within(rows)])

    def _note_unchecked(self, coverage: Coverage) -> None:
        """Each own address was asked for by name, so each must be checked. Of all addresses, most must be."""
        listed, tally = self._listed, self._db.execute(TALLY).fetchall()
        if listed.left_out:
            coverage.add(Cause.ROWS_LEFT_OUT, rows=counted(len(listed.left_out), "row"), first=listed.left_out[0])
        if listed.is_partial:
            coverage.add(Cause.PARTIAL_LIST, name=listed.name)
        total = sum(row[3] for row in tally)
        if total < (least := self._options.min_pages or 0):
            coverage.add(Cause.TOO_FEW_PAGES, crawled=counted(total, "listed URL"), least=least)
        unchecked = [row for row in tally if row[0] == Verdict.UNVERIFIED or row[1] in NOT_BY_CHOICE]
        checked = sum(row[3] for row in tally if row[0] not in (Verdict.UNVERIFIED, Verdict.SKIPPED))
        is_most = sum(row[3] for row in unchecked) > checked
        for _, reason, is_own, count, url in unchecked or (() if checked else tally):
            if (is_own or is_most or not checked) and not coverage.is_resumable:
                rows, advice = counted(count, "listed URL"), advice_for(Reason(reason), url, self._options)
                coverage.add(Cause.ROWS_UNCHECKED, rows=rows, url=url, why=reason, advice=advice)
