"""Makes the references in a document absolute, and works out what to request for them. Each is done once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, count
from operator import itemgetter, not_
from typing import Any, NamedTuple
from urllib.parse import quote

import can_ada

from linkdiver.extract.requested import as_requested
from linkdiver.model import Document, Element, Links, Role, limits, urls
from linkdiver.model.columns import Columns
from linkdiver.model.document import numbered
from linkdiver.model.outlinks import Outlink, merged, outlink_of
from linkdiver.model.policy import Policy

Reference = tuple[str, Element, int | None, str]  # href, element, line, text
Address = tuple[str, Element]  # an href, perhaps cut after its "#", and its element

REMEMBERED_BYTES = 48 * 2**20  # some 150,000 addresses; more would be found again too rarely to pay for their memory
BYTES_BESIDE_URL = 300  # the memory that an address takes without its URL
NOT_PLAIN = re.compile(r"[^!#-;=?-_a-~]")  # what a browser would escape in a fragment
WAY_OUT = re.compile(r"(?:\.\./)+|/|https?://")  # the prefix of an href that leaves its folder
SHOWN_OF_LONG_URL = 100
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class TooLarge(Exception):
    """A document is over one of `linkdiver.model.limits`."""


class Resolved(NamedTuple):
    """What an Address stands for."""

    url: str
    element: Element
    outlink: Outlink | None
    shown: str | None = None  # This replaces an href that must not be stored as it is.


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


def absolute(href: str, base: can_ada.URL, encoding: str) -> tuple[str, str, str | None]:
    """The URL, the href to show, and the Authorization header that a password in it stands for.

    Neither of the first two keeps a password, the payload of a data: URL or an absurd length.
    """
    legacy = not href.isascii() and not encoding.upper().startswith("UTF")
    try:
        url, login = urls.split_login(urls.spelled(base + (encode_query(href, encoding) if legacy else href)))
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        url = urls.without_password(href)
        return url, url, None
    if len(url) > SHOWN_OF_LONG_URL and url.startswith("data:"):
        url = href = url[:SHOWN_OF_LONG_URL] + "…"
    elif len(url) > limits.URL_LENGTH:  # browsers refuse it, and the leading mark keeps it unparsable once cut
        url = href = f"…{url[:SHOWN_OF_LONG_URL]}…"
        login = None
    return url, url if login else href, login


def _reached(folder: str, way_out: str) -> str:
    """The folder that hrefs with this prefix start from. They mean the same on all pages that share it.

    >>> [_reached("https://a.test/b/c/", way_out) for way_out in ("../", "../../../", "/")]
    ['https://a.test/b/', 'https://a.test/', 'https://a.test/']
    """
    if not folder.startswith(urls.WEB_SCHEMES):
        return folder
    levels = folder.count("/") - 3
    return folder.rsplit("/", 1 + min(levels, way_out.count("../") or levels))[0] + "/"


def _fragments(references: Sequence[Reference]) -> list[str]:
    """The fragment that is cut off each href, so that the plain hyperlinks to the parts of an own page share a ref."""
    plain = Role.PLAIN
    fragments = [
        href.partition("#")[2] if "#" in href and "//" not in href and element[0] == "a" and element[3] is plain else ""
        for href, element, _, _ in references
    ]
    if NOT_PLAIN.search("".join(fragments)):
        return ["" if NOT_PLAIN.search(fragment) else fragment for fragment in fragments]
    return fragments


def _check_size(url_bytes: int) -> None:
    if url_bytes > limits.URL_BYTES_PER_PAGE:  # each short reference repeats a long base
        raise TooLarge(f"more than {limits.URL_BYTES_PER_PAGE >> 20} MB of URLs")


class Resolver:
    """Remembers what each address means in each folder. One that leaves its folder means the same in others, too."""

    def __init__(self, rewrites: urls.Rewrites | None = None, most_bytes: int = REMEMBERED_BYTES) -> None:
        self._target, self._most_bytes, self._bytes = (rewrites or urls.Rewrites()).target, most_bytes, 0
        # By folder, way out of it, encoding, and policy.
        self._known: dict[tuple[str, str, str, Policy], dict[Address, Resolved]] = defaultdict(dict)

    def fill(self, document: Document, references: Sequence[Reference], url: str, base: str, encoding: str) -> None:
        """Gives the document at `url` its links, and the targets to request for them."""
        if len(references) > limits.LINKS_PER_PAGE:
            raise TooLarge(f"more than {limits.LINKS_PER_PAGE:,} links")
        if not references:
            return
        if self._bytes > self._most_bytes:
            self._known.clear()
            self._bytes = 0
        hrefs: Sequence[str]
        hrefs, elements, lines, texts = zip(*references, strict=True)
        fragments = _fragments(references)
        addresses, numbers = numbered(zip(map(str.removesuffix, hrefs, fragments), elements, strict=True))
        resolved = self._resolve(addresses, base, encoding, document.policy, document.logins)
        if len(base) * len(hrefs) > limits.URL_BYTES_PER_PAGE:
            _check_size(sum(len(resolved[number].url) for number, _ in set(zip(numbers, fragments, strict=True))))
        if any(shown := list(map(itemgetter(3), resolved))):
            written = zip(hrefs, map(shown.__getitem__, numbers), fragments, strict=True)
            hrefs = [start + fragment if start else href for href, start, fragment in written]
        document.links = Links.of_refs(resolved, numbers, Columns.of(fragments, lines, texts, hrefs))
        document.outlinks = merged(map(itemgetter(2), resolved))

    def _resolve(
        self, addresses: list[Address], base: str, encoding: str, policy: Policy, logins: dict[str, str]
    ) -> list[Resolved]:
        parsed_base, page = can_ada.parse(base), urls.up_to_path(base)
        folder, url_bytes = urls.folder_of(page), 0
        homes = {"": (in_folder := self._known[folder, "", encoding, policy])}
        found: list[Any] = list(map(in_folder.get, addresses))
        for index in compress(count(), map(not_, found)):
            href, element = address = addresses[index]
            way_out = prefix[0] if (prefix := WAY_OUT.match(href)) else ""
            if (home := homes.get(way_out)) is None:
                home = homes[way_out] = self._known[_reached(folder, way_out), way_out, encoding, policy]
            if resolved := home.get(address):
                in_folder[address] = resolved
            else:
                url, shown, login = absolute(href, parsed_base, encoding)
                _check_size(url_bytes := url_bytes + len(url))
                requested, element = as_requested(url, element, policy)
                resolved = Resolved(requested, element, outlink_of(element, requested, self._target(requested)))
                if login:
                    logins[self._target(requested)] = login
                if shown != href:
                    resolved = resolved._replace(shown=shown)
                elif way_out or not url.startswith(page):  # Otherwise it may depend on the page, as `#…` and `?…` do.
                    home[address] = resolved
            found[index] = resolved
            self._bytes += BYTES_BESIDE_URL
        self._bytes += url_bytes
        return found
