"""A table for a spreadsheet, with a column for each field of a row."""

import csv
from functools import lru_cache
from typing import Any, TextIO

from linkdiver.model.printable import printable
from linkdiver.query import Rows

FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")  # some spreadsheets take the full-width signs too


@lru_cache(4096, typed=True)  # most values repeat
def cell(value: object) -> object:
    """
    >>> cell("=1+1"), cell("1+1"), cell(True), cell(404)
    ("'=1+1", '1+1', 'true', 404)
    """
    if isinstance(value, str):
        return printable(f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value)
    if isinstance(value, tuple):  # a chain of redirects
        return printable(" ".join(f"{status} {url}" for status, url in value))
    return str(value).lower() if isinstance(value, bool) else value


def write(results: Rows[Any], stream: TextIO) -> None:
    writer = csv.writer(stream)
    writer.writerow(results.columns)
    writer.writerows(map(cell, row) for row in results)
