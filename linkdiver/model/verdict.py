"""Verdicts, the reasons for them, and what each reason means to a site's owner."""

from enum import StrEnum
from typing import NamedTuple, Self


class Verdict(StrEnum):
    """Worst first."""

    BROKEN = "broken"
    WARNING = "warning"
    UNVERIFIED = "unverified"
    SKIPPED = "skipped"
    OK = "ok"


BROKEN, WARNING, UNVERIFIED, SKIPPED, OK = Verdict


class Reason(StrEnum):
    """A reason code, with its verdict on the own site and elsewhere, and its meaning in plain words."""

    own: Verdict
    external: Verdict
    message: str

    def __new__(cls, code: str, own: Verdict = OK, external: Verdict = OK, message: str = "") -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.own, reason.external, reason.message = code, own, external, message
        return reason

    NOT_FOUND = "not-found", BROKEN, BROKEN, "Nothing is at this address. Correct the link or restore its target."
    INVALID_URL = "invalid-url", BROKEN, BROKEN, "A browser cannot read this as an address. Correct its spelling."
    NO_SUCH_HOST = "no-such-host", BROKEN, BROKEN, "The host name does not exist. It is mistyped or has lapsed."
    REFUSED = "refused", BROKEN, BROKEN, "No server listens at this host and port."
    REDIRECT_LOOP = "redirect-loop", BROKEN, BROKEN, "The redirects never arrive at a page."
    BAD_CERTIFICATE = (
        "bad-certificate",
        BROKEN,
        BROKEN,
        "Browsers refuse the certificate. For a private authority, set SSL_CERT_FILE.",
    )
    FORBIDDEN = "forbidden", BROKEN, UNVERIFIED, "Access was denied. Object stores say this of a missing file."
    CLIENT_ERROR = "client-error", BROKEN, UNVERIFIED, "The server rejected the request."
    SERVER_ERROR = "server-error", BROKEN, UNVERIFIED, "The server failed on each try."
    TIMEOUT = "timeout", BROKEN, UNVERIFIED, "No complete answer came in time on any try."
    CONNECTION_FAILED = "connection-failed", BROKEN, UNVERIFIED, "The connection failed on each try."
    MISSING_ANCHOR = "missing-anchor", BROKEN, WARNING, "The page exists, but has nothing named as the part after #."
    NOT_AN_IMAGE = "not-an-image", BROKEN, BROKEN, "The reply is no image. Link to the image's own file, or restore it."
    WRONG_CONTENT = "wrong-content", BROKEN, BROKEN, "Something else came in the file's place. Restore it or the link."
    WRONG_TYPE = "wrong-type", BROKEN, BROKEN, "Browsers refuse the file for its Content-Type. Serve it with its own."
    BAD_INTEGRITY = "bad-integrity", BROKEN, BROKEN, "The file does not match `integrity`. Check it and renew the hash."
    WRONG_DESTINATION = "wrong-destination", BROKEN, BROKEN, "It does not lead where the map says. Mend the redirect."
    TEMPORARY_REDIRECT = "temporary-redirect", WARNING, WARNING, "It arrives by a temporary redirect. Make that a 301."
    REDIRECT_CHAIN = "redirect-chain", WARNING, WARNING, "It arrives after several hops. Redirect it there at once."
    LANDS_ON_HOME = "lands-on-home", WARNING, WARNING, "It leads to the home page. Redirect it to its successor."
    SOFT_404 = "soft-404", WARNING, OK, "The site gives this same page for a made-up address, so it is likely missing."
    NO_BASE = "no-base-path", WARNING, WARNING, "The folder has this file, but the link forgets the site's base path."
    SOME_VISITORS = "some-visitors", WARNING, WARNING, "Only a host's rule with a condition leads on. Add one for all."
    MIXED_CONTENT = "mixed-content", BROKEN, BROKEN, "Browsers block this http resource on an https page. Use https."
    BAD_SCHEME = "bad-scheme", BROKEN, BROKEN, "The part before the colon is mistyped or missing. Correct it."
    BAD_MAILTO = "bad-mailto", BROKEN, BROKEN, "This is not a mail address. Write it as mailto:name@example.org."
    LOCAL_FILE = "local-file", BROKEN, BROKEN, "A site cannot link to a disk. Publish the file, and link to it there."
    LOCALHOST = "localhost", BROKEN, BROKEN, "Visitors have no such server. Build the site for its published address."
    LOCALHOST_LINK = "localhost-link", WARNING, WARNING, "This leads to the visitor's machine. Use the public address."
    EMPTY = "empty-address", WARNING, WARNING, "The address is empty. Fill it in, or take the attribute out."
    NO_MAP = "missing-map", WARNING, WARNING, "The page has no such <map>. Write usemap as # and the map's name."
    WEAK_TLS = "weak-tls", WARNING, UNVERIFIED, "Browsers get past this server's TLS set-up, but other clients do not."
    UNKNOWN_ISSUER = (
        "unknown-issuer",
        WARNING,
        UNVERIFIED,
        "The certificate's issuer is unconfirmed. Try the link in a browser; behind a proxy, set SSL_CERT_FILE.",
    )
    NO_LOCATION = "no-location", WARNING, UNVERIFIED, "The redirect names no address. Browsers show its own text."
    TRUNCATED = "truncated", WARNING, OK, "The reply ended before its declared length."
    TOO_LARGE = "too-large", WARNING, OK, "The document is over a size limit, so its links were not checked."
    UNREADABLE = "unreadable", WARNING, OK, "The document could not be parsed or rendered, so links may be missed."
    TRAP = "trap", WARNING, OK, "This address is one of an endless series, so it was checked but not crawled."
    NEEDS_LOGIN = "needs-login", UNVERIFIED, UNVERIFIED, "It needs a login. Give a valid one with -H or --cookies."
    BOT_WALL = "bot-wall", UNVERIFIED, UNVERIFIED, "The site turns robots away. Try the link in a browser."
    HTTP2_ONLY = "http2-only", UNVERIFIED, UNVERIFIED, "The host speaks only HTTP/2. Try the link in a browser."
    RATE_LIMITED = "rate-limited", UNVERIFIED, UNVERIFIED, "The host throttled us for longer than we could wait."
    OUTAGE = "outage", UNVERIFIED, UNVERIFIED, "The whole site stopped answering during the run."
    OFFLINE = "offline", UNVERIFIED, UNVERIFIED, "This machine could not reach the network. The link may be fine."
    WORKERS_DIED = "workers-died", UNVERIFIED, UNVERIFIED, "Three workers in turn died while they were checking it."
    EXCLUDED = "excluded", SKIPPED, SKIPPED, "Left out by --exclude or --include."
    EXTERNAL = "external", SKIPPED, SKIPPED, "Outside the site, and --no-external was given."
    ROBOTS = "robots", SKIPPED, SKIPPED, "robots.txt forbids the request. On your own site, pass --ignore-robots."
    SCHEME = "scheme", SKIPPED, SKIPPED, "Only http and https addresses are requested."
    PRIVATE_ADDRESS = "private-address", SKIPPED, SKIPPED, "The host is on a private network. See --allow-private."
    NOT_A_GET = "not-a-get", SKIPPED, SKIPPED, "A browser would not fetch this address with a plain request."
    SET_ASIDE = "set-aside", SKIPPED, SKIPPED, "Marked data-linkdiver-ignore or the like. Take that off to check it."
    HOST_PATH = "host-path", SKIPPED, SKIPPED, "The site's host provides this path. Try it in a browser, once deployed."
    GITHUB_PAGE = "github-page", SKIPPED, SKIPPED, "Only GitHub has this page. Write its whole URL to have it checked."
    LOGOUT = "logout", SKIPPED, SKIPPED, "Following this link might end the login that the run uses."
    ACTION = "action", SKIPPED, SKIPPED, "This link looks as if it changes something, and the run has credentials."
    LIMIT = "limit", SKIPPED, SKIPPED, "The run ended, or met a limit, before it reached this link."
    MOVED = "moved", OK, OK, "The target has moved for good. Link to its new address."
    REDIRECTED = "redirected", OK, OK, "The link works, after a temporary redirect."
    FINE = "ok", OK, OK, "The link works."

    def verdict(self, own: bool) -> Verdict:
        """
        >>> Reason.FORBIDDEN.verdict(own=True), Reason.FORBIDDEN.verdict(own=False)
        (<Verdict.BROKEN: 'broken'>, <Verdict.UNVERIFIED: 'unverified'>)
        """
        return self.own if own else self.external


class Finding(NamedTuple):
    """What we say about a link."""

    verdict: Verdict
    reason: Reason
    suggestion: str | None = None


class State(StrEnum):
    """How a link compares with the previous run."""

    NEW = "new"
    STILL = "still"
    FIXED = "fixed"
    IGNORED = "ignored"
