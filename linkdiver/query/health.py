"""Finds what works for a visitor, but could be better for search engines or for speed. None of it fails a run."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from linkdiver.detect.login import is_login, leads_to_login
from linkdiver.detect.same_page import first_page_of, is_routine_redirect, list_above, names_itself, site_of, subject_of
from linkdiver.model.content import Expects
from linkdiver.model.outcome import PERMANENT_REDIRECTS
from linkdiver.model.source_files import REPOSITORY_URL
from linkdiver.query.pages import PAGES, SITEMAP_ELEMENTS
from linkdiver.store.batch import as_json
from linkdiver.store.links import documents_with

REDIRECTED = "SELECT target, chain FROM destinations WHERE chain IS NOT NULL AND internal"
WORKING_REFS = f"""
    SELECT id, url, target, element IN ({SITEMAP_ELEMENTS}) FROM refs CROSS JOIN findings ON ref = id
    WHERE target IN (SELECT value FROM json_each(?)) AND reason IN ('moved', 'redirected') AND verdict = 'ok'
      AND NOT gone AND state IS NOT 'ignored' AND element NOT IN (SELECT id FROM elements WHERE type = 'form')"""
# A page that at once sends its visitor on is no page to a search engine, and a repository's files are no site.
CONTENT = f"""SELECT id, target, url, title, canonical, noindex, depth FROM {PAGES}
              WHERE target NOT IN (SELECT target FROM anchors WHERE refresh NOT NULL)
                AND instr(url, '{REPOSITORY_URL}') != 1 ORDER BY rank"""
OF_ELEMENTS = """SELECT refs.id, url, expects, final, chain FROM refs CROSS JOIN findings ON ref = refs.id
                 CROSS JOIN elements ON elements.id = element CROSS JOIN destinations USING (target)
                 WHERE element IN (SELECT value FROM json_each(?)) AND NOT gone"""
ALTERNATE_ELEMENTS = "SELECT id FROM elements WHERE tag GLOB '*/*alternate*'"
CANONICAL_ELEMENTS = "SELECT id FROM elements WHERE tag = 'link/canonical'"


class LinkHealth(StrEnum):
    CHAIN = "redirect-chain"
    MOVED = "own-redirect"
    IN_SITEMAP = "sitemap-redirect"


class PageHealth(StrEnum):
    NOINDEX = "sitemap-noindex"
    CANONICAL = "sitemap-canonical"
    HREFLANG = "one-way-hreflang"
    TITLE = "duplicate-title"


class Hop(NamedTuple):
    status: int
    url: str
    location: str


def _hops(url: str, chain: str | None) -> list[Hop]:
    listed = json.loads(chain or "[]")
    return [Hop(status, start, to) for start, (status, to) in zip([url, *(to for _, to in listed)], listed)]  # noqa: B905


def _needless(hops: list[Hop]) -> list[Hop]:
    """The redirects within the site that do more than settle a slash or a language."""
    within = takewhile(lambda hop: site_of(hop.location) == site_of(hop.url), hops)
    return [hop for hop in within if not is_routine_redirect(hop.url, hop.location)]


def _of_redirect(hops: list[Hop], is_in_sitemap: bool) -> LinkHealth | None:
    if is_in_sitemap:
        return None if all(is_routine_redirect(hop.url, hop.location) for hop in hops) else LinkHealth.IN_SITEMAP
    if any(leads_to_login(hop.url, hop.location) for hop in hops) or is_login(hops[0].url):
        return None
    if len(_needless(hops)) > 1:
        return LinkHealth.CHAIN
    # A temporary redirect, as from /latest, is there to be linked to.
    return LinkHealth.MOVED if _needless([*takewhile(lambda hop: hop.status in PERMANENT_REDIRECTS, hops)]) else None


def link_health(db: sqlite3.Connection) -> dict[int, LinkHealth]:
    """By the id of the ref."""
    chains = dict(db.execute(REDIRECTED))
    refs = db.execute(WORKING_REFS, (as_json([*chains]),)) if chains else ()
    found = ((ref, _of_redirect(_hops(url, chains[target]), is_listed)) for ref, url, target, is_listed in refs)
    return {ref: health for ref, health in found if health}


class Page(NamedTuple):
    id: int
    target: int
    url: str
    title: str | None
    canonical: str | None
    noindex: bool
    depth: int | None


class Named(NamedTuple):
    """An address that a sitemap lists, or that a page gives as a canonical or an alternate."""

    url: str
    expects: str
    final: int | None
    chain: str | None


class PageCheckup:
    """Each finding is a page and a detail: its canonical, its title, or a translation that does not name it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._pages = {row[1]: Page._make(row) for row in db.execute(CONTENT)}
        # A staging copy hides all its pages, which says nothing about any one of them.
        self._is_all_hidden = all(page.noindex for page in self._pages.values())

    def findings(self) -> dict[PageHealth, dict[Page, str]]:
        listed = self._listed()
        return {
            PageHealth.NOINDEX: {page: "" for page in listed if self._is_hidden(page)},
            PageHealth.CANONICAL: {page: page.canonical or "" for page in listed if self._is_copy(page)},
            PageHealth.HREFLANG: dict(self._one_way()),
            PageHealth.TITLE: {page: page.title or "" for page in self._with_duplicate_titles()},
        }

    def _named(self, elements: str) -> dict[int, Named]:
        """By the id of the ref."""
        ids = [id for (id,) in self._db.execute(elements)]
        return {ref: Named(*rest) for ref, *rest in self._db.execute(OF_ELEMENTS, (as_json(ids),))} if ids else {}

    def _listed(self) -> list[Page]:
        """An entry that redirects is a finding of its own, and says nothing of the page where it ends."""
        entries = self._named(SITEMAP_ELEMENTS).values()
        finals = {each.final for each in entries if not _of_redirect(_hops(each.url, each.chain), is_in_sitemap=True)}
        return [page for target, page in self._pages.items() if target in finals] if finals else []

    def _is_hidden(self, page: Page) -> bool:
        return page.noindex and not self._is_all_hidden

    @cached_property
    def _canonicals(self) -> dict[str, int | None]:
        """The target at which each canonical address ends."""
        return {each.url: each.final for each in self._named(CANONICAL_ELEMENTS).values()}

    def _is_copy(self, page: Page) -> bool:
        if not page.canonical or page.canonical == page.url or self._canonicals.get(page.canonical) == page.target:
            return False
        return not names_itself(page.url, page.canonical, is_start=page.depth == 0)

    def _is_indexed(self, page: Page) -> bool:
        return not self._is_hidden(page) and not self._is_copy(page)

    @cached_property
    def _alternates(self) -> dict[int, list[Named]]:
        """By the id of the document. Only a site with translations pays for the pass over its links."""
        if not self._db.execute(f"{ALTERNATE_ELEMENTS} AND expects = ?", (Expects.TRANSLATION.value,)).fetchone():
            return {}
        named = self._named(ALTERNATE_ELEMENTS)
        wanted = set(named)
        return {
            document: [named[ref] for ref in sorted(wanted.intersection(refs))]
            for document, refs in documents_with(self._db, wanted)
        }

    def _translations(self, page: Page) -> Iterator[Page]:
        """Those that were crawled. Nothing is known of the others."""
        for each in self._alternates.get(page.id, ()):
            if each.expects == Expects.TRANSLATION and each.final in self._pages and each.final != page.target:
                yield self._pages[each.final]

    def _names(self, other: Page, page: Page) -> bool:
        """Whether the other page has this one among its alternates, or the first page of the same list."""
        named = self._alternates.get(other.id, ())
        if any(each.final == page.target for each in named):
            return True
        first = first_page_of(page.url)
        return any(first_page_of(each.url) == first or names_itself(page.url, each.url) for each in named)

    def _one_way(self) -> Iterator[tuple[Page, str]]:
        for page in self._pages.values() if self._alternates else ():
            silent = (each for each in self._translations(page) if not self._names(each, page))
            if (other := next(filter(self._is_indexed, silent), None)) and self._is_indexed(page):
                # A page that only offers the languages names itself as x-default, and is no translation of them.
                own = {each.expects for each in self._alternates[page.id] if each.final == page.target}
                if not own or Expects.TRANSLATION in own:
                    yield page, other.url

    def _with_duplicate_titles(self) -> Iterator[Page]:
        """Of the translations, pages and views of one page, only the first counts."""
        uses = Counter(page.title for page in self._pages.values())
        by_title: dict[str, dict[tuple[str, str], Page]] = defaultdict(dict)
        translated: set[tuple[str, int]] = set()
        for page in self._pages.values():
            if page.title and uses[page.title] > 1 and self._is_indexed(page):
                if (page.title, page.id) not in translated:
                    by_title[page.title].setdefault(subject_of(page.url), page)
                translated.update((page.title, each.id) for each in self._translations(page))
        for pages in by_title.values():
            different = [page for subject, page in pages.items() if list_above(subject) not in pages]
            yield from different if len(different) > 1 else ()


def page_health(db: sqlite3.Connection) -> dict[int, str]:
    """By the id of the document: the names of its findings, with commas between them."""
    names = defaultdict(list)
    for health, pages in PageCheckup(db).findings().items():
        for page in pages:
            names[page.id].append(health)
    return {id: ",".join(each) for id, each in names.items()}
