"""Reads from a reply what a browser does with the http links in it."""

from scrapy.http import Response

from linkdiver.model import Kind, Need, Reading
from linkdiver.model.policy import Policy, asks_for_upgrades, policy_of
from linkdiver.net.responses import header_lines


def policy_for(kind: Kind, reading: Reading, response: Response) -> Policy:
    if kind is Kind.STYLESHEET:  # Its own headers say nothing about what it loads.
        return policy_of(reading.url, bool(reading.need & Need.UPGRADED))
    csp = b",".join(header_lines(response, b"Content-Security-Policy"))
    hsts = b"".join(header_lines(response, b"Strict-Transport-Security")[:1])
    return policy_of(reading.url, asks_for_upgrades(csp.decode("latin-1")), hsts.decode("latin-1"))
