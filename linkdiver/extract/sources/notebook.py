"""The Markdown cells of a Jupyter notebook. A link's line is that of the notebook's own file."""

import re
from collections.abc import Iterator

from msgspec import Raw, Struct, json

from linkdiver.extract.markdown import Scan
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Reference, Resolver
from linkdiver.extract.sources.github import anchors_of, references_of
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.model import Document

STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')


class Notebook(Struct):
    cells: list[Raw]


class Cell(Struct):
    cell_type: str
    source: Raw = Raw(b'""')  # one string, or a list of them


def _markdown_cells(data: bytes) -> Iterator[tuple[str, list[int]]]:
    """Each cell's text, and the file's line for each of its lines."""
    line, counted, end = 1, 0, 0
    for raw in map(bytes, json.decode(data, type=Notebook).cells):
        start = data.index(raw, end)
        end, cell = start + len(raw), json.decode(raw, type=Cell)
        if cell.cell_type != "markdown":
            continue
        start, source = start + raw.index(bytes(cell.source)), bytes(cell.source)
        parts: list[str] = []
        lines: list[int] = []
        for string in STRING.finditer(data, start, start + len(source)):
            line += data.count(b"\n", counted, counted := string.start())
            part = json.decode(string[0]).replace("\r\n", "\n").replace("\r", "\n")
            goes_on = bool(parts) and not parts[-1].endswith("\n")
            lines += [line] * (part.removesuffix("\n").count("\n") + 1 - goes_on) * bool(part)
            parts += [part] * bool(part)
        yield "".join(parts), lines


def read_notebook(order: ParseOrder, resolver: Resolver) -> Document:
    text, headings, ids = text_of(order), list[str](), list[str]()
    references: list[Reference] = []
    for source, lines in _markdown_cells(text.encode()):
        scan = Scan(source, has_math=True)
        references += [(href, kind, lines[(line or 1) - 1], words) for href, kind, line, words in references_of(scan)]
        headings += scan.headings
        ids += scan.ids
    ids += [heading.replace(" ", "-") for heading in headings]  # These are Jupyter's own anchors.
    return page_of(order, resolver, text, lambda: references, anchors_of(headings, ids), next(iter(headings), None))
