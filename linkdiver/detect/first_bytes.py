"""Tells what a body is from its first bytes, whatever its label says."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from linkdiver.model.content import Start
from linkdiver.model.limits import FIRST_BYTES

# A format counts if any browser shows it.
IMAGE = re.compile(
    rb"""\x89PNG | \xff\xd8\xff | GIF8[79]a | RIFF....WEBP | BM | \0\0[\1\2]\0  # the last is ICO and CUR
       | ....ftyp | \xff\x0a | \0\0\0\x0c(JXL|jP) | II[*\xbc] | MM\0\*  # AVIF and HEIC, JPEG XL and 2000, TIFF""",
    re.DOTALL | re.VERBOSE,
)
LFS_POINTER = b"version https://git-lfs.github.com/spec/"
PROLOG = re.compile(rb"(?:\s+|<!--.*?-->|<\?.*?>)*+", re.DOTALL)
PAGE = re.compile(rb"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
SVG = re.compile(rb"<(!doctype\s+|\w+:)?svg[\s>/]", re.IGNORECASE)
BARE_SVG = re.compile(rb"""<svg(?:(?!xmlns\s*=)[^>"']|"[^"]*"|'[^']*')*+>""")
TAG = re.compile(rb"<(?!!--)[!a-zA-Z]")
LONGEST_NAME = len(b"<!doctype html>")


def as_utf8(body: bytes) -> bytes:
    """Text without its byte order mark, in an encoding that keeps ASCII as it is."""
    if body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return body.decode("utf-16", "replace").encode()
    return body.removeprefix(BOM_UTF8)


def start_of(body: bytes, is_whole: bool) -> Start | None:
    """None if these bytes are too few to tell.

    >>> [str(start_of(body, True)) for body in (b"GIF89a", b"<!-- a --><html>", b"<svg/>", b"<!--\\nrun()", b" ")]
    ['image', 'page', 'bare_svg', 'other', 'empty']
    >>> start_of(b"<?xml?><!-- a long licence", False), start_of(b"GI", False)
    (None, None)
    """
    if IMAGE.match(body):
        return Start.IMAGE
    is_whole &= len(body) <= FIRST_BYTES
    text = as_utf8(body[:FIRST_BYTES])
    if text.startswith(LFS_POINTER):
        return Start.LFS_POINTER
    rest = PROLOG.sub(b"", text, count=1)
    if PAGE.match(rest):
        return Start.PAGE
    if SVG.match(rest):
        return Start.BARE_SVG if BARE_SVG.match(rest) else Start.SVG
    if not is_whole and (len(rest) < LONGEST_NAME or rest.startswith((b"<!--", b"<?"))):
        return None
    if TAG.match(rest):
        return Start.MARKUP
    return Start.OTHER if text.strip() else Start.EMPTY
