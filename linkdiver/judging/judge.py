"""Gives each ref its finding: its target's, adjusted for its element and its fragment."""

import itertools
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping

from linkdiver.crawl.scope import Scope
from linkdiver.judging import fragment
from linkdiver.judging.anchors import Missing, missing_anchors
from linkdiver.judging.destination import Destination, Destinations
from linkdiver.judging.element import for_element
from linkdiver.judging.suggestion import WorkingUrls, for_dead_target, with_forgotten_scheme
from linkdiver.model import Element, Finding, Outcome, Reason, Verdict, type_of_target, urls
from linkdiver.store.batch import Batch, as_json
from linkdiver.store.links import links_by_id, links_with
from linkdiver.store.split import split_fragments
from linkdiver.store.writer import Writer

DEAD = (Reason.NOT_FOUND, Reason.NO_SUCH_HOST, Reason.REFUSED)
FINE = Finding(Verdict.OK, Reason.FINE)
ALL_FINE = """INSERT INTO findings (ref, uses, verdict, reason)
              SELECT CAST(key AS INTEGER), value, 'ok', 'ok' FROM json_each(?) WHERE value"""
LINKED_TARGETS = """SELECT id, url FROM targets
                    WHERE id IN (SELECT target FROM json_each(?) CROSS JOIN refs ON refs.id = value)"""
SHARED_REFS = "SELECT id, url, target FROM refs WHERE substr(url, -1) = '#'"
OTHER_REFS = """
    SELECT id, url, element, target FROM refs
    WHERE target IN (SELECT value FROM json_each(?)) OR url IN (SELECT value FROM json_each(?))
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
        working = (url for url, each in outcomes.items() if each.succeeded and not each.location and scope.is_own(url))
        self._working = WorkingUrls(itertools.chain(working, destinations.unlinked))
        self._places = Batch(
            self._db,
            "destinations",
            "target, host, internal, type, status_code, content_type, final_url, final, chain, detail",
            replaces=True,
        )

    def judge_all(self, remembered: Iterable[str]) -> None:
        """Fills `findings` and `destinations`. Nearly all refs are fine, and only the others are visited.

        The `remembered` URLs have a history, so they get refs of their own even if they are fine.
        """
        db, uses = self._db, self._writer.uses
        of_targets = {}
        for id, target in db.execute(LINKED_TARGETS, (as_json(list(+uses)),)):
            if (finding := self._with_suggestion(target, self.place(target))) != FINE:
                of_targets[id] = finding
        self.flush()
        of_anchors = {
            missing.url: self._for_anchor(missing)
            for missing in missing_anchors(self._writer, self._destinations, self._rewrites)
        }
        self._tell_apart(of_targets, [*of_anchors, *remembered])
        db.execute(ALL_FINE, (as_json(uses),))
        elements = {id: element for element, id in self._writer.elements.items()}
        findings = Batch(db, "findings", "ref, uses, verdict, reason, suggestion", replaces=True)
        for ref, url, element, target in db.execute(OTHER_REFS, (as_json(list(of_targets)), as_json(list(of_anchors)))):
            if uses[ref]:
                of_anchor = elements[element].navigates and of_anchors.get(url)
                finding = for_element(of_anchor or of_targets.get(target, FINE), elements[element], url)
                if self._was_withheld(finding, elements[element], url):
                    finding = Finding(Verdict.SKIPPED, Reason.ACTION)
                findings.add(ref, uses[ref], finding.verdict.value, finding.reason.value, finding.suggestion)
        findings.flush()
        self._suggest_forgotten_schemes()

    def _tell_apart(self, targets: Container[int], named: Iterable[str]) -> None:
        """Gives refs with whole URLs to the links to these targets, and to the named pages and fragments."""
        fragments = defaultdict(set)
        for address, _, name in (url.partition("#") for url in named):
            fragments[f"{address}#"].add(name)
        wanted = {
            ref: None if target in targets or "" in fragments[url] else fragments[url]
            for ref, url, target in self._db.execute(SHARED_REFS)
            if (target in targets or url in fragments) and self._writer.uses[ref]
        }
        split_fragments(self._writer, wanted)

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
        return finding._replace(suggestion=for_dead_target(target, self._working, self._scope, self._db))

    def _for_anchor(self, missing: Missing) -> Finding:
        if self._scope.excludes(missing.url):
            return Finding(Verdict.SKIPPED, Reason.EXCLUDED)
        address, _, name = missing.url.partition("#")
        meant = fragment.nearest(name, missing.page.anchors)
        verdict = Reason.MISSING_ANCHOR.verdict(self._scope.is_own(missing.page.outcome.url))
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
        links = links_by_id(self._db, (link for _, link, _ in links_with(self._db, set(suspects))))
        meant = {link.ref: url for link in links if (url := with_forgotten_scheme(link.href))}
        self._db.executemany("UPDATE findings SET suggestion = ?2 WHERE ref = ?1", meant.items())
