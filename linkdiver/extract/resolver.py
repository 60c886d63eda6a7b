"""Makes the references in a document absolute, and works out what to request for them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, count, repeat
from operator import is_, itemgetter
from typing import Any, NamedTuple
from urllib.parse import quote

import can_ada

from linkdiver import limits, urls
from linkdiver.document import Document, Element, Lexicon, Links, Role
from linkdiver.extract.leads import Lead, lead_of, merged
from linkdiver.link_type import LinkType

Reference = tuple[str, Element, int | None, str]  # href, element, line, text
Written = tuple[str, Element, str]  # a reference without its line
Resolved = tuple[str, str]  # a URL, perhaps cut after its "#", and its target

BLOCKED_IF_MIXED = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FRAME)
SHOWN_OF_LONG_URL = 100
LEXICON_BYTES = 12 * 2**20  # some 30,000 entries; more would be found again too rarely to pay for their memory
BYTES_BESIDE_URL = 300  # of an entry
WITHOUT_LINE, LINE = itemgetter(0, 1, 3), itemgetter(2)
NOT_PLAIN = re.compile(r"[^!#-;=?-_a-~]")  # in a fragment
NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


class TooLarge(Exception):
    """A document is over one of `linkdiver.limits`."""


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


class Setting(NamedTuple):
    """All that the meaning of a reference depends on, unless it depends on the very page."""

    folder: str
    encoding: str
    secure: bool


class Resolver:
    """Remembers what each link and each address means in each folder."""

    def __init__(self, rewrites: urls.Rewrites | None = None, most_bytes: int = LEXICON_BYTES) -> None:
        self._target, self._most_bytes = (rewrites or urls.Rewrites()).target, most_bytes
        self._start_anew()

    def _start_anew(self) -> None:
        self._lexicon, self._url_bytes = Lexicon(), 0
        self._leads: list[Lead | None] = []  # of each entry
        self._entries: dict[Setting, dict[Written, int]] = defaultdict(dict)
        self._addresses: dict[Setting, dict[str, Resolved]] = defaultdict(dict)

    def fill(self, document: Document, references: Sequence[Reference], url: str, base: str, encoding: str) -> None:
        """Gives the document at `url` its links and leads."""
        if len(references) > limits.LINKS_PER_PAGE:
            raise TooLarge(f"more than {limits.LINKS_PER_PAGE:,} links")
        if self._url_bytes + len(self._leads) * BYTES_BESIDE_URL > self._most_bytes:
            self._start_anew()
        setting = Setting(urls.folder_of(base.partition("#")[0]), encoding, url.startswith("https:"))
        entries: list[Any] = list(map(self._entries[setting].get, map(WITHOUT_LINE, references)))
        self._enter_unknown(references, entries, setting, base, document.logins)
        document.links = Links(self._lexicon, entries, list(map(LINE, references)))
        document.leads = merged(map(self._leads.__getitem__, entries))

    def _enter_unknown(
        self, references: Sequence[Reference], entries: list[Any], setting: Setting, base: str, logins: dict[str, str]
    ) -> None:
        """Replaces each None among `entries` with an entry of the lexicon."""
        lexicon, leads, known, in_folder = self._lexicon, self._leads, self._entries[setting], self._addresses[setting]
        parsed_base, page = can_ada.parse(base), base.partition("#")[0].partition("?")[0]
        on_page: dict[str, Resolved] = {}
        most_url_bytes = self._url_bytes + limits.URL_BYTES_PER_PAGE
        for index in compress(count(), map(is_, entries, repeat(None))):
            href, element, _, text = references[index]
            written = href, element, text
            if (entry := known.get(written)) is not None:  # it came earlier on this page
                entries[index] = entry
                continue
            entries[index] = entry = len(leads)
            # Many links differ only in their fragment, and most fragments need no escaping.
            address, mark, fragment = href.partition("#")
            address, fragment = (href, "") if fragment and NOT_PLAIN.search(fragment) else (address + mark, fragment)
            if resolved := in_folder.get(address):
                known[written] = entry
            elif not (resolved := on_page.get(address)):
                url, shown = self._resolve(address, parsed_base, setting.encoding, logins)
                resolved = url, self._target(url)
                if shown != address:
                    href = shown + fragment
                elif url.startswith(page):  # as `#…`, `?…` and all else that depends on the page must
                    on_page[address] = resolved
                else:
                    in_folder[address], known[written] = resolved, entry
            url, target = resolved
            if setting.secure and element.type in BLOCKED_IF_MIXED and url.startswith("http:"):
                element = element._replace(role=Role.MIXED)
            leads.append(lead_of(element, url, target))
            lexicon.hrefs.append(href)
            lexicon.urls.append(url + fragment)
            lexicon.elements.append(element)
            lexicon.texts.append(text)
            self._url_bytes += len(url) + len(fragment)
            if self._url_bytes > most_url_bytes:  # each short reference repeats a long base
                raise TooLarge(f"more than {limits.URL_BYTES_PER_PAGE >> 20} MB of URLs")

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
