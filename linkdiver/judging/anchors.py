"""Finds the links whose fragment names nothing in the page that they lead to."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import json

from linkdiver.detect.login import leads_to_login
from linkdiver.judging.destination import Destinations
from linkdiver.judging.fragment import Anchors, is_for_scripts, is_found
from linkdiver.model import Outcome, Reason, limits, urls
from linkdiver.store.writer import Writer

# URLs hold no line break, and sets of strings are compared far faster than a site's refs are visited one by one.
FRAGMENTS = """
    SELECT url, fragments, refs, names FROM (
        SELECT target, group_concat(substr(url, instr(url, '#') + 1), char(10)) AS fragments,
               json_group_array(id) AS refs
        FROM refs WHERE instr(url, '#') GROUP BY target
    ) CROSS JOIN targets ON id = target LEFT JOIN anchors USING (target)"""
REFS = "SELECT refs.id, url, element FROM json_each(?) CROSS JOIN refs ON refs.id = value"


class AnchorPage(NamedTuple):
    outcome: Outcome
    anchors: Anchors
    has_scripts: bool

    def has(self, fragment: str) -> bool:
        return is_found(fragment, self.anchors) or (self.has_scripts and is_for_scripts(fragment, self.anchors))


class Missing(NamedTuple):
    ref: int
    url: str
    page: AnchorPage  # the last on the visitor's way


def missing_anchors(writer: Writer, destinations: Destinations, rewrites: urls.Rewrites) -> Iterator[Missing]:
    navigating = {id for element, id in writer.elements.items() if element.navigates}
    for target, fragments, refs, names in writer.db.execute(FRAGMENTS):
        if names:
            anchors = set(json.decode(names))
            if all(is_found(fragment, anchors) for fragment in set((fragments or "").split("\n")) - anchors):
                continue
        if not (way := _pages_on_the_way(target, writer, destinations, rewrites)):
            continue
        for ref, url, element in writer.db.execute(REFS, (refs,)):
            is_used = element in navigating and writer.uses[ref]  # the file keeps refs that no link has any more
            if is_used and not any(page.has(url.partition("#")[2]) for page in way):
                yield Missing(ref, url, way[-1])


def _pages_on_the_way(
    target: str, writer: Writer, destinations: Destinations, rewrites: urls.Rewrites
) -> list[AnchorPage]:
    """The page that a fragment is looked for in, after any stubs that pass it on. Empty if we cannot tell."""
    pages = []
    for _ in range(limits.REDIRECTS):
        asked, (_, target, outcome, chain) = target, destinations.of(target)
        if any(leads_to_login(asked, location) for _, location in chain):
            break  # a visitor is sent back once logged in
        # A page cut short may have lost the anchor. A redirect with a fragment of its own replaces the link's.
        is_whole = outcome and outcome.succeeded and outcome.reason in (Reason.FINE, Reason.WEAK_TLS)
        if not (outcome and is_whole) or any("#" in location for _, location in chain):
            break
        sql = "SELECT names, refresh, has_scripts FROM anchors WHERE target = ?"
        if not (row := writer.db.execute(sql, (writer.targets.get(target),)).fetchone()):
            break
        names, refresh, has_scripts = row
        pages.append(AnchorPage(outcome, Anchors(dict.fromkeys(json.decode(names))), bool(has_scripts)))
        if not refresh:
            return pages
        if "#" in refresh or leads_to_login(target, refresh):
            break
        target = rewrites.target(refresh)
    return []
