"""Gives each ref its finding: its target's, adjusted for its element and its fragment."""

from collections.abc import Mapping

from linkdiver.crawl.scope import Scope
from linkdiver.judging import fragment
from linkdiver.judging.anchors import Missing, missing_anchors
from linkdiver.judging.destination import Destination, Destinations
from linkdiver.judging.element import for_element
from linkdiver.judging.suggestion import ARCHIVE, WorkingUrls, with_forgotten_scheme
from linkdiver.model import Element, Finding, Outcome, Reason, Verdict, type_of_target, urls
from linkdiver.store.batch import Batch, as_json
from linkdiver.store.writer import Writer

DEAD = (Reason.NOT_FOUND, Reason.NO_SUCH_HOST, Reason.REFUSED)
FINE = Finding(Verdict.OK, Reason.FINE)
ALL_FINE = """INSERT INTO findings (ref, uses, verdict, reason)
              SELECT CAST(key AS INTEGER), value, 'ok', 'ok' FROM json_each(?) WHERE value"""
LINKED_TARGETS = "SELECT id, url FROM targets WHERE id IN (SELECT target FROM findings CROSS JOIN refs ON id = ref)"
OTHER_REFS = """
    SELECT id, url, element, target FROM refs
    WHERE target IN (SELECT value FROM json_each(?)) OR id IN (SELECT value FROM json_each(?))
       OR element IN (SELECT id FROM elements WHERE role != 'plain' OR type = 'form')"""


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
        self._places = Batch(
            self._db,
            "destinations",
            "target, host, internal, type, status_code, content_type, final_url, final, chain, detail",
            replaces=True,
        )

    def judge_all(self) -> None:
        """Fills `findings` and `destinations`. Nearly all refs are fine, and only the others are visited."""
        db, uses = self._db, self._writer.uses
        db.execute(ALL_FINE, (as_json(uses),))
        of_targets = {}
        for id, target in db.execute(LINKED_TARGETS):
            if (finding := self._with_suggestion(target, self.place(target))) != FINE:
                of_targets[id] = finding
        self.flush()
        of_anchors = {
            missing.ref: self._for_anchor(missing)
            for missing in missing_anchors(self._writer, self._destinations, self._rewrites)
        }
        elements = {id: element for element, id in self._writer.elements.items()}
        findings = Batch(db, "findings", "ref, uses, verdict, reason, suggestion", replaces=True)
        for ref, url, element, target in db.execute(OTHER_REFS, (as_json(list(of_targets)), as_json(list(of_anchors)))):
            if uses[ref]:
                finding = for_element(of_anchors.get(ref) or of_targets.get(target, FINE), elements[element], url)
                if self._was_withheld(finding, elements[element], url):
                    finding = Finding(Verdict.SKIPPED, Reason.ACTION)
                findings.add(ref, uses[ref], finding.verdict.value, finding.reason.value, finding.suggestion)
        findings.flush()
        self._suggest_forgotten_schemes()

    def place(self, target: str) -> Destination:
        """Adds a target to `destinations`."""
        destination, ids = self._destinations.of(target), self._writer.targets
        outcome, chain = destination.outcome, destination.chain
        status, media_type = (outcome.status_code, outcome.content_type) if outcome else (None, None)
        link_type = type_of_target(target, media_type if outcome and outcome.succeeded else None)
        final_url = chain[-1][1] if chain else target if status is not None else None
        self._places.add(
            *(ids[target], urls.host_of(target), int(self._scope.is_own(target)), link_type.value, status, media_type),
            *(final_url, ids.get(destination.target), as_json(chain) if chain else None, outcome and outcome.detail),
        )
        return destination

    def flush(self) -> None:
        self._places.flush()

    def _was_withheld(self, finding: Finding, element: Element, url: str) -> bool:
        """A target that another link had requested keeps its verdict. A hash route was not opened in any case."""
        is_unseen = finding.reason is Reason.LIMIT or url.partition("#")[2].startswith(("/", "!"))
        return is_unseen and self._scope.withholds(element, self._rewrites.target(url))

    def _with_suggestion(self, target: str, destination: Destination) -> Finding:
        finding = destination.finding
        if finding.reason not in DEAD or finding.suggestion:
            return finding
        return finding._replace(
            suggestion=self._working.nearest(target) if self._scope.is_own(target) else ARCHIVE + target
        )

    def _for_anchor(self, missing: Missing) -> Finding:
        if self._scope.excludes(missing.url):
            return Finding(Verdict.SKIPPED, Reason.EXCLUDED)
        address, _, name = missing.url.partition("#")
        meant = fragment.nearest(name, missing.page.anchors)
        own = self._scope.is_own(missing.page.outcome.url)  # Other sites' pages are never rendered.
        verdict = Verdict.UNVERIFIED if missing.page.has_scripts and not own else Reason.MISSING_ANCHOR.verdict(own)
        return Finding(verdict, Reason.MISSING_ANCHOR, meant and f"{address}#{meant}")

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
            hrefs = self._db.execute(sql, (as_json(suspects),)).fetchall()
            meant = [(url, ref) for ref, href in hrefs if (url := with_forgotten_scheme(href))]
            self._db.executemany("UPDATE findings SET suggestion = ? WHERE ref = ?", meant)
