"""The change to a file, as `git apply` and `patch -p1` read it."""

import os
import re
from collections.abc import Iterator

CONTEXT = 3
LINE = re.compile(rb"[^\n]*\n|[^\n]+")
NEEDS_QUOTES = re.compile(rb'[\0-\x1f"\\\x7f]')


def _header(mark: bytes, name: bytes) -> bytes:
    if NEEDS_QUOTES.search(name):
        return b'%s "%s"\n' % (mark, NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name))
    return b"%s %s%s\n" % (mark, name, b"\t" * (b" " in name))


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line if line.endswith(b"\n") else mark + line + b"\n\\ No newline at end of file\n"


def unified_diff(name: str, before: bytes, after: bytes) -> Iterator[bytes]:
    """Mending keeps each line in its place, so they are compared in pairs. difflib's search would be quadratic."""
    old, new = LINE.findall(before), LINE.findall(after)
    hunks: list[list[int]] = []
    for changed in (number for number, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1]):
        if hunks and changed - hunks[-1][-1] <= 2 * CONTEXT + 1:
            hunks[-1].append(changed)
        else:
            hunks.append([changed])
    path = os.fsencode(name).lstrip(b"/")
    yield from (_header(b"---", b"a/" + path), _header(b"+++", b"b/" + path))
    for hunk in hunks:
        done, end = max(hunk[0] - CONTEXT, 0), min(hunk[-1] + CONTEXT + 1, len(old))
        yield b"@@ -%d,%d +%d,%d @@\n" % (2 * (done + 1, end - done))
        for changed in hunk:
            yield from _marked(b" ", old[done:changed])
            yield from (*_marked(b"-", [old[changed]]), *_marked(b"+", [new[changed]]))
            done = changed + 1
        yield from _marked(b" ", old[done:end])
