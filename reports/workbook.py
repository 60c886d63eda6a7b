"""Writes tables as the sheets of an Excel file, a row at a time and within Excel's limits. No cell is a formula."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, count, islice
from shutil import copyfileobj
from typing import Any, BinaryIO, NamedTuple

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from linkdiver.model.printable import printable
from linkdiver.scratch import Scratch

from .wording import is_linkable

MOST_ROWS = 1_048_576  # of a sheet
MOST_HYPERLINKS = 65_530  # of a sheet. They stay in memory, so all the sheets of a table share this many.
MOST_CHARACTERS = 16_000  # A cell holds 32,767 UTF-16 units, and a character may take two.
LONGEST_HYPERLINK = 690  # Excel takes 2,079 characters, and escaping may make three of one.
LINE_HEIGHT, MOST_HEIGHT = 15, 409  # in points


class Address(NamedTuple):
    url: str
    text: str


class Column(NamedTuple):
    title: str
    width: int  # in characters


Cell = str | int | float | Address | None


def _text(value: str) -> str:
    text = printable(value)
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}…"


def _can_be_opened(url: str) -> bool:
    return len(url) <= LONGEST_HYPERLINK and url.isascii() and url.isprintable() and is_linkable(url)


class Workbook:
    def __init__(self, book: Any) -> None:
        self._book = book
        # With the prefix, a text such as =1+1 stays a text even after someone has edited its cell.
        text = {"valign": "top", "text_wrap": True, "quote_prefix": True}
        self._plain = book.add_format(text)
        self._link = book.add_format(text | {"font_color": "#14629C", "underline": 1})
        self._number = book.add_format({"valign": "top", "align": "center"})
        self._header = book.add_format({"bold": True, "font_color": "#FFFFFF", "bg_color": "#16517A"})
        self._banner = book.add_format(text | {"bold": True, "bg_color": "#FCE9C2"})
        self._hyperlinks = 0

    def add_table(self, name: str, columns: Sequence[Column], rows: Iterable[Sequence[Cell]], banner: str = "") -> int:
        """Returns the number of rows. Those that a sheet has no room for go on in `NAME 2`."""
        rest, total, self._hyperlinks = iter(rows), 0, 0
        header = 1 if banner else 0
        for number in count(1):
            sheet = self._add_sheet(name if number == 1 else f"{name} {number}", columns, banner)
            last = header
            for last, row in enumerate(islice(rest, MOST_ROWS - header - 1), header + 1):
                self._write_row(sheet, last, row)
            sheet.autofilter(header, 0, last, len(columns) - 1)
            total += last - header
            if (following := next(rest, None)) is None:
                break
            rest = chain([following], rest)
        return total

    def _add_sheet(self, name: str, columns: Sequence[Column], banner: str) -> Any:
        sheet, header = self._book.add_worksheet(name), 1 if banner else 0
        sheet.set_default_row(2 * LINE_HEIGHT)  # LibreOffice does not fit a row to its text when it opens a file.
        sheet.set_row(header, LINE_HEIGHT + 5)
        if banner:
            under_it = columns[:4]  # A wider banner would run off the screen.
            lines = 1 + len(banner) // sum(column.width for column in under_it)
            sheet.set_row(0, min(LINE_HEIGHT * (lines + 1), MOST_HEIGHT))
            sheet.merge_range(0, 0, 0, len(under_it) - 1, "", self._banner)
            sheet.write_string(0, 0, _text(banner), self._banner)
        for index, column in enumerate(columns):
            sheet.set_column(index, index, column.width)
            sheet.write_string(header, index, column.title, self._header)
        sheet.freeze_panes(header + 1, 0)
        sheet.repeat_rows(header)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def _write_row(self, sheet: Any, number: int, row: Sequence[Cell]) -> None:
        # The sheet's own `write` guesses a value's type, so it would make formulas and links of a site's text.
        for index, value in enumerate(row):
            if isinstance(value, Address):
                if self._hyperlinks < MOST_HYPERLINKS and _can_be_opened(value.url):
                    self._hyperlinks += 1
                    sheet.write_url(number, index, value.url, self._link, _text(value.text))
                    continue
                value = value.text
            if isinstance(value, str):
                if value:
                    sheet.write_string(number, index, _text(value), self._plain)
            elif value is not None:
                sheet.write_number(number, index, value, self._number)


@contextmanager
def workbook(file: BinaryIO) -> Iterator[Workbook]:
    with Scratch() as folder:
        # The archive is made apart, since one that is cut off by a closed pipe would complain as Python exits.
        archive = folder / "book.xlsx"
        book = xlsxwriter.Workbook(archive, {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True})
        yield Workbook(book)
        try:
            book.close()
        except FileCreateError as error:  # The caller has words for a full disk, if it gets the OSError.
            raise error.args[0] from None
        with archive.open("rb") as made:
            copyfileobj(made, file)
