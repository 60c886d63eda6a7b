"""What to write instead of a link to nothing."""

import re
import sqlite3
from bisect import bisect
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from linkdiver.crawl.scope import Scope
from linkdiver.detect.archive import may_be_archived
from linkdiver.detect.numbered import differ_only_in_numbers, numbers_in
from linkdiver.detect.spelling import folded
from linkdiver.model import Element, Finding, LinkType, Verdict, media_type_of_path, type_of_media, urls
from linkdiver.model.secrets import NO_SECRETS
from linkdiver.model.source_files import NOTEBOOK, source_type_of

ARCHIVE = "https://web.archive.org/web/"
# A host name where a path was expected. Other endings, such as .md, .py and .sh, are more often files.
BARE_HOST = re.compile(r"(www\.[a-z0-9.-]+|([a-z0-9-]+\.)+(com|org|net|edu|gov|io|dev|info|co\.uk))([/?#]|$)", re.I)
NEIGHBOURS = 50  # on each side in sorted order, which keeps the search linear
EXTENSION = re.compile(r"\.(?![0-9]+$)[a-z0-9]{1,8}$")
PAGE_EXTENSIONS = ("", ".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm")


def with_forgotten_scheme(href: str) -> str | None:
    """
    >>> with_forgotten_scheme("www.mill.test/flour"), with_forgotten_scheme("notes.md")
    ('https://www.mill.test/flour', None)
    """
    parsed = urls.parse(f"https://{href.strip()}") if BARE_HOST.match(href.strip()) else None
    return parsed.href if parsed else None


def for_dead_target(target: str, working: "WorkingUrls", scope: Scope, db: sqlite3.Connection) -> str | None:
    """An address of the own site that was likely meant, or an archived copy of another site's page."""
    if scope.is_own(target):
        return working.nearest(target)
    holds_secret = getattr(db, "secrets", NO_SECRETS).mask(target) != target
    is_private = holds_secret or target in scope.logins or scope.has_credentials_for(target)
    return ARCHIVE + target if may_be_archived(target) and not is_private else None


def fitting(finding: Finding, element: Element) -> Finding:
    """An archive shows its copy in a page of its own, which is of no use to an image, a script or a form."""
    is_archive = finding.verdict is not Verdict.OK and (finding.suggestion or "").startswith(ARCHIVE)
    return finding._replace(suggestion=None) if is_archive and not element.navigates else finding


class WorkingUrls:
    """The own site's targets that work."""

    def __init__(self, targets: Iterable[str]) -> None:
        self._targets = targets

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {_plain(url): url for url in sorted(self._targets)}

    @cached_property
    def _addresses(self) -> dict[str, str]:
        """Each URL without its query, under its plain spelling."""
        return {_plain(address): address for address in map(urls.up_to_path, self._by_spelling.values())}

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._addresses)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for address in self._addresses:
            by_name.setdefault(_name(address), []).append(address)
        return by_name

    def nearest(self, target: str) -> str | None:
        """The same in another case or normal form; else the only one with its name; else the most alike beside it."""
        if (same := self._by_spelling.get(_plain(target))) and same != target:
            return same
        address, question_mark, query = target.partition("?")
        plain = _plain(address)
        meant = self._addresses.get(plain if plain in self._addresses else self._moved(plain) or self._mistyped(plain))
        # If the address itself works, it is the query that names nothing.
        return meant + question_mark + query if meant and meant != address else None

    def _moved(self, plain: str) -> str:
        namesakes = self._by_name.get(_name(plain), [])
        if len(namesakes) != 1 or _name(plain).startswith("index."):
            return ""
        here, there = (_parent(each)[len(urls.origin_of(each)) :] for each in (plain, namesakes[0]))
        # A page may move into or out of a dated folder, but one of another version or year is another page.
        has_other_numbers = numbers_in(here) and numbers_in(there) and numbers_in(here) != numbers_in(there)
        is_of_a_series = has_other_numbers or differ_only_in_numbers(here, there)
        return "" if is_of_a_series else namesakes[0]

    def _mistyped(self, plain: str) -> str:
        from rapidfuzz import fuzz, process

        place, folder = bisect(self._sorted, plain), _parent(plain)
        around = self._sorted[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]
        siblings = {each: _stem(each) for each in around if _parent(each) == folder}
        alike = process.extract(_stem(plain), siblings, scorer=fuzz.ratio, score_cutoff=80, limit=None)
        kind, numbers = _kind(plain), numbers_in(_stem(plain))
        fits = [(stem, score, each) for stem, score, each in alike if numbers_in(stem) == numbers]
        # A generator that leaves a link to `rye.md` as it is has published that text as `rye.html`.
        built = [fit for fit in fits if fit[0] == _stem(plain) and _kind(fit[2]) == LinkType.PAGE]
        if built and source_type_of(plain) not in (None, NOTEBOOK):
            return built[0][2]
        if not (fits := [fit for fit in fits if _kind(fit[2]) == kind]):
            return ""
        best_stem, best_score, best = fits[0]
        return "" if any(score == best_score and stem != best_stem for stem, score, _ in fits) else best


def _plain(url: str) -> str:
    return folded(unquote(url) if "%" in url else url)


def _name(url: str) -> str:
    return url.rstrip("/").rpartition("/")[2]


def _extension(url: str) -> str:
    """
    >>> [_extension(f"https://a.test/{name}") for name in ("a.tar.gz", "a.mp3", "a-1.2", "a.b/")]
    ['.gz', '.mp3', '', '']
    """
    return found[0] if (found := EXTENSION.search(url)) else ""


def _stem(url: str) -> str:
    return _name(url).removesuffix(_extension(url))


def _kind(url: str) -> str:
    """Files of one kind can stand in for each other, as a PNG can for a JPEG."""
    if (extension := _extension(url)) in PAGE_EXTENSIONS:
        return LinkType.PAGE
    media_type = media_type_of_path(url)
    link_type = type_of_media(media_type) if media_type else LinkType.OTHER
    return media_type or extension if link_type in (LinkType.DOCUMENT, LinkType.OTHER) else link_type


def _parent(url: str) -> str:
    return url.rstrip("/").rpartition("/")[0]
