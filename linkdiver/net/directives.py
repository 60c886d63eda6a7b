"""The headers of a reply that do what a <meta> does."""

from scrapy.http import Response

from linkdiver.model import Document
from linkdiver.model.referrer_policy import WHOLE_DOCUMENT, last_policy
from linkdiver.model.robots_directives import says_noindex
from linkdiver.net.responses import header_lines


def apply_directives(document: Document, response: Response) -> None:
    for line in header_lines(response, b"X-Robots-Tag"):
        document.noindex |= says_noindex(line.decode("latin-1"))
    lines = header_lines(response, b"Referrer-Policy")
    if lines and (policy := last_policy(b",".join(lines).decode("latin-1").split(","))):
        document.referrer_policies.setdefault(WHOLE_DOCUMENT, policy)  # A <meta> comes later, and so it wins.
