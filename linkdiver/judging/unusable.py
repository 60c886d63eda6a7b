"""Finds the refs whose target answered with success, but with something that their element cannot use."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from linkdiver.crawl.scope import Scope
from linkdiver.detect.login import leads_to_login
from linkdiver.judging.destination import Destination, Destinations
from linkdiver.judging.usability import Fault, fault_of
from linkdiver.model import HTML_TYPES, Detail, Finding, Kind, LinkType, Reason, Verdict
from linkdiver.model.content import SVG_TYPE, Content, Expects, Start
from linkdiver.model.outlinks import LOADED_TYPES
from linkdiver.store.batch import as_json
from linkdiver.store.writer import Writer

# Nearly all that a site loads are images which are what they seem, and those are left out here.
SUSPECTS = f"""
    SELECT refs.id, refs.url, element, refs.target, targets.url FROM refs
    CROSS JOIN elements ON elements.id = element CROSS JOIN destinations ON destinations.target = refs.target
    CROSS JOIN outcomes ON outcomes.target = final CROSS JOIN targets ON targets.id = refs.target
    WHERE element IN (SELECT value FROM json_each(?)) AND content IS NOT NULL
      AND (elements.type != 'image' OR tag = 'use' OR json_extract(content, '$.start')
           IS NOT iif(outcomes.content_type = '{SVG_TYPE}', '{Start.SVG}', '{Start.IMAGE}'))"""


def unusable_refs(writer: Writer, destinations: Destinations, scope: Scope) -> Iterator[tuple[int, Finding]]:
    """Also writes what was found into the `detail` of the table `destinations`, which must be filled first."""
    if not (elements := {id: element for element, id in writer.elements.items() if element.type in LOADED_TYPES}):
        return
    in_quirks_mode = {id for id, element in elements.items() if Expects.QUIRKS in element.expects.split()}
    content_of = lru_cache(16)(Content.of)  # A sprite has a ref for each of its symbols.
    for ref, url, id, target_id, target in writer.db.execute(SUSPECTS, (as_json(list(elements)),)).fetchall():
        destination, element = destinations.of(target), elements[id]
        if not (writer.uses[ref] and (outcome := destination.outcome) and _has_answered(destination)):
            continue
        if "#" in url and element.type is LinkType.IMAGE and _is_crawled_page(writer, outcome.url):
            continue  # A page with a <base> has to name itself to use its own symbols and filters.
        own = scope.is_own(outcome.url)
        # An @import has the mode of its page, which a stylesheet does not know.
        is_lax = own and bool(id in in_quirks_mode or (element.tag == "css" and in_quirks_mode))
        content = _with_page_told(content_of(outcome.content), destination)
        if fault := fault_of(element, url, outcome, content, is_lax):
            yield ref, _wall(target, destination, own) or _finding(fault, own)
            if fault.detail:
                writer.db.execute("UPDATE destinations SET detail = ? WHERE target = ?", (fault.detail, target_id))


def _has_answered(destination: Destination) -> bool:
    """A finding such as a bot wall already says why the body is not the one that a visitor gets."""
    finding = destination.finding
    return finding.verdict in (Verdict.OK, Verdict.WARNING) and finding.reason is not Reason.NO_BASE


def _is_crawled_page(writer: Writer, url: str) -> bool:
    return url in writer.documents and writer.documents[url].kind is Kind.PAGE


def _with_page_told(content: Content, destination: Destination) -> Content:
    """A page need not begin as one: any tag will do, and so will any text that its host gives for a missing path."""
    is_missing = destination.finding.reason is Reason.SOFT_404 and content.start in (None, Start.OTHER)
    is_html = destination.outcome and destination.outcome.content_type in HTML_TYPES
    return replace(content, start=Start.PAGE) if is_html and (is_missing or content.start is Start.MARKUP) else content


def _wall(target: str, destination: Destination, own: bool) -> Finding | None:
    """A visitor who has logged in, or is no robot, may well get the file in place of this reply."""
    outcome = destination.outcome
    has_form = outcome and outcome.detail == Detail.LOGIN_FORM and destination.finding.reason is not Reason.SOFT_404
    if has_form or any(leads_to_login(target, location) for _, location in destination.chain):
        return Finding(Verdict.UNVERIFIED, Reason.NEEDS_LOGIN)
    if outcome and not own and outcome.status_code in (202, 203):  # Firewalls and sign-in pages answer with these.
        return Finding(Verdict.UNVERIFIED, Reason.BOT_WALL)
    return None


def _finding(fault: Fault, own: bool) -> Finding:
    return Finding(Verdict.WARNING if fault.is_minor else fault.reason.verdict(own), fault.reason)
