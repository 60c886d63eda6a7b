"""One JSON object for each row, a line each."""

from typing import Any, TextIO

from linkdiver.query import Rows

from .json import line_of


def write(results: Rows[Any], stream: TextIO) -> None:
    stream.writelines(f"{line_of(row._asdict())}\n" for row in results)
