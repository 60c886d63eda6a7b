"""A workbook for editors: what to fix on each page in plain words, then the redirects and the pages."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import tee
from typing import BinaryIO, NamedTuple

from linkdiver.model import LinkType, Reason, Verdict
from linkdiver.model.outcome import PERMANENT_REDIRECTS
from linkdiver.model.pdf_places import line_word
from linkdiver.model.readable import readable
from linkdiver.model.source_files import REPOSITORY_URL, with_file_names
from linkdiver.model.urls import origin_of, parse
from linkdiver.model.verdict import UNVERIFIED
from linkdiver.query.pages import page_records
from linkdiver.query.problems import PROBLEM, TO_FIX, gather, with_verdict
from linkdiver.query.record import LinkRecord, records
from linkdiver.store.run import Run

from .alert import PARTIAL
from .wording import advice, count, date, is_placeholder
from .workbook import Address, Cell, Column, workbook

# The links of one problem on one page make one row. SQLite takes the other columns from the row with the least link.
ONCE_A_PAGE = f"""SELECT min(link), count(*), title, chain FROM judged_refs CROSS JOIN gathered ON ref = judged_refs.id
                  CROSS JOIN (SELECT id AS document, rank, title FROM documents) USING (document)
                  WHERE {{where}} GROUP BY rank, document, {PROBLEM} ORDER BY rank, document, 1"""
REDIRECTING = f"chain NOT NULL AND {with_verdict(*Verdict)}"
UNVERIFIED_LINKS = f"SELECT total(uses) FROM findings WHERE {with_verdict(UNVERIFIED)}"

PAGE = Column("Page title", 28), Column("Page", 40)
LINK = Column("Link text", 22), Column("Link", 40)
PLACE = Column("Where", 24), Column("Times on page", 16), Column("Owner", 16)
TO_FIX_COLUMNS = (
    *PAGE,
    *LINK,
    Column("Severity", 11),
    Column("What to do", 60),
    Column("Suggestion", 36),
    Column("Kind", 12),
    Column("Redirects to", 30),
    *PLACE,
)
REDIRECT_COLUMNS = (
    *PAGE,
    *LINK,
    Column("Redirects to", 36),
    Column("Redirect", 12),
    Column("Steps", 9),
    Column("What to do", 60),
    Column("Suggestion", 36),
    *PLACE,
)
PAGE_COLUMNS = (
    *PAGE,
    Column("Broken links", 15),
    Column("Clicks from the start", 22),
    Column("Pages that link here", 22),
    Column("Links out", 12),
    Column("Hidden from search", 21),
    Column("In the sitemap", 17),
    Column("Canonical address", 36),
    Column("Size in kB", 13),
    Column("Seconds", 11),
    Column("Owner", 16),
)
ABOUT_COLUMNS = Column("Subject", 22), Column("This run", 140)
KIND_NAMES: dict[str, str] = {LinkType.PAGE: "Link", LinkType.OTHER: "Link", LinkType.CONTACT: "Mail or phone"}
YES_OR_NO = {True: "Yes", False: "No", None: None}


class OnPage(NamedTuple):
    link: LinkRecord  # the first
    times: int
    title: str | None
    chain: list[tuple[int, str]]


def write(run: Run, file: BinaryIO) -> None:
    tables, gaps = Tables(run), run.info.gaps
    banner = f"{PARTIAL}, so more may be broken than is listed here. {' '.join(gaps)}" if gaps else ""
    gather(run, f"SELECT id FROM judged_refs WHERE ({TO_FIX}) OR ({REDIRECTING})")
    with workbook(file) as book:
        to_fix = book.add_table("To fix", TO_FIX_COLUMNS, tables.to_fix(), banner)
        book.add_table("Redirects", REDIRECT_COLUMNS, tables.redirects())
        book.add_table("Pages", PAGE_COLUMNS, tables.pages())
        book.add_table("About", ABOUT_COLUMNS, tables.about(to_fix))


@lru_cache(4096)
def _what_to_do(reason: str, url: str, suggestion: str | None) -> str:
    """
    >>> _what_to_do("refused", "http://a.test/", "https://a.test/")
    'No server listens at this host and port. The scheme differs. Use the suggested address.'
    """
    message = Reason(reason).message
    return f"{message} {advice(suggestion, url)} the suggested address." if suggestion else message


def _where(link: LinkRecord) -> str | None:
    if link.source_file or link.file:
        return link.place
    return f"{line_word(link.page)} {link.line}" if link.line else None


class Tables:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._own_hosts = {url.hostname for url in map(parse, run.info.start) if url}
        self._address = lru_cache(4096)(self._as_address)  # Most addresses come again and again.

    def _as_address(self, url: str | None) -> Address | None:
        if not url:
            return None
        if url.startswith(REPOSITORY_URL):
            return Address(url, with_file_names(url))
        text = readable(url, self._own_hosts)
        return Address(url, text[len(origin_of(text)) :] if is_placeholder(text) else text)

    def _on_pages(self, where: str) -> Iterator[OnPage]:
        rows, again = tee(self._run.db.execute(ONCE_A_PAGE.format(where=where)))
        links = records(self._run.db, ((row[0], None) for row in again))
        for link, (_, times, title, chain) in zip(links, rows, strict=True):
            yield OnPage(link, times, title, json.loads(chain) if chain else [])

    def _start_of_row(self, link: LinkRecord, title: str | None) -> tuple[Cell, ...]:
        return title, self._address(link.page), link.text, self._address(link.url)

    def _advice(self, link: LinkRecord) -> tuple[Cell, ...]:
        # The message of a link that has moved already says what its suggestion is.
        explained = None if link.reason == Reason.MOVED else link.suggestion
        return _what_to_do(link.reason, link.url, explained), self._address(link.suggestion)

    def to_fix(self) -> Iterator[tuple[Cell, ...]]:
        for link, times, title, chain in self._on_pages(TO_FIX):
            yield (
                *self._start_of_row(link, title),
                link.verdict.capitalize(),
                *self._advice(link),
                KIND_NAMES.get(link.type) or link.type.capitalize(),
                self._address(chain[-1][1]) if chain else None,
                *(_where(link), times, link.owner),
            )

    def redirects(self) -> Iterator[tuple[Cell, ...]]:
        for link, times, title, chain in self._on_pages(REDIRECTING):
            is_permanent = all(status in PERMANENT_REDIRECTS for status, _ in chain)
            yield (
                *self._start_of_row(link, title),
                *(self._address(chain[-1][1]), "Permanent" if is_permanent else "Temporary", len(chain)),
                *self._advice(link),
                *(_where(link), times, link.owner),
            )

    def pages(self) -> Iterator[tuple[Cell, ...]]:
        for page in page_records(self._run):
            yield (
                *(page.title, self._address(page.url), page.broken),
                *("No way leads here" if page.orphan else page.depth, page.inlinks, page.outlinks),
                *(YES_OR_NO[page.noindex], YES_OR_NO[page.in_sitemap], self._address(page.canonical)),
                *(None if page.size is None else round(page.size / 1000, 1), page.time, page.owner),
            )

    def about(self, to_fix: int) -> Iterator[tuple[Cell, Cell]]:
        info = self._run.info
        yield "Site", info.folder or self._address(info.start[0])
        yield "Checked", date(info.started)
        if self._run.owner:
            yield "Owner", f"Only the pages of {self._run.owner} are listed."
        yield "Covered", f"{count(info.pages, 'page')} with {count(info.links, 'link')}"
        yield "To fix", count(to_fix, "row")
        if unverified := int(self._run.db.execute(UNVERIFIED_LINKS).fetchone()[0]):
            yield "Not listed", f"We could not tell whether {count(unverified, 'link')} would work for a visitor."
        yield from (("Not fully checked", gap) for gap in info.gaps)
        yield from (("Good to know", note) for note in info.notes)
