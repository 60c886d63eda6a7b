"""Reads a list of sites: plain, ranked as Alexa's and Cisco's are, or a table with a header, as Majestic's is."""

import csv
import io
import logging
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import webencodings

from linkdiver.errors import InputError, prefix_errors
from linkdiver.model import urls

logger = logging.getLogger(__name__)

MOST_BYTES = 256 * 2**20  # Majestic's million is a third of this
HEADINGS = 10  # lines that may come before the first site
COLUMN_NAME = re.compile(r"(web ?)?(url|origin|domain|host|site)([ _-]?(name|url))?s?", re.IGNORECASE)
COMMENT = re.compile(r"\s*#(?![,;\t|]|[A-Z/0]+[!?]?([,;\t|]|$))")  # not a column named #, nor a spreadsheet's #N/A
RANK = re.compile(r"[0-9]+[.)]?")
RANKED = re.compile(r"\s*[0-9]+[,;\t|]")
URL_WITH_PATH = re.compile(r"https?://[^/,;\s]+/[^,;\s]\S*", re.IGNORECASE)  # its commas are no separators
ENTRY = re.compile(r"(https?://|//)?([^\s/?#@\\]+)([/?#]\S*)?", re.IGNORECASE)
HOST = re.compile(r"\[.+\]|([-_a-z0-9]+\.)*[-_a-z0-9]+\.?")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


class Listed(NamedTuple):
    hostname: str
    start: str


def read_site_list(file: Path, top: int | None = None) -> list[Listed]:
    """The first `top` sites, each once."""
    try:
        with prefix_errors(file):
            text, _ = webencodings.decode(_content(file), "utf-8")
            sites = list(islice(parse(text), top))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror or error}") from None
    if not sites:
        raise InputError(f"{file} lists no site; expected a host such as example.com on each line")
    return sites


def _content(file: Path) -> bytes:
    with file.open("rb") as opened:
        content = opened.read(MOST_BYTES + 1)
    if content.startswith(b"PK\x03\x04"):
        content = _unzipped(content)
    if len(content) > MOST_BYTES:
        raise ValueError(f"a site list may hold at most {MOST_BYTES >> 20} MB")
    return content


def _unzipped(content: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name for name in archive.namelist() if not re.search(r"/$|^__MACOSX/|(^|/)\.", name)]
            if len(names) == 1:
                with archive.open(names[0]) as member:
                    return member.read(MOST_BYTES + 1)
    except ZIP_ERRORS as error:
        raise ValueError(f"cannot unpack it: {error}") from None
    raise ValueError(f"expected a .zip of one list, not of {len(names)} files; save a spreadsheet as CSV")


def parse(text: str) -> Iterator[Listed]:
    """Raises ValueError, naming the line, for one that is neither a site nor a heading above the first site."""
    seen: set[str] = set()
    header: list[str] = []
    for place, line in enumerate(io.StringIO(text, newline=None), 1):
        cells = _cells(line.strip(" \n\ufeff"), is_table=len(header) > 1)
        if not any(cells) or COMMENT.match(line):
            continue
        if found := _sites(cells, _column(header) if len(header) > 1 else None):
            if len({site.start for site in found}) > 1:
                raise ValueError(f"line {place} holds several hosts; list one a line, or name a column `Domain`")
            if found[0].hostname not in seen:
                seen.add(found[0].hostname)
                yield found[0]
        elif _column(cells) is not None:
            header = cells
        elif seen or place > HEADINGS or RANKED.match(line):
            raise ValueError(f"line {place} is not a host: {_quoted(line)}")
        else:
            logger.warning("Line %d is not a host, and is taken for a title: %s", place, _quoted(line))


def _quoted(line: str) -> str:
    return repr(urls.as_shown(line.strip())[:80]) + " (a survey takes no logins)" * ("@" in line)


def _cells(line: str, is_table: bool) -> list[str]:
    if not is_table and URL_WITH_PATH.fullmatch(line):
        return [line.rstrip(",;")]
    separator = re.search(r"[,;\t|]", re.sub(r'"[^"]*"', "", line) if '"' in line else line)
    if not separator:
        rank, _, rest = line.strip().partition(" ")
        cells = [rank, rest] if rest and RANK.fullmatch(rank) else [line]
    elif '"' in line and len(line) < csv.field_size_limit():
        cells = next(csv.reader([line], delimiter=separator[0], skipinitialspace=True))
    else:
        cells = line.split(separator[0])
    return [cell.strip().strip("\"'") for cell in cells]


def _column(header: list[str]) -> int | None:
    return next((place for place, name in enumerate(header) if COLUMN_NAME.fullmatch(name)), None)


def _sites(cells: list[str], column: int | None) -> list[Listed]:
    is_ranked = bool(RANK.fullmatch(cells[0]))
    candidates = cells[is_ranked:] if column is None else cells[column : column + 1]
    # A lone word is more likely a slip or a title than a host, but Cisco's list does rank some.
    words_count = is_ranked and len(cells) == 2
    return [site for cell in candidates if (site := _listed(cell, words_count))]


def _listed(cell: str, words_count: bool) -> Listed | None:
    if not (entry := ENTRY.fullmatch(cell)):
        return None
    scheme = (entry[1] or "").lower().rstrip("/") or "http:"
    authority, rest = entry[2].lower(), (entry[3] or "").partition("#")[0]
    url = urls.parse(f"{scheme}//{authority}{rest}")
    if not url or not HOST.fullmatch(url.hostname) or not cell.isprintable() or authority.endswith(":"):
        return None
    if url.hostname.replace(".", "").isdigit() and not authority.startswith(url.hostname):
        return None  # a number such as 1.5, which the URL standard would read as an address
    if not (words_count or entry[1] or re.search(r"\..|:", authority) or authority == "localhost"):
        return None
    return Listed(authority if url.href == f"{url.origin}/" else url.href, url.href)
