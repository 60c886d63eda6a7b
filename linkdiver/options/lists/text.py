"""Cuts a text file into rows and cells. An address may itself hold a comma, a semicolon or a space."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from linkdiver.errors import InputError
from linkdiver.options.lists.cells import HEADING, PLAIN_ADDRESS, STATUS, is_address, tidy

Row = tuple[int, list[str]]  # its line, and its cells
SEPARATORS = "\t,;|"
SAMPLED_LINES = 500
DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)  # Excel reads and writes this first line.
COMMENT = re.compile(r"\s*#(?![0-9,;\t|])")  # A column of row numbers may be headed "#".
REMARK = re.compile(r"\s+#(\s.*)?$")
LINE = re.compile(r"[^\r\n]*(?:\r*\n|\r)|[^\r\n]+")
OTHER_FORMAT = re.compile(r'\s*(<[?!]|<(urlset|sitemapindex|html)|[{\[]\s*["{\[]|%PDF|\{\\rtf)')


@dataclass
class Text:
    lines: list[str]
    separator: str | None

    def __iter__(self) -> Iterator[Row]:
        if not self.separator:
            yield from enumerate(map(_words, self.lines), 1)
            return
        reader, line = csv.reader(self.lines, delimiter=self.separator, skipinitialspace=True, strict=True), 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(f"line {line} has a quotation mark that does not enclose a cell; remove it") from None


def read_text(content: bytes, is_table: bool) -> Text:
    """`is_table` says that the file's name promises separators."""
    # Bytes of another encoding do no harm outside the addresses, which are looked at later.
    text = content.decode(json.detect_encoding(content), "replace")
    if OTHER_FORMAT.match(text) or "\0" in text.rstrip("\0"):
        raise InputError("this is not text, CSV, TSV or a workbook; for a sitemap, check its site with --sitemap")
    lines = ["" if COMMENT.match(line) else line for line in LINE.findall(text.rstrip("\0"))]
    if lines and (declared := DECLARED.fullmatch(lines[0])):
        return Text(["", *lines[1:]], declared[1])
    sample = lines[:SAMPLED_LINES] + lines[SAMPLED_LINES :: len(lines) // SAMPLED_LINES + 1]
    return Text(lines, separator_of([line for line in sample if line.strip()], is_table))


def _words(line: str) -> list[str]:
    """The cells of a line without separators: its addresses, and any status.

    >>> _words("Redirect 301 /a /b"), _words("/a -> /b;"), _words("/a b.pdf  # lost"), _words("- /a")
    (['/a', '/b', '301'], ['/a', '/b', ''], ['/a b.pdf'], ['/a', '', ''])
    """
    if " " not in (line := line.strip()) and "\t" not in line:
        return [line.replace('""', '"') if line.startswith('"') else line]
    words = list(map(tidy, (line := REMARK.sub("", line)).removesuffix(";").split()))
    status = next((word for word in words if STATUS.fullmatch(word)), "")
    if not any(map(PLAIN_ADDRESS.match, words[1:])) and not (status and words[1:] == [status]):
        return [re.split(r"\s{2,}|\t", line)[0]]
    addresses = list(filter(PLAIN_ADDRESS.match, words))
    is_sentence = len(words) > len(addresses) + 3 and not PLAIN_ADDRESS.match(words[0])
    if is_sentence or any(word.startswith(("^", "~")) for word in words):  # The marks begin a server's regexp.
        return [line]
    return [*addresses, *[""] * (2 - len(addresses)), status]


def _cells(line: str, separator: str) -> list[str]:
    return list(
        map(tidy, next(csv.reader([line[:100_000].rstrip("\r\n")], delimiter=separator, skipinitialspace=True)))
    )


def separator_of(lines: list[str], is_table: bool) -> str | None:
    """A character separates cells if it stands before an address, or cuts the header and most rows alike.

    >>> separator_of(["URL;Clicks", "/a,b;1,5"], False), separator_of(["/a,b", "/c", "/d;e"], True)
    (';', None)
    """
    scores, doubtful = {}, None
    for separator in SEPARATORS:
        rows = [_cells(line, separator) for line in lines]
        is_one = PLAIN_ADDRESS.match if any(PLAIN_ADDRESS.match(cell) for row in rows for cell in row) else is_address
        if not (data := [row for row in rows if any(map(is_one, row))]):
            continue
        if all(any(map(PLAIN_ADDRESS.match, cell.split()[1:])) for row in data for cell in row if is_one(cell)):
            continue  # Spaces stand between the addresses, as in a rule of nginx's.
        header = rows[first - 1] if (first := rows.index(data[0])) else []
        cut = [row for row in data if len(row) > 1]
        later = sum(any(map(is_one, row[1:])) for row in cut)
        is_headed = len(header) > 1 and any(map(HEADING.search, header))
        is_alone = len(header) == 1 and len(header[0].split()) == 1 and HEADING.search(header[0])
        has_words = any(not cell or " " in cell for row in cut for cell in row[1:])
        is_regular = len(cut) > 0.8 * len(data) and not is_alone
        if separator == "\t" and (later or is_headed or is_regular):
            return separator
        if (cut and is_headed) or 4 * later >= len(data) or (is_regular and (is_table or has_words or header[1:])):
            addresses = [cell for row in data for cell in row if is_one(cell)]
            scores[separator] = is_headed, len(addresses), -sum(map(len, addresses))
        elif is_regular and len(cut) > 1:
            doubtful = separator
    if doubtful and not scores:
        raise InputError(
            f"it is unclear whether '{doubtful}' is part of the addresses or separates columns; "
            f"add a first line that says `URL` if it is part of them, or else `sep={doubtful}`"
        )
    return max(scores, key=scores.__getitem__, default=None)
