"""Reads from a reply what a browser does with the http links in it."""

from scrapy.http import Response

from linkdiver.model import Kind, Need, Reading
from linkdiver.model.policy import Policy, asks_for_upgrades, policy_of


def policy_for(kind: Kind, reading: Reading, response: Response) -> Policy:
    if kind is Kind.STYLESHEET:  # Its own headers say nothing about what it loads.
        return policy_of(reading.url, bool(reading.need & Need.UPGRADED))
    csp = b",".join(response.headers.getlist(b"Content-Security-Policy"))
    hsts = b"".join(response.headers.getlist(b"Strict-Transport-Security")[:1])
    return policy_of(reading.url, asks_for_upgrades(csp.decode("latin-1")), hsts.decode("latin-1"))
