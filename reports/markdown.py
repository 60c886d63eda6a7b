"""GitHub-flavoured Markdown, cut to fit a CI job's summary."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TextIO

from linkdiver.model.pdf_places import line_word
from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query import Group, LinkRecord, PageRecord, Rows
from linkdiver.query.change_record import ChangeRecord

from .alert import PARTIAL
from .page_notes import measures_of, notes_on

MAX_BYTES = 1_000_000  # GitHub drops a summary that is over 1 MiB
MAX_LINKS = 1000
LINKS_PER_GROUP = 10  # once there are too many for all, so that the first group does not crowd out the rest
MAX_CELL = 300

PAGES_HEAD = (
    "\n| Page | Title | Depth | Inlinks | Outlinks | Size | Time | Notes |\n|---|---|--:|--:|--:|--:|--:|---|\n"
)
LINKS_HEAD = "\n| Verdict | Status | URL | Where | Text | Suggestion |\n|---|--:|---|---|---|---|\n"
PLAIN_WEB_URL = re.compile(r"https?://[\w.~:/?#@!$&'()*+,;=%\[\]-]+", re.ASCII)


def _code(text: str) -> str:
    """A code span, the one place where Markdown gives no character a meaning."""
    text = printable(text if len(text) <= MAX_CELL else text[:MAX_CELL] + "…")
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return text and f"{fence}{padding}{text}{padding}{fence}"


def _address(url: str) -> str:
    if (file := with_file_names(url)) != url:
        return _code(file)
    return f"<{url}>" if len(url) <= MAX_CELL and PLAIN_WEB_URL.fullmatch(url) else _code(url)


def _link_cells(link: LinkRecord) -> tuple[str, ...]:
    verdict = ", ".join(dict.fromkeys(filter(None, (link.verdict, link.reason, link.state))))
    status = "" if link.status_code is None else str(link.status_code)
    on_page = _address(link.page) + (f" {line_word(link.page)} {link.line}" if link.line else "")
    where = _code(link.place) if link.file or link.source_file else on_page
    return verdict, status, _address(link.url), where, _code(link.text), _address(link.suggestion or "")


def _page_cells(page: PageRecord) -> tuple[str, ...]:
    counts = ("" if number is None else str(number) for number in (page.depth, page.inlinks, page.outlinks))
    name = _code(page.file) if page.file else _address(page.url)
    return name, _code(page.title or ""), *counts, *measures_of(page), _code(", ".join(notes_on(page)))


def _change_cells(row: ChangeRecord) -> tuple[str, ...]:
    return _code(row.path), row.change, *map(_code, row.in_words)


TABLES: dict[str, tuple[str, Callable[[Any], tuple[str, ...]]]] = {
    "link": (LINKS_HEAD, _link_cells),
    "page": (PAGES_HEAD, _page_cells),
    "change": ("\n| Path | Change | Old | New |\n|---|---|---|---|\n", _change_cells),
}


def _rows(results: Rows[Any]) -> Iterator[str]:
    """Yields a row for each record. The first row of a table comes with the table's heading."""
    table_head, cells_of = TABLES[results.kind.noun]
    sections: Iterable[tuple[Group | None, Iterable[Any]]] = results.sections()
    if results.query.grouping and results.shown == results.count > MAX_LINKS:
        sections = results.samples(MAX_LINKS, max(LINKS_PER_GROUP, MAX_LINKS // results.group_count))
    for group, records in sections:
        head = (f"\n### {_code(group.label)}: {group.summary}\n" if group else "") + table_head
        for record in records:
            yield head + "| " + " | ".join(cell.replace("|", r"\|") for cell in cells_of(record)) + " |\n"
            head = ""


def write(results: Rows[Any], stream: TextIO) -> None:
    info, query = results.run.info, results.query.text
    title = f"⚠️ {PARTIAL}" if results.gaps else f"{results.kind.noun.title()}s"
    top = f"## {title}: {results.header}\n"
    top += "".join(f"\n> {_code(gap)}\n" for gap in results.gaps)
    top += f"\nSite: {_code(info.folder) if info.folder else ', '.join(map(_address, info.start[:5]))}"
    top += f" · Query: {_code(query)}\n" if query.strip() else "\n"
    top += "".join(f"\n{_code(note)}\n" for note in results.notes)
    stream.write(top)
    size, shown = len(top.encode()), 0
    for row in islice(_rows(results), MAX_LINKS):
        if (size := size + len(row.encode())) > MAX_BYTES:
            break
        stream.write(row)
        shown += 1
    if shown < results.count:
        command = f"linkdiver {results.kind.command}"
        stream.write(f"\nShowing {shown} of {results.count}. `{command}` with `--format csv` lists them all.\n")
