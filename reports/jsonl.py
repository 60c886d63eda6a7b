"""One JSON object for each link, a line each."""

from typing import TextIO

from linkdiver.query import Results

from .json import line_of


def write(results: Results, stream: TextIO) -> None:
    stream.writelines(f"{line_of(link._asdict())}\n" for link in results)
