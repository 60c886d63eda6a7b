"""Finds the links whose fragment names nothing in the page that they lead to."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from msgspec import json

from linkdiver.detect.login import leads_to_login
from linkdiver.judging.destination import Destinations
from linkdiver.judging.fragment import Anchors, is_for_scripts, is_found
from linkdiver.model import Outcome, Reason, limits, urls
from linkdiver.model.pdf_places import PDF_TYPE, destinations_in, is_in_pdf
from linkdiver.store.batch import as_json
from linkdiver.store.writer import Writer

PAGES_KEPT = 64  # Many URLs may lead to one page.
REFS = """SELECT targets.url, refs.id, refs.url, element FROM json_each(?) CROSS JOIN refs ON refs.id = value
          CROSS JOIN targets ON targets.id = target ORDER BY target"""


class AnchorPage(NamedTuple):
    outcome: Outcome
    anchors: Anchors
    has_scripts: bool
    names: Anchors  # Only these of the anchors can be suggested.

    @property
    def is_pdf(self) -> bool:
        return self.outcome.content_type == PDF_TYPE

    def has(self, fragment: str) -> bool:
        if self.is_pdf:
            return is_in_pdf(fragment, self.anchors)
        return is_found(fragment, self.anchors) or (self.has_scripts and is_for_scripts(fragment, self.anchors))


class Missing(NamedTuple):
    ref: int  # Links with other fragments may share it.
    url: str
    page: AnchorPage  # the last on the visitor's way


def missing_anchors(writer: Writer, destinations: Destinations, rewrites: urls.Rewrites) -> Iterator[Missing]:
    """The writer must have been flushed."""
    navigating = {id for element, id in writer.elements.items() if element.navigates}
    unmatched = writer.fragments.unmatched()
    in_use = [ref for ref in unmatched if writer.uses[ref]]  # The file keeps refs that no link has any more.
    page_of = lru_cache(PAGES_KEPT)(partial(_page, writer))
    for target, refs in groupby(writer.db.execute(REFS, (as_json(in_use),)), itemgetter(0)):
        if way := _pages_on_the_way(target, page_of, writer, destinations, rewrites):
            for _, ref, url, element in refs:
                for fragment in sorted(unmatched[ref]) if element in navigating else ():
                    if not any(page.has(fragment) for page in way):
                        yield Missing(ref, f"{url.partition('#')[0]}#{fragment}", way[-1])


def _page(writer: Writer, outcome: Outcome) -> AnchorPage | None:
    sql = "SELECT names, has_scripts FROM anchors WHERE target = ?"
    if not (row := writer.db.execute(sql, (writer.targets.get(outcome.url),)).fetchone()):
        return None
    anchors = Anchors(dict.fromkeys(json.decode(row[0])))
    names = Anchors(dict.fromkeys(destinations_in(anchors))) if outcome.content_type == PDF_TYPE else anchors
    return AnchorPage(outcome, anchors, bool(row[1]), names)


def _pages_on_the_way(
    target: str,
    page_of: Callable[[Outcome], AnchorPage | None],
    writer: Writer,
    destinations: Destinations,
    rewrites: urls.Rewrites,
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
        if not (page := page_of(outcome)):
            break
        pages.append(page)
        if not (refresh := writer.refreshes.get(target)):
            return pages
        if "#" in refresh or leads_to_login(target, refresh):
            break
        target = rewrites.target(refresh)
    return []
