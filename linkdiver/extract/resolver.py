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
Resolved = tuple[str, str]  # a URL, perhaps cut after its "#", and its target

BLOCKED_IF_MIXED = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FRAME)
SHOWN_OF_LONG_URL = 100
CACHED_ADDRESSES = 50_000
PLAIN_FRAGMENT = re.compile(r"([^#]*#)([!#-;=?-_a-~]*)")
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
    """Remembers what each address means in each folder, since the pages of a site repeat most of theirs."""

    def __init__(self, rewrites: urls.Rewrites | None = None) -> None:
        self._target = (rewrites or urls.Rewrites()).target
        self._known: dict[tuple[str, str], dict[str, Resolved]] = {}
        self._remembered = 0

    def fill(self, document: Document, references: Sequence[Reference], url: str, base: str, encoding: str) -> None:
        """Gives the document at `url` its links and leads."""
        if not references:
            return
        if len(references) > limits.LINKS_PER_PAGE:
            raise TooLarge(f"more than {limits.LINKS_PER_PAGE:,} links")
        hrefs, elements, lines, texts = map(list, zip(*references, strict=True))
        absolute, resolved = self._resolve_all(hrefs, base, encoding, document.logins)
        if url.startswith("https:"):
            for index, element in enumerate(elements):
                if element.type in BLOCKED_IF_MIXED and absolute[index].startswith("http:"):
                    elements[index] = element._replace(role=Role.MIXED)
        document.links, leads = Links(hrefs, absolute, elements, lines, texts), document.leads
        for (address, target), element in dict.fromkeys(zip(resolved, elements, strict=True)):
            if (need := need_of(element)) is not None:
                leads[target] = (
                    leads.get(target, 0) | need | (Need.ANCHORS if need == Need.PAGE and "#" in address else 0)
                )

    def _resolve_all(
        self, hrefs: list[str], base: str, encoding: str, logins: dict[str, str]
    ) -> tuple[list[str], list[Resolved]]:
        """An href that must not be kept as written is replaced in `hrefs`."""
        if self._remembered > CACHED_ADDRESSES:
            self._known.clear()
            self._remembered = 0
        parsed_base, page = can_ada.parse(base), base.partition("#")[0].partition("?")[0]
        in_folder, on_page = self._known.setdefault((urls.folder_of(page), encoding), {}), dict[str, Resolved]()
        self._remembered += 1
        absolute: list[str] = []
        resolved: list[Resolved] = []
        for href in hrefs:
            # Many links differ only in their fragment, and most fragments need no escaping.
            address, fragment = href, ""
            if "#" in href and (plain := PLAIN_FRAGMENT.fullmatch(href)):
                address, fragment = plain.groups()
            if (pair := in_folder.get(address) or on_page.get(address)) is None:
                url, shown = self._resolve(address, parsed_base, encoding, logins)
                pair = url, self._target(url)
                if shown != address:
                    hrefs[len(absolute)] = shown + fragment
                elif url.startswith(page):  # as `#…`, `?…` and all else that depends on the page must
                    on_page[address] = pair
                else:
                    in_folder[address] = pair
                    self._remembered += 1
            absolute.append(pair[0] + fragment)
            resolved.append(pair)
        return absolute, resolved

    def _resolve(self, href: str, base: can_ada.URL, encoding: str, logins: dict[str, str]) -> tuple[str, str]:
        """The URL, and the href to show. Neither keeps a password, the payload of a data: URL or an absurd length."""
        legacy = not href.isascii() and not encoding.upper().startswith("UTF")
        try:
            url, login = urls.split_login(urls.spelled(base + (encode_query(href, encoding) if legacy else href)))
        except (ValueError, TypeError):  # TypeError: a lone surrogate
            return (urls.without_password(href),) * 2
        if len(url) > SHOWN_OF_LONG_URL and url.startswith("data:"):
            return (url[:SHOWN_OF_LONG_URL] + "…",) * 2
        if len(url) > limits.URL_LENGTH:  # browsers refuse it, and the leading mark keeps it unparsable once cut
            return (f"…{url[:SHOWN_OF_LONG_URL]}…",) * 2
        if login:
            logins[self._target(url)] = login
        return url, url if login else href
