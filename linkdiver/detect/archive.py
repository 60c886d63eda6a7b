"""Guesses whether a public web archive can have a copy of an address."""

import re
from ipaddress import ip_address

from linkdiver.model import LinkType, type_of_target, urls

# No public name server answers for these, by RFC 2606, 6761, 6762, 7686 and 8375, or by custom.
NOT_PUBLIC = re.compile(
    r"(^|\.)(test|example|invalid|localhost|local|localdomain|internal|intranet|private|lan|home|corp|arpa|onion|alt"
    r"|example\.(com|net|org))$"
)
ARCHIVES = re.compile(r"(^|\.)archive\.(org|today|is|ph)$")
# A parameter with such a name lets one person in, so no crawler had the address, and no third party should get it.
SECRET_PARAMETER = re.compile(
    r"[?&;]([\w.-]*(token|secret|password|passwd|signature|credential|api[_-]?key|sess(ion)?_?id)"
    r"|([\w.-]*[_-])?(key|sig|auth|jwt|sid|session|pwd))=",
    re.IGNORECASE,
)
UNFILLED_TEMPLATE = re.compile(r"[{<]|%7B|%3C", re.IGNORECASE)


def _is_public(hostname: str) -> bool:
    try:
        return ip_address(hostname.strip("[]")).is_global
    except ValueError:
        return "." in hostname and not NOT_PUBLIC.search(hostname)


def may_be_archived(url: str) -> bool:
    """Whether it is a page or a document that anyone could once have opened.

    >>> may_be_archived("https://www.python.org/gone?page=2"), may_be_archived("http://wiki.corp/gone")
    (True, False)
    """
    if not (urls.is_web(url) and (parsed := urls.parse(url))) or parsed.has_credentials():
        return False
    hostname = parsed.hostname.removesuffix(".")
    if not _is_public(hostname) or ARCHIVES.search(hostname):
        return False
    is_for_reading = type_of_target(url) in (LinkType.PAGE, LinkType.DOCUMENT)
    return is_for_reading and not SECRET_PARAMETER.search(url) and not UNFILLED_TEMPLATE.search(url)
