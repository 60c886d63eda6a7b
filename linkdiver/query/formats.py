"""The formats that a query's results can be written in."""

from io import TextIOWrapper
from pkgutil import resolve_name
from typing import Any, TextIO

from linkdiver.query import Rows

PLAIN = ("text", "json", "jsonl", "csv", "markdown")  # These take any kind of row, and the others only links.
NAMES = (*PLAIN, "junit", "sarif", "github")
LINKS_ONLY = ("jsonl", "csv")  # these have no place to say that a run was partial


def write(name: str, results: Rows[Any], stream: TextIO) -> None:
    if isinstance(stream, TextIOWrapper):
        # Text is for the terminal, whatever its encoding. The programs that read the other formats expect UTF-8.
        # With PYTHONUNBUFFERED, which many containers set, each line would be a system call.
        stream.reconfigure(encoding=None if name == "text" else "utf-8", errors="backslashreplace", write_through=False)
    resolve_name(f"linkdiver.reports.{name}:write")(results, stream)
