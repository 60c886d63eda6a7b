"""Cookies last for the run. Scrapy's own middleware works on every request, even while the jar is empty."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

import can_ada
from scrapy.http import Request, Response

from linkdiver.crawl.request import request_for
from linkdiver.model import Need, urls
from linkdiver.model.domains import domain_of
from linkdiver.options.cookie_file import SavedCookie
from linkdiver.options.saved_state import SavedState

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar

# Browsers pass over these attributes. Python's jar drops the cookie for them.
IGNORED = re.compile(
    rb";\s*(?:version\b|port\b|max-age\b(?!\s*=\s*-?\d+\s*(?:;|$))|domain\s*=?\s*(?=;|$)|path\b(?!\s*=\s*/))[^;]*",
    re.IGNORECASE,
)
# A cookie is bytes in no known encoding. The jar takes them for UTF-8, so each one beyond ASCII is kept there as a
# character for private use.
TO_JAR = {byte: 0xF700 + byte for byte in range(0x80, 0x100)}
FROM_JAR = {character: byte for byte, character in TO_JAR.items()}


def _for_jar(raw: bytes) -> str:
    return raw.decode("latin-1").translate(TO_JAR)


class Jar:
    def __init__(self, saved: SavedState) -> None:
        self._has_cookies = False
        for cookie in saved.cookies:
            self._add_saved(cookie)

    @cached_property
    def _jar(self) -> "CookieJar":
        from scrapy.http.cookies import CookieJar

        from linkdiver.net.cookie_policy import BrowserPolicy

        self._has_cookies = True
        return CookieJar(BrowserPolicy())

    def _add_saved(self, saved: SavedCookie) -> None:
        from http.cookiejar import Cookie

        shared = saved.domain.startswith(".")
        domain = saved.domain if "." in saved.domain else saved.domain + ".local"  # The jar names a bare host so.
        place, life = (domain, shared, shared, saved.path, True), (saved.secure, saved.expires, False)
        name, value = _for_jar(saved.name.encode()), _for_jar(saved.value.encode())
        self._jar.set_cookie(Cookie(0, name, value, None, False, *place, *life, None, None, {}))

    def add_to(self, request: Request) -> None:
        if self._has_cookies:
            given = request.headers.pop(b"Cookie", [])
            self._jar.add_cookie_header(request)
            if not (kept := request.headers.get(b"Cookie") or b"").isascii():
                request.headers[b"Cookie"] = kept.decode().translate(FROM_JAR).encode("latin-1")
            if given:
                names = {pair.partition(b"=")[0] for pair in given[0].split(b"; ")}
                ours = (pair for line in request.headers.getlist(b"Cookie") for pair in line.split(b"; "))
                request.headers[b"Cookie"] = b"; ".join(given + [p for p in ours if p.partition(b"=")[0] not in names])

    def adopt(self, cookie: SavedCookie) -> None:
        """Takes a cookie that a page's script has set, unless the jar has one of that name for its place."""
        url = urls.join(f"http{'s' * cookie.secure}://{cookie.domain.lstrip('.')}{cookie.path}", "")
        if not url:
            return
        self.add_to(request := request_for(url, Need.STATUS))
        if f"; {cookie.name}=".encode() not in b"; " + (request.headers.get(b"Cookie") or b""):
            line = f"{cookie.name}={cookie.value}; Path={cookie.path}" + "; Secure" * cookie.secure
            line += f"; Domain={cookie.domain}" if cookie.domain.startswith(".") else ""
            self.set(url, [line.encode()])

    def set(self, url: str, lines: list[bytes]) -> None:
        """Takes the Set-Cookie headers of a reply from this URL."""
        request, lines = request_for(url, Need.STATUS), [_for_jar(IGNORED.sub(b"", line)).encode() for line in lines]
        for cookie in self._jar.make_cookies(Response(url, headers={b"Set-Cookie": lines}), request):
            # No site may set a cookie for all of .co.uk.
            own_domain = "." + domain_of(can_ada.parse(url).hostname) if cookie.domain_specified else ""
            if cookie.domain.endswith(own_domain):
                self._jar.set_cookie_if_ok(cookie, request)
