"""Says why a page could not be surveyed."""

import re

from scrapy.exceptions import CannotResolveHostError, DownloadConnectionRefusedError

from linkdiver.browser.errors import AddressRefused
from linkdiver.model import limits
from linkdiver.model.printable import printable

CONNECTION_FAILURES: dict[type, str] = {
    CannotResolveHostError: "its host name does not exist",
    DownloadConnectionRefusedError: "the connection was refused",
    AddressRefused: "it leads to an address that this site may not reach",
}
# Chromium's and Firefox's names for the failures that only the browser sees.
BROWSER_CODE = re.compile(r"\b(?:net::ERR|NS_ERROR|NS_BINDING|SEC_ERROR|SSL_ERROR|MOZILLA_PKIX_ERROR)_\w+")
MEANINGS = {
    "TOO_MANY_REDIRECTS|REDIRECT_LOOP": "it redirects in a loop",
    "CERT|SEC_ERROR|PKIX": "its certificate is not accepted",
    "SSL": "no secure connection could be made",
    "EMPTY_RESPONSE|RESET|CLOSED|INTERRUPT": "the server closed the connection without an answer",
    "UNSAFE_PORT|PORT_ACCESS": "browsers do not connect to this port",
}


def cause_of(error: BaseException | None) -> str:
    """
    >>> cause_of(OSError("Page.goto: net::ERR_TOO_MANY_REDIRECTS at https://a.test/"))
    'it redirects in a loop (net::ERR_TOO_MANY_REDIRECTS)'
    """
    text = str(error).partition("\n")[0].removeprefix("Page.goto: ")
    if text.startswith("Protocol error") and not BROWSER_CODE.search(text):
        return "the browser could not load it, and does not say why"
    if not (code := BROWSER_CODE.search(text)):
        text = printable(text or type(error).__name__)[: limits.TEXT_LENGTH]
        return f"{meaning} ({text})" if (meaning := CONNECTION_FAILURES.get(type(error))) else text
    meanings = (meaning for pattern, meaning in MEANINGS.items() if re.search(pattern, code[0]))
    return f"{next(meanings, 'the browser could not load it')} ({code[0]})"


def why_not_shown(status: int, content_type: bytes | None) -> str:
    """
    >>> why_not_shown(200, b"application/zip; name=a")
    'it gives no page to show (status 200, application/zip)'
    """
    media_type = printable((content_type or b"").partition(b";")[0].decode("latin-1"))[: limits.TEXT_LENGTH]
    return f"it gives no page to show (status {status}{media_type and ', '}{media_type})"
