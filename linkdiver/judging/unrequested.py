"""The faults that a link shows without a request: in its markup, in its scheme, or by leading to localhost."""

from linkdiver.detect.localhost import is_localhost
from linkdiver.detect.misspelling import fault_of
from linkdiver.model import Element, Finding, LinkType, Reason, Role, Verdict, urls

REASON_BY_ROLE = {
    Role.NOT_A_GET: Reason.NOT_A_GET,
    Role.IGNORED: Reason.SET_ASIDE,
    Role.EMPTY: Reason.EMPTY,
    Role.NO_MAP: Reason.NO_MAP,
    Role.UNREADABLE: Reason.UNREADABLE,
}
# A page works without these until someone clicks, and a script may just be looking for a program on the machine.
NOT_NEEDED = (None, LinkType.PAGE, LinkType.FORM, LinkType.OTHER)


def without_request(finding: Finding, element: Element, url: str) -> Finding:
    """Takes the finding of the link's target. The address rule refuses localhost only to a site that is elsewhere."""
    if reason := REASON_BY_ROLE.get(element.role):
        return Finding(reason.own, reason)
    if finding.reason is Reason.SCHEME and not url.startswith(urls.WEB_SCHEMES):
        # A manual that is also installed on disk names that copy as the canonical of every page, and harms nobody.
        return finding if element.role is Role.GUESS and url.startswith("file:") else fault_of(url) or finding
    if finding.reason is Reason.PRIVATE_ADDRESS and element.role is not Role.EXAMPLE and is_localhost(url):
        reason = Reason.LOCALHOST_LINK if element.type in NOT_NEEDED else Reason.LOCALHOST
        return Finding(reason.own, reason)
    if element.role is Role.MIXED and finding.verdict is not Verdict.BROKEN and finding.reason is not Reason.EXCLUDED:
        return Finding(Verdict.BROKEN, Reason.MIXED_CONTENT, "https" + url.removeprefix("http"))
    return finding
