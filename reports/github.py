"""Workflow commands, which GitHub Actions shows as annotations."""

from typing import TextIO

from linkdiver.model.printable import printable
from linkdiver.query import Results

from .alert import PARTIAL, Level, level_of, message_of, partial_message, source_path

COMMANDS = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "notice", Level.NONE: "notice"}
IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def _command(level: Level, message: str, **properties: object) -> str:
    pairs = (f"{name}={printable(str(value)).translate(IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::{COMMANDS[level]} {','.join(pairs)}::{printable(message).replace('%', '%25')}\n"


def write(results: Results, stream: TextIO) -> None:
    info = results.run.info
    stream.writelines(_command(Level.ERROR, partial_message(gap), title=PARTIAL) for gap in info.gaps)
    for link in results:
        level, message, title = level_of(link), message_of(link), f"{link.verdict} link ({link.reason})"
        if link.file:
            file = source_path(info.folder, link.file)
            stream.write(_command(level, message, file=file, line=link.line, title=title))
        else:
            stream.write(_command(level, f"{message} (on {link.place})", title=title))
