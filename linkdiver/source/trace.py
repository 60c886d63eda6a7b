"""Finds the place where each flagged link of a run is written. A link that two places could explain gets neither."""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from linkdiver.crawl.unchanged_files import digest_of
from linkdiver.model import urls
from linkdiver.source.file import PROSE, SourceFile
from linkdiver.source.mentions import Mention, Mentions, Place, words_of
from linkdiver.source.pages import files_of_pages, is_index
from linkdiver.source.tree import name_of, sources_in
from linkdiver.store.links import links_in

DOCUMENTS = "SELECT documents.id, url, kind, title FROM documents JOIN targets ON targets.id = target WHERE NOT gone"
FLAGGED = "SELECT link, document FROM flagged_links"
FOUND = """UPDATE flagged_links SET source_file = ?, source_line = ?, source_column = ?, source_shared = ?
           WHERE ref = ? AND link = ?"""
PAGE_ENDING = re.compile(r"(/(_?index|README))?(\.(html?|mdx?|markdown|rst|ipynb))?/?$")
MOST_TO_CHOOSE_FROM = 50


class Link(NamedTuple):
    id: int
    ref: int
    page: str
    url: str
    href: str
    words: str
    entry: str | None  # the last page before it that a link names by its title, as the entries of a list do

    @property
    def keys(self) -> set[str]:
        """Generators encode more or fewer characters than their sources do."""
        return {unquote(self.url), unquote(self.href)}


@lru_cache(2**16)
def _loose(url: str) -> str:
    """The same for a source's name and for each address that a generator may give its page.

    >>> {_loose(f"https://a.test/{path}#b") for path in ("a.md", "a/", "a.html", "a/index.html")}
    {'https://a.test/a#b'}
    """
    address = urls.up_to_path(url)
    return unquote(PAGE_ENDING.sub("", address, count=1) + url[len(address) :])


def _pairs(links: Sequence[Link], mentions: Sequence[Mention]) -> Iterator[tuple[Link, Place]]:
    """Links and mentions that look alike go together in order, if they are as many or only one place is mentioned."""
    if len(links) == len(mentions) or (len(links) < len(mentions) and len({each.place for each in mentions}) == 1):
        yield from zip(links, (each.place for each in mentions), strict=False)


class Trace:
    def __init__(self, db: sqlite3.Connection, paths: dict[SourceFile, str], home: str) -> None:
        self._db, self._home, self._files = db, urls.folder_of(home), list(paths)
        documents = db.execute(DOCUMENTS).fetchall()
        self._pages: dict[int, str] = {id: url for id, url, *_ in documents}
        self._titles = {url: words_of(title) for _, url, _, title in documents if title}
        self._file_of = files_of_pages((url for _, url, kind, _ in documents if kind == "page"), paths, home)
        self._page_of = {file: page for page, file in sorted(self._file_of.items(), reverse=True)}
        self._page_at = {_loose(page): page for page in self._page_of.values()}
        self._mentions = Mentions({file.name: file for file in paths})
        self._ref_urls: dict[int, str] = dict(db.execute("SELECT id, url FROM refs"))
        self._linked: dict[str, set[str]] = {}  # for each page that may list others, those that it links to
        self._unexplained: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)  # pages, by URL and words

    def found(self) -> Iterator[tuple[Link, Place, bool]]:
        """Each link with its place, and whether that lies outside its page's own file."""
        flagged: dict[int, set[int]] = defaultdict(set)
        for id, document in self._db.execute(FLAGGED).fetchall():
            flagged[document].add(id)
        ids = set().union(*flagged.values())
        for link, place in self._explained({id: links for id, links in flagged.items() if id in self._pages}):
            if link.id in ids:
                yield link, place, place.file is not self._file_of.get(link.page)

    def _explained(self, flagged: dict[int, set[int]]) -> Iterator[tuple[Link, Place]]:
        rests: list[tuple[list[Link], list[Mention]]] = []
        for document, ids in flagged.items():
            for links, mentions in self._alike(document, ids):
                by_words: dict[str, tuple[list[Link], list[Mention]]] = defaultdict(lambda: ([], []))
                for link in links:
                    by_words[link.words][0].append(link)
                for mention in mentions:
                    by_words[mention.words][1].append(mention)
                # Having no words is no likeness: an icon of the theme has none either.
                paired = dict(pair for words, both in by_words.items() if words for pair in _pairs(*both))
                yield from paired.items()
                if rest := [link for link in links if link not in paired]:
                    rests.append((rest, [each for each in mentions if not (each.words and by_words[each.words][0])]))
                    for link in rest:
                        self._unexplained[link.url, link.words][link.page] += 1
        theirs = {(each.url, each.words) for links, mentions in rests if not mentions for each in links}
        for links, mentions in rests:
            # What other pages show without writing it comes from the theme here, too.
            paired = dict(_pairs([link for link in links if (link.url, link.words) not in theirs], mentions))
            for link in links:
                if place := paired.get(link) or self._elsewhere(link):
                    yield link, place

    def _alike(self, document: int, flagged: set[int]) -> Iterable[tuple[list[Link], list[Mention]]]:
        """For each flagged URL of a page, its links and the mentions of it in the page's source."""
        page, stored = self._pages[document], list(links_in(self._db, document))
        resolved = {each.href: self._ref_urls[each.ref] + each.fragment for each in stored}
        groups: dict[str, tuple[list[Link], list[Mention]]]
        groups = {resolved[each.href]: ([], []) for each in stored if each.id in flagged}
        file, linked, entry = self._file_of.get(page), set(resolved.values()), None
        if may_list := not file or is_index(file):
            self._linked[page] = set(filter(None, map(self._page_at.get, map(_loose, linked))))
        for each in stored:
            if group := groups.get(url := resolved[each.href]):
                group[0].append(Link(each.id, each.ref, page, url, each.href, words_of(each.text), entry))
            listed = self._page_at.get(_loose(url)) if may_list else None
            if listed and (words := words_of(each.text)) and words in self._titles.get(listed, ""):
                entry = listed
        by_loose: dict[str, set[str]] = defaultdict(set)
        for url in linked if file else ():
            by_loose[_loose(url)].add(url)
        for mention in self._mentions.of(file) if file else ():
            href = mention.place.spelling.href
            if not (meant := resolved.get(href)):
                readings = list(self._readings(mention.place, page))
                fitting = ({url} & linked or by_loose.get(_loose(url)) for url in readings)
                meant = min(found) if len(found := next(filter(None, fitting), set())) == 1 else ""
            if group := groups.get(meant):
                group[1].append(mention)
        return groups.values()

    def _readings(self, place: Place, page: str | None) -> Iterator[str]:
        """The URLs that a generator may make of a spelling on a page, the likeliest first."""
        href = place.spelling.href
        address, rest = (path := urls.up_to_path(href)), href[len(path) :]
        named = self._mentions.named(unquote(address), place.file) if address.endswith(PROSE) else None
        if named in self._page_of:
            yield self._page_of[named] + rest
        bases: list[tuple[str, str]] = []
        if page:
            own = self._file_of[page]
            # `guide.md` becomes `guide/`, a folder deeper than the file that the path starts from.
            bases += [(page.removesuffix("/"), href)] * (bool(address) and not is_index(own)) + [(page, href)]
        elif href.startswith("/") and not place.spelling.is_part:
            bases.append((self._home, href))
        if not href.startswith(("#", "?", "..")):
            bases.append((self._home, href if href.startswith("//") else href.removeprefix("/")))
        yield from filter(None, (urls.join(*each) for each in bases))

    def _keys(self, place: Place, page: str | None = None) -> set[str]:
        return set(map(unquote, (place.spelling.href, *self._readings(place, page))))

    @cached_property
    def _shared(self) -> dict[str, list[Place]]:
        """What any page may show: the places in templates, configuration and menus, under their hrefs and URLs."""
        shared = defaultdict(list)
        for file in self._files:
            is_content = file.suffix in PROSE or file in self._page_of
            for spelling in file.spellings if not is_content or "toctree::" in file.text else ():
                for key in self._keys(Place(file, spelling)) if spelling.is_menu or not is_content else ():
                    shared[key].append(Place(file, spelling))
        return shared

    @cached_property
    def _content(self) -> dict[tuple[str, str], dict[str | None, list[Place]]]:
        """The places that each page's source mentions, under their hrefs and URLs, and their words."""
        content: dict[tuple[str, str], dict[str | None, list[Place]]] = defaultdict(dict)
        for file in self._files:
            page = self._page_of.get(file)
            for place, words in self._mentions.of(file) if page or file.suffix in PROSE else ():
                for key in self._keys(place, page) if words else ():
                    content[key, words].setdefault(page, []).append(place)
        return content

    def _repeated(self, link: Link, pages: Collection[str]) -> Iterator[Place]:
        """The places in content that may explain a link. `pages` are those on which such a link is unexplained."""
        linked, own = self._linked.get(link.page), self._file_of.get(link.page)
        for key in link.keys if linked is not None or len(pages) == 1 else ():
            content = self._content.get((key, link.words), {})
            if len(pages) == 1:  # The page shows one of its own links twice, or we have not found its file.
                yield from content.get(link.page if own else None, ())
            # A page that lists others repeats their first paragraphs.
            for page in [link.entry] if link.entry in content and link.entry else content.keys() & (linked or set()):
                yield from content[page] if page not in pages else ()

    def _elsewhere(self, link: Link) -> Place | None:
        """The one place that explains a link for which its page's source has no mention left."""
        spelled = [self._shared.get(key, []) for key in link.keys]
        if sum(map(len, spelled)) > MOST_TO_CHOOSE_FROM:
            return None
        pages, own = self._unexplained[link.url, link.words], self._file_of.get(link.page)
        shared = {place for place in chain(*spelled) if words_of(place.spelling.text) in ("", link.words)}
        if len(pages) == 1 and own and any(self._is_unread_in(own, place.spelling.href) for place in shared):
            return None
        repeated = set(islice(self._repeated(link, pages), MOST_TO_CHOOSE_FROM))
        places = shared | repeated
        if len(places) > 1 and link.words and pages[link.page] == 1:
            places = repeated | {place for place in shared if link.words in _words_near(place)}
        return places.pop() if len(places) == 1 else None

    @staticmethod
    def _is_unread_in(file: SourceFile, href: str) -> bool:
        """Whether a file has this text where we see no link. A plug-in may make one of it."""
        return file.text.count(href) > sum(href in each.href for each in file.spellings)


def _words_near(place: Place) -> str:
    """A menu's entry has its name on the line of its URL, or on one beside that."""
    line = place.file.position(place.spelling.start)[0]
    near = place.spelling.text or place.file.lines(line - 1, line + 1)[:2000].replace(place.spelling.href, "")
    return "".join(filter(str.isalnum, near.casefold()))


def trace_links(db: sqlite3.Connection, roots: Sequence[Path], home: str, besides: Sequence[Path]) -> list[str]:
    """Fills the source columns of `flagged_links`, and `source_files`. Returns the names of the folders."""
    db.execute("DELETE FROM source_files")
    if db.execute(FLAGGED).fetchone():
        paths: dict[str, tuple[SourceFile, str]] = {}
        for root in roots:
            prefix = f"{name_of(root)}/".removeprefix("./")
            for file in sources_in(root, besides):
                paths.setdefault(file.name, (file, file.name.removeprefix(prefix)))
        found = list(Trace(db, dict(paths.values()), home).found())
        rows = (
            (file.name, *file.position(spelling.start), is_shared, link.ref, link.id)
            for link, (file, spelling), is_shared in found
        )
        db.executemany(FOUND, rows)
        files = {place.file for _, place, _ in found}
        db.executemany(
            "INSERT INTO source_files VALUES (?, ?)", ((each.name, digest_of(each.content)) for each in files)
        )
    return [name_of(root) for root in roots]
