"""Gives each ref its finding: its target's, adjusted for its element and its fragment."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from linkdiver import limits, urls
from linkdiver.document import Element, Role
from linkdiver.judging import fragment
from linkdiver.judging.destination import Destination, Destinations
from linkdiver.judging.suggestion import ARCHIVE, WorkingUrls, with_forgotten_scheme
from linkdiver.link_type import LinkType, type_of_target
from linkdiver.outcome import Outcome
from linkdiver.scope import Scope
from linkdiver.store.batch import Batch
from linkdiver.store.writer import Writer
from linkdiver.verdict import Finding, Reason, Verdict

DEAD = (Reason.NOT_FOUND, Reason.NO_SUCH_HOST, Reason.REFUSED)
FINE = Finding(Verdict.OK, Reason.FINE)


def for_element(finding: Finding, element: Element, url: str) -> Finding:
    """What a target's finding means for a link from this element."""
    if element.role is Role.NOT_A_GET:
        return Finding(Verdict.SKIPPED, Reason.NOT_A_GET)
    if element.role is Role.GUESS and finding.verdict is Verdict.BROKEN:
        return finding._replace(verdict=Verdict.WARNING)
    if element.role is Role.MIXED and finding.verdict is not Verdict.BROKEN and finding.reason is not Reason.EXCLUDED:
        return Finding(Verdict.WARNING, Reason.MIXED_CONTENT, "https" + url.removeprefix("http"))
    if element.type is LinkType.FORM and finding.reason is Reason.CLIENT_ERROR:
        return finding._replace(verdict=Verdict.UNVERIFIED)  # we sent none of the form's fields
    return finding


class Judge:
    def __init__(
        self,
        writer: Writer,
        outcomes: Mapping[str, Outcome],
        destinations: Destinations,
        scope: Scope,
        rewrites: urls.Rewrites,
    ) -> None:
        self._writer, self._db, self._scope, self._rewrites = writer, writer.db, scope, rewrites
        self._destinations = destinations
        self._working = WorkingUrls(
            url for url, outcome in outcomes.items() if outcome.succeeded and not outcome.location and scope.is_own(url)
        )
        self._anchors_of = lru_cache(16)(self._load_anchors)
        self._places = Batch(
            self._db,
            "destinations",
            "target, host, internal, type, status_code, content_type, final_url, final, chain, detail",
        )

    def judge_all(self) -> None:
        """Fills `findings` and `destinations`."""
        uses, elements = self._writer.uses, {id: element for element, id in self._writer.elements.items()}
        plain = {id for id, element in elements.items() if element.role is Role.PLAIN and element.navigates}
        by_target = defaultdict(list)
        for row in self._db.execute("SELECT id, url, element, target FROM refs"):
            if uses.get(row[0]):
                by_target[row[3]].append(row)
        findings = Batch(self._db, "findings", "ref, uses, verdict, reason, suggestion")
        fine: list[int] = []  # nearly all are, and their rows can be narrower
        for target, target_id in list(self._writer.targets.items()):
            if not (refs := by_target.pop(target_id, None)):
                continue
            destination = self.place(target)
            general = self._with_suggestion(target, destination)
            for ref, url, element, _ in refs:
                finding = general
                if "#" in url and elements[element].navigates:
                    finding = self._with_fragment(url, finding, destination)
                if element not in plain:
                    finding = for_element(finding, elements[element], url)
                if finding == FINE:
                    fine.append(ref)
                else:
                    findings.values += ref, uses[ref], finding.verdict.value, finding.reason.value, finding.suggestion
        fine.sort()
        self._db.execute(
            """INSERT INTO findings (ref, uses, verdict, reason)
               SELECT CAST(key AS INTEGER), value, 'ok', 'ok' FROM json_each(?)""",
            (json.dumps(dict(zip(fine, map(uses.__getitem__, fine), strict=True))),),
        )
        findings.flush()
        self.flush()
        self._suggest_forgotten_schemes()

    def place(self, target: str) -> Destination:
        """Adds a target to `destinations`."""
        destination, ids = self._destinations.of(target), self._writer.targets
        outcome, chain = destination.outcome, destination.chain
        status, media_type = (outcome.status_code, outcome.content_type) if outcome else (None, None)
        link_type = type_of_target(target, media_type if outcome and outcome.succeeded else None)
        final_url = chain[-1][1] if chain else target if status is not None else None
        self._places.values += ids[target], urls.host_of(target), int(self._scope.is_own(target)), link_type.value
        self._places.values += status, media_type, final_url, ids.get(destination.target)
        self._places.values += json.dumps(chain) if chain else None, outcome and outcome.detail
        return destination

    def flush(self) -> None:
        self._places.flush()

    def _with_suggestion(self, target: str, destination: Destination) -> Finding:
        finding = destination.finding
        if finding.reason not in DEAD or finding.suggestion:
            return finding
        return finding._replace(
            suggestion=self._working.nearest(target) if self._scope.is_own(target) else ARCHIVE + target
        )

    def _load_anchors(self, target: str) -> tuple[dict[str, None], str | None] | None:
        sql = "SELECT names, refresh FROM anchors WHERE target = ?"
        row = self._db.execute(sql, (self._writer.targets.get(target),)).fetchone()
        return (dict.fromkeys(json.loads(row[0])), row[1]) if row else None

    def _with_fragment(self, url: str, finding: Finding, destination: Destination) -> Finding:
        address, _, name = url.partition("#")
        if finding.suggestion and "#" not in finding.suggestion:
            finding = finding._replace(suggestion=f"{finding.suggestion}#{name}")
        for _ in range(limits.REDIRECTS):
            outcome = destination.outcome
            # A redirect with a fragment of its own replaces the link's. A page cut short may have lost the anchor.
            if not (outcome and outcome.succeeded and outcome.reason in (Reason.FINE, Reason.WEAK_TLS)):
                break
            if destination.chain and any("#" in location for _, location in destination.chain):
                break
            if not (stored := self._anchors_of(destination.target)) or fragment.is_found(name, stored[0]):
                break
            anchors, refresh = stored
            if not refresh:
                if self._scope.excludes(url):
                    return Finding(Verdict.SKIPPED, Reason.EXCLUDED)
                meant, verdict = (
                    fragment.nearest(name, anchors),
                    Reason.MISSING_ANCHOR.verdict(self._scope.is_own(outcome.url)),
                )
                return Finding(verdict, Reason.MISSING_ANCHOR, meant and f"{address}#{meant}")
            if "#" in refresh:
                break
            destination = self._destinations.of(self._rewrites.target(refresh))
        return finding

    def _suggest_forgotten_schemes(self) -> None:
        """Only the href shows that `www.mill.test` was meant as a host."""
        suspects = [
            ref
            for ref, url in self._db.execute(
                "SELECT id, url FROM findings JOIN refs ON id = ref WHERE reason = 'not-found'"
            )
            if any(map(with_forgotten_scheme, url.split("/")[3:]))
        ]
        if suspects:
            sql = """SELECT DISTINCT ref, strings.text FROM links JOIN strings ON strings.id = href
                     WHERE ref IN (SELECT value FROM json_each(?))"""
            hrefs = self._db.execute(sql, (json.dumps(suspects),)).fetchall()
            meant = [(url, ref) for ref, href in hrefs if (url := with_forgotten_scheme(href))]
            self._db.executemany("UPDATE findings SET suggestion = ? WHERE ref = ?", meant)
