"""Makes the references in a document absolute, and works out what to request for them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote

import can_ada

from linkdiver import limits, urls
from linkdiver.document import Document, Element, Links, Need, Role
from linkdiver.link_type import LinkType

Reference = tuple[str, Element, int | None, str]  # href, element, line, text

BLOCKED_IF_MIXED = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FRAME)
SHOWN_OF_LONG_URL = 100
CACHED_REFERENCES = 50_000
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class TooLarge(Exception):
    """A document is over one of `linkdiver.limits`."""


@lru_cache(1024)
def need_of(element: Element) -> int | None:
    """What a link asks of its target, or None if the target is not to be requested for it."""
    if element.role is Role.NOT_A_GET:
        return None
    if element.tag == "sitemap":
        return Need.SITEMAP
    if element.navigates:
        return Need.PAGE
    return Need.STYLESHEET if element.type is LinkType.STYLESHEET else Need.STATUS


def encode_query(href: str, encoding: str) -> str:
    """Browsers spell a query in the page's own encoding, and the rest of a URL in UTF-8.

    >>> encode_query("café?q=é#é", "windows-1252")
    'café?q=%E9#é'
    """
    from w3lib.encoding import resolve_encoding

    codec = resolve_encoding(encoding) or "utf-8"
    rest, hash_sign, fragment = href.partition("#")
    path, question_mark, query = rest.partition("?")
    query = NOT_ASCII.sub(lambda run: quote(run[0], encoding=codec, errors="xmlcharrefreplace"), query)
    return path + question_mark + query + hash_sign + fragment


class Resolver:
    """Remembers what each reference means in each folder, since the pages of a site repeat most of theirs."""

    def __init__(self, rewrites: urls.Rewrites | None = None) -> None:
        self._target = (rewrites or urls.Rewrites()).target
        self._known: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}
        self._remembered = 0

    def fill(self, document: Document, references: Sequence[Reference], url: str, base: str, encoding: str) -> None:
        """Gives the document at `url` its links and leads."""
        if not references:
            return
        if len(references) > limits.LINKS_PER_PAGE:
            raise TooLarge(f"more than {limits.LINKS_PER_PAGE:,} links")
        hrefs, elements, lines, texts = map(list, zip(*references, strict=True))
        absolute, targets = zip(*self._resolve(hrefs, base, encoding, document.logins), strict=True)
        document.links = Links(hrefs, absolute, elements, lines, texts)
        leads, secure = document.leads, url.startswith("https:")
        for index, (link, target, element) in enumerate(zip(absolute, targets, elements, strict=True)):
            need = need_of(element)
            if need is None:
                continue
            if need == Need.PAGE and "#" in link:
                need |= Need.ANCHORS
            leads[target] = leads.get(target, 0) | need
            if secure and element.type in BLOCKED_IF_MIXED and link.startswith("http:"):
                elements[index] = element._replace(role=Role.MIXED)

    def _resolve(self, hrefs: list[str], base: str, encoding: str, logins: dict[str, str]) -> list[tuple[str, str]]:
        """The URL and target of each href. An href that must not be kept as written is replaced in `hrefs`."""
        if self._remembered > CACHED_REFERENCES:
            self._known.clear()
            self._remembered = 0
        parsed_base, page = can_ada.parse(base), base.partition("?")[0]
        known = self._known.setdefault((urls.folder_of(base), encoding), {})
        legacy = not encoding.upper().startswith("UTF")
        self._remembered -= len(known)
        resolved = []
        for index, href in enumerate(hrefs):
            pair = known.get(href)
            if pair is None:
                try:
                    url = (parsed_base + (encode_query(href, encoding) if legacy and not href.isascii() else href)).href
                except ValueError:
                    url = hrefs[index] = urls.without_password(href)
                if "@" in url or len(url) > SHOWN_OF_LONG_URL:
                    url = self._shorten(url, hrefs, index, logins)
                pair = url, self._target(url)
                # `#…`, `?…` and the like depend on the page. They are the ones that keep its path.
                if hrefs[index] is href and not url.startswith(page):
                    known[href] = pair
            resolved.append(pair)
        self._remembered += len(known) + 1
        return resolved

    def _shorten(self, url: str, hrefs: list[str], index: int, logins: dict[str, str]) -> str:
        """Takes out what must not be stored: a password, the payload of a data: URL, or an absurd length."""
        url, login = urls.split_login(url)
        if login:
            logins[self._target(url)] = login
            hrefs[index] = url
        if len(url) > SHOWN_OF_LONG_URL and url.startswith("data:"):
            url = hrefs[index] = url[:SHOWN_OF_LONG_URL] + "…"
        elif len(url) > limits.URL_LENGTH:
            # Browsers refuse it. The leading mark keeps it unparsable now that it is cut.
            url = hrefs[index] = f"…{url[:SHOWN_OF_LONG_URL]}…"
        return url
