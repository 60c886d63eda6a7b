"""Which requests other than a GET a rendered page may send: only the POSTs that it needs to show its content."""

from collections import Counter
from collections.abc import Awaitable, Callable

from scrapy.http import Headers

from linkdiver.browser.render.view import View
from linkdiver.detect.writing import Intent, intent_of
from linkdiver.model import urls

REFUSED = "linkdiver-refused"  # This header marks the reply that we make up for a refused request, and has its Intent.
READING = ("GET", "HEAD", "OPTIONS")
MOST_RELOADS = 4  # One POST may lead to another, as when the first fetches a token.
TRIALS_IN_VAIN = 2  # After these, only a page that shows a mere placeholder gets another trial of the same address.


def _made_up_reply(status: int, headers: Headers, intent: Intent) -> bytes:
    """The page may read it, so that its scripts meet no network error."""
    allowed = {
        b"Origin": headers.get(b"Origin") or b"*",
        b"Credentials": b"true",
        b"Methods": headers.get(b"Access-Control-Request-Method") or b"GET",
        b"Headers": headers.get(b"Access-Control-Request-Headers") or b"*",
    }
    cors = b"".join(b"Access-Control-Allow-%b: %b\r\n" % field for field in allowed.items())
    rest = f"Access-Control-Max-Age: 0\r\nContent-Length: 2\r\n{REFUSED}: {intent}\r\n\r\n{{}}"
    return b"HTTP/1.1 %d \r\n%b%b" % (status, cors, rest.encode())


class Posts:
    """The proxy cannot tell which tab a request comes from, so an address is open to all pages or to none."""

    def __init__(self) -> None:
        self._needed: set[str] = set()
        self._on_trial: Counter[str] = Counter()
        self._in_vain: Counter[str] = Counter()

    def refusal(self, method: str, url: str, headers: Headers, body: bytes) -> bytes | None:
        """The reply to a request that must not be sent. Its preflight is passed, but is not sent either."""
        announced = headers.get(b"Access-Control-Request-Method") if method == "OPTIONS" else None
        if (meant := announced.decode("latin-1") if announced else method) in READING:
            return None
        is_disguised = headers.get(b"Content-Type") == b"text/ping" or b"X-Http-Method-Override" in headers
        intent = intent_of(url, body) if meant == "POST" and not is_disguised else Intent.WRITE
        address = urls.up_to_path(url)
        if intent is not Intent.WRITE and (address in self._needed or self._on_trial[address]):
            return None
        return _made_up_reply(200 if announced else 405, headers, intent)

    async def complete(self, view: View, show_again: Callable[[], Awaitable[View]]) -> View:
        """Shows the page again with the POSTs that it may need, and keeps those open if it then shows more."""
        tried, needless, has_helped = set[str](), set[str](), False
        try:
            for _ in range(MOST_RELOADS):
                if not (wanted := self._likeliest(view, tried | needless)):
                    break
                tried |= wanted
                self._on_trial.update(wanted)
                before, view = view, await show_again()
                if view.pieces != before.pieces:
                    has_helped = True
                    needless.update(before.refused_posts)
        finally:
            self._on_trial.subtract(tried)
        (self._needed if has_helped else self._in_vain).update(tried)
        return view

    def _likeliest(self, view: View, passed_over: set[str]) -> set[str]:
        """Queries go first, even if the page shows much without them. Then come the POSTs to its own origin."""
        refused = {
            address: intent
            for address, intent in view.refused_posts.items()
            if address not in passed_over
            if view.is_placeholder or address in self._needed or self._in_vain[address] < TRIALS_IN_VAIN
        }
        queries = {address for address, intent in refused.items() if intent is Intent.QUERY}
        if queries or not view.is_sparse:
            return queries
        origin = view.snapshot and urls.origin_of(view.snapshot.url)
        return {address for address in refused if urls.origin_of(address) == origin} or set(refused)
