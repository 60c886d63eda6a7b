"""Changes the links of one file, and nothing else in it."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from linkdiver.mending.escaping import escaped
from linkdiver.source.file import SourceFile
from linkdiver.source.readers.spelling import Spelling

Changes = dict[Spelling, tuple[str, str]]  # each new href, and the text that spells it


def spelled(file: SourceFile, spelling: Spelling, href: str) -> str | None:
    """The text to put in a spelling's place. One that is wrapped over several lines is left to a person."""
    old = file.text[spelling.start : spelling.end]
    new = None if "\n" in old or "\r" in old else escaped(href, spelling.syntax, spelling.href, old)
    if new and file.encoding != "utf-8" and not new.isascii():  # Only the old letters are known to fit the file.
        return new if set(new) - set(old) <= set(map(chr, range(128))) else escaped(href, spelling.syntax)
    return new


def edited(file: SourceFile, changes: Changes) -> SourceFile | None:
    """Returns None unless the result, read again, has just the links meant."""
    pieces, done = [], 0
    for spelling in sorted(changes, key=lambda each: each.start):
        pieces += [file.text[done : spelling.start], changes[spelling][1]]
        done = spelling.end
    after = file.with_text("".join(pieces) + file.text[done:])
    meant = [unquote(changes[each][0] if each in changes else each.href) for each in file.spellings]
    has_same_lines = after.content.count(b"\n") == file.content.count(b"\n")
    return after if has_same_lines and [unquote(each.href) for each in after.spellings] == meant else None


def safe_among(file: SourceFile, changes: Changes) -> Changes:
    """Halves the changes until each part can be made, so that a bad one holds back no other."""
    if not changes or edited(file, changes):
        return changes
    items, middle = list(changes.items()), len(changes) // 2
    return {**safe_among(file, dict(items[:middle])), **safe_among(file, dict(items[middle:]))} if middle else {}


def replace_file(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old content or the new one. The file keeps its mode and, if it can, its owner."""
    old = path.stat()
    descriptor, name = tempfile.mkstemp(prefix=".linkdiver-", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with suppress(PermissionError):
                os.fchown(descriptor, old.st_uid, old.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
