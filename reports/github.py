"""Workflow commands, which GitHub Actions shows as annotations."""

from collections import defaultdict
from contextlib import ExitStack
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO, TextIO

from linkdiver.model.printable import printable
from linkdiver.query import LinkRecord, Results

from .alert import PARTIAL, Level, level_of, message_of, partial_message
from .annotations import Rank, file_and_line, ranked

COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice", Level.NONE: "notice"}
IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
IN_MEMORY = 2**18  # bytes


def _command(level: Level, message: str, **properties: object) -> str:
    pairs = (f"{name}={printable(str(value)).translate(IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{COMMANDS[level]} {','.join(pairs)}::{printable(message).replace('%', '%25')}\n"


def _annotation(link: LinkRecord, folder: str | None) -> str:
    level, message, title = level_of(link), message_of(link), f"{link.verdict} link ({link.reason})"
    file, line = file_and_line(link, folder)
    if file:
        return _command(level, message, file=file, line=line, title=title)
    return _command(level, f"{message} (on {link.place})", title=title)


def write(results: Results, stream: TextIO) -> None:
    """GitHub shows ten annotations of each level, so every problem gets one before any gets a second."""
    info = results.run.info
    stream.writelines(_command(Level.ERROR, partial_message(gap), title=PARTIAL) for gap in info.gaps)
    with ExitStack() as files:
        # There may be millions of links, so they wait in files.
        waiting: defaultdict[Rank, IO[str]] = defaultdict(
            lambda: files.enter_context(SpooledTemporaryFile(IN_MEMORY, "w+", encoding="utf-8"))
        )
        for rank, link in ranked(results):
            waiting[rank].write(_annotation(link, info.folder))
        for rank in sorted(waiting):
            waiting[rank].seek(0)
            copyfileobj(waiting[rank], stream)
