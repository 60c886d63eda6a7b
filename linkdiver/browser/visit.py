"""What a spider needs to have a page loaded in the browser."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scrapy.http import Request

from linkdiver.net.addresses import AddressRule

if TYPE_CHECKING:
    from playwright.async_api import Page

# A spider may add BROWSER_PATH, and scrapy-playwright's PLAYWRIGHT_BROWSER_TYPE, PLAYWRIGHT_LAUNCH_OPTIONS,
# PLAYWRIGHT_ABORT_REQUEST and PLAYWRIGHT_PROCESS_REQUEST_HEADERS.
SETTINGS = {
    "DOWNLOAD_HANDLERS_BY_NAME": {"browser": "linkdiver.browser.handler.BrowserHandler"},
    "BROWSER_TABS": 4,  # pages in the browser at a time
    "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": None,  # the browser's own headers
}

# Flags of a response
INCOMPLETE = "incomplete"  # parsed and inspected, but still loading at the timeout
NOT_SHOWN = "not-shown"  # a reply but no document, so no inspection: a download, a 204, an error with no body

# A signal, sent with `context=`: close that context's tabs and forget its state.
context_finished = object()


@dataclass(frozen=True, eq=False)
class Context:
    """Pages that share cookies, storage and cache."""

    rule: AddressRule
    options: dict[str, Any] = field(default_factory=dict)  # for Playwright's `new_context`; `proxy` replaces SocksProxy
    script: str = ""  # runs in each document before the document's own


@dataclass(frozen=True)
class Visit:
    context: Context
    seconds: float  # to load the page, and as many again to inspect it
    # Called on the loaded page, and again if the page moves on. Its value is the response's meta["inspection"].
    inspect: Callable[["Page"], Awaitable[Any]]
    # Called before loading. Tabs are used again, so listeners that it adds must be removed by the function it returns.
    watch: Callable[["Page"], Callable[[], None]] | None = None


def browser_request(url: str, visit: Visit, meta: dict[str, Any] | None = None, **arguments: Any) -> Request:
    """A request whose response holds the final URL, the status, the headers and the inspection, and no body."""
    routing = {"download_handler": "browser", "playwright": True, "verbatim_url": True, "visit": visit}
    return Request(url, meta=(meta or {}) | routing, dont_filter=True, **arguments)
