"""What a document's address and headers make a browser do with its http links."""

import re
from typing import NamedTuple

from linkdiver.model import urls

UPGRADE = "upgrade-insecure-requests"
DIRECTIVE = re.compile(rf"(^|[;,])\s*{UPGRADE}(?![^\s;,])", re.IGNORECASE)
HSTS_IS_ON = re.compile(r'(^|;)\s*max-age\s*=\s*"?0*[1-9]', re.IGNORECASE)
IP_ADDRESS = re.compile(r"[0-9.]+|\[.*]")


class Policy(NamedTuple):
    """The default is that of a document which no browser loads anything for, such as a sitemap."""

    is_secure: bool = False
    upgrades: bool = False  # it has upgrade-insecure-requests
    host: str | None = None  # hyperlinks to this host are followed over https
    subdomains: bool = False  # so are those to its subdomains

    def covers(self, hostname: str) -> bool:
        return hostname == self.host or (self.subdomains and hostname.endswith(f".{self.host}"))


def asks_for_upgrades(csp: str | None) -> bool:
    """
    >>> asks_for_upgrades("img-src *; Upgrade-Insecure-Requests"), asks_for_upgrades("report-uri " + UPGRADE)
    (True, False)
    """
    return bool(csp and DIRECTIVE.search(csp))


def policy_of(url: str, upgrades: bool = False, hsts: str | None = None) -> Policy:
    """`hsts` is the Strict-Transport-Security header, which browsers heed only over https and for a name.

    >>> policy_of("https://a.test:8443/", hsts="max-age=60; includeSubDomains").covers("www.a.test")
    True
    >>> policy_of("https://a.test/", hsts="max-age=0").host, policy_of("http://a.test/", hsts="max-age=60").host
    (None, None)
    """
    is_secure = url.startswith("https:")
    if not (upgrades or hsts) or not (parsed := urls.parse(url)):
        return Policy(is_secure)
    if hsts and is_secure and HSTS_IS_ON.search(hsts) and not IP_ADDRESS.fullmatch(parsed.hostname):
        return Policy(is_secure, upgrades, parsed.hostname, "includesubdomains" in hsts.lower())
    return Policy(is_secure, upgrades, parsed.hostname if upgrades else None)
