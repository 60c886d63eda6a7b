"""Makes the references in a document absolute, and works out what to request for them. Each is done once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, count, repeat
from operator import is_, itemgetter
from typing import Any
from urllib.parse import quote

import can_ada

from linkdiver.extract.requested import as_requested
from linkdiver.model import Document, Element, Lexicon, Links, limits, urls
from linkdiver.model.outlinks import Outlink, merged, outlink_of
from linkdiver.model.policy import Policy

Reference = tuple[str, Element, int | None, str]  # href, element, line, text
Written = tuple[str, Element, str]  # a reference without its line
Address = tuple[str, Element]  # an href, perhaps cut after its "#", and its element
Resolved = tuple[str, Element, Outlink | None]  # the URL that an Address stands for, and its target

LEXICON_BYTES = 12 * 2**20  # some 30,000 entries; more would be found again too rarely to pay for their memory
BYTES_BESIDE_URL = 300  # the memory that an entry takes without its URL
WITHOUT_LINE, LINE = itemgetter(0, 1, 3), itemgetter(2)
NOT_PLAIN = re.compile(r"[^!#-;=?-_a-~]")  # what a browser would escape in a fragment
WAY_OUT = re.compile(r"(?:\.\./)+|/|https?://")  # the prefix of an href that leaves its folder
SHOWN_OF_LONG_URL = 100
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class TooLarge(Exception):
    """A document is over one of `linkdiver.model.limits`."""


@dataclass(slots=True)
class Known:
    """References that mean the same on many pages."""

    entries: dict[Written, int] = field(default_factory=dict)
    addresses: dict[Address, Resolved] = field(default_factory=dict)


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


class Resolver:
    """Remembers what each link means in each folder. One that leaves its folder means the same in others, too."""

    def __init__(self, rewrites: urls.Rewrites | None = None, most_bytes: int = LEXICON_BYTES) -> None:
        self._target, self._most_bytes = (rewrites or urls.Rewrites()).target, most_bytes
        self._start_anew()

    def _start_anew(self) -> None:
        self._lexicon, self._url_bytes, self._remembered = Lexicon(), 0, 0
        self._outlinks: list[Outlink | None] = []  # of each entry
        # By folder, way out of it, encoding, and policy.
        self._known: dict[tuple[str, str, str, Policy], Known] = defaultdict(Known)

    def fill(self, document: Document, references: Sequence[Reference], url: str, base: str, encoding: str) -> None:
        """Gives the document at `url` its links, and the targets to request for them."""
        if len(references) > limits.LINKS_PER_PAGE:
            raise TooLarge(f"more than {limits.LINKS_PER_PAGE:,} links")
        if self._url_bytes + self._remembered * BYTES_BESIDE_URL > self._most_bytes:
            self._start_anew()
        entries = self._entries(references, base, encoding, document.policy, document.logins)
        document.links = Links(self._lexicon, entries, list(map(LINE, references)))
        document.outlinks = merged(map(self._outlinks.__getitem__, entries))

    def _entries(
        self, references: Sequence[Reference], base: str, encoding: str, policy: Policy, logins: dict[str, str]
    ) -> list[int]:
        """Each reference's entry in the lexicon, which grows by those that are new."""
        lexicon, outlinks = self._lexicon, self._outlinks
        parsed_base, page = can_ada.parse(base), urls.up_to_path(base)
        folder = urls.folder_of(page)
        homes = {"": self._known[folder, "", encoding, policy]}
        in_folder = homes[""].entries
        on_page: dict[Address, Resolved] = {}
        most_url_bytes = self._url_bytes + limits.URL_BYTES_PER_PAGE
        writtens = list(map(WITHOUT_LINE, references))
        entries: list[Any] = list(map(in_folder.get, writtens))
        self._remembered += 1 + entries.count(None)
        for index in compress(count(), map(is_, entries, repeat(None))):
            href, element, text = written = writtens[index]
            way_out = found[0] if (found := WAY_OUT.match(href)) else ""
            if not (home := homes.get(way_out)):
                home = homes[way_out] = self._known[_reached(folder, way_out), way_out, encoding, policy]
            if (entry := home.entries.get(written)) is not None:
                entries[index] = in_folder[written] = entry
                continue
            entries[index] = entry = len(outlinks)
            # Many links differ only in their fragment, and most fragments need no escaping.
            start, mark, fragment = href.partition("#")
            start, fragment = (href, "") if fragment and NOT_PLAIN.search(fragment) else (start + mark, fragment)
            if resolved := home.addresses.get(address := (start, element)):
                home.entries[written] = entry
            elif not (resolved := on_page.get(address)):
                url, shown, login = absolute(start, parsed_base, encoding)
                resolved = self._resolved(url, element, policy)
                if login:
                    logins[self._target(resolved[0])] = login
                if shown != start:
                    href = shown + fragment
                elif not way_out and url.startswith(page):  # it may depend on the page, as `#…` and `?…` do
                    on_page[address] = resolved
                else:
                    home.addresses[address], home.entries[written] = resolved, entry
            url, element, outlink = resolved
            outlinks.append(outlink)
            lexicon.hrefs.append(href)
            lexicon.urls.append(url := url + fragment)
            lexicon.elements.append(element)
            lexicon.texts.append(text)
            self._url_bytes += len(url)
            if self._url_bytes > most_url_bytes:  # each short reference repeats a long base
                raise TooLarge(f"more than {limits.URL_BYTES_PER_PAGE >> 20} MB of URLs")
        return entries

    def _resolved(self, url: str, element: Element, policy: Policy) -> Resolved:
        url, element = as_requested(url, element, policy)
        return url, element, outlink_of(element, url, self._target(url))
