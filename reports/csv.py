"""A table for a spreadsheet, with a column for each field of a link."""

import csv
from functools import lru_cache
from typing import TextIO

from linkdiver.model.printable import printable
from linkdiver.query import LinkRecord, Results

FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # some spreadsheets take the full-width signs too


@lru_cache(4096, typed=True)  # most values repeat
def cell(value: object) -> object:
    """
    >>> cell("=1+1"), cell("1+1"), cell(True), cell(404)
    ("'=1+1", '1+1', 'true', 404)
    """
    if isinstance(value, str):
        return printable(f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value)
    return str(value).lower() if isinstance(value, bool) else value


def write(results: Results, stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(LinkRecord._fields)
    writer.writerows(map(cell, link) for link in results)
