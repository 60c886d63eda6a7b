"""What the finding of a target means for a link, given the element that holds it."""

from linkdiver.judging.suggestion import fitting
from linkdiver.judging.unrequested import without_request
from linkdiver.model import Element, Finding, LinkType, Reason, Role, Verdict


def for_element(finding: Finding, element: Element, url: str) -> Finding:
    """What a target's finding means for a link from this element."""
    finding = fitting(finding, element)
    if element.navigates and "#" in url and finding.suggestion and "#" not in finding.suggestion:
        finding = finding._replace(suggestion=finding.suggestion + url[url.index("#") :])
    finding = without_request(finding, element, url)
    if element.role is Role.NO_ROUTE and finding.verdict is Verdict.OK:
        return Finding(Verdict.WARNING, Reason.MISSING_ANCHOR)
    if element.role is Role.GUESS and finding.verdict is Verdict.BROKEN:
        return finding._replace(verdict=Verdict.WARNING)
    if element.type is LinkType.FORM and finding.reason in (Reason.CLIENT_ERROR, Reason.SERVER_ERROR):
        return finding._replace(verdict=Verdict.UNVERIFIED)  # we sent none of the form's fields
    return finding
