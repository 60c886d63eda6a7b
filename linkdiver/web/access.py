"""Who may ask the server for what. Plain functions of a request's headers."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from ipaddress import ip_address

from linkdiver.errors import InputError
from linkdiver.model import urls
from linkdiver.options.check import Options
from linkdiver.version import DEFAULT_USER_AGENT

TOKEN = re.compile(r"[!-~]{16,}")


def is_address(hostname: str) -> bool:
    try:
        return bool(ip_address(hostname.strip("[]")))
    except ValueError:
        return False


def is_loopback(hostname: str) -> bool:
    """
    >>> [is_loopback(name) for name in ("localhost", "127.0.0.2", "[::1]", "0.0.0.0", "localhost.a.test")]
    [True, True, True, False, False]
    """
    return hostname == "localhost" or (is_address(hostname) and ip_address(hostname.strip("[]")).is_loopback)


def hostname_of(host: str) -> str:
    """
    >>> hostname_of("Docs.test:8000"), hostname_of("[::1]:80"), hostname_of("a.test@localhost")
    ('docs.test', '[::1]', 'a.test@localhost')
    """
    return re.sub(r":[0-9]+$", "", host.lower())


def cookie_name(host: str) -> str:
    """A browser keeps one cookie of a name for all ports of a host, so each port has a name of its own.

    >>> cookie_name("a.test:8000"), cookie_name("[::1]")
    ('linkdiver-session-8000', 'linkdiver-session')
    """
    return "linkdiver-session" + host[len(hostname_of(host)) :].replace(":", "-")


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"  # where the server listens
    token: str | None = None
    names: tuple[str, ...] = ()  # other names that it answers to, as behind a proxy
    allow_private: bool = False

    def __post_init__(self) -> None:
        if self.token is not None and not TOKEN.fullmatch(self.token):
            raise InputError("the token must be 16 or more ASCII characters, with no spaces")
        if self.exposed and not self.token:
            raise InputError("other machines could reach this server, so it needs --token or LINKDIVER_TOKEN")

    @cached_property
    def exposed(self) -> bool:
        return not is_loopback(self.host) or bool(self.names)

    def knows(self, host: str) -> bool:
        """Whether we answer to this Host header. Another site could point a name here, so others must be listed."""
        name = hostname_of(host)
        named = name in map(hostname_of, (self.host, *self.names))
        return named or is_loopback(name) or (self.exposed and is_address(name))

    @cached_property
    def session(self) -> str:
        """A cookie goes to every port of a host, so it must not be the token itself."""
        return hmac.new((self.token or "").encode(), b"session", "sha256").hexdigest()

    def has_token(self, headers: Mapping[str, str]) -> bool:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(secret.encode(), (self.token or "").encode())

    def admits(self, headers: Mapping[str, str], cookie: str) -> bool:
        return not self.token or self.has_token(headers) or hmac.compare_digest(cookie.encode(), self.session.encode())

    def may_act(self, headers: Mapping[str, str]) -> bool:
        """Whether a request to start or change something comes from the user, and not from another site's page."""
        if headers.get("user-agent") == DEFAULT_USER_AGENT:  # a crawl is following a link to us
            return False
        if site := headers.get("sec-fetch-site"):
            return site in ("same-origin", "none")
        if (source := headers.get("origin", headers.get("referer"))) is not None:
            return urls.host_of(source) == headers["host"].lower()
        # Browsers always say where a request to loopback comes from. Elsewhere a page can hide, and use our cookie.
        return not self.token or self.has_token(headers)

    def confine(self, options: Options) -> Options:
        """Keeps users on other machines from crawling the private network around this server."""
        return replace(options, trust_start=not self.exposed, allow_private=self.allow_private)
