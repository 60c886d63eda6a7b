"""The status line and headers of a reply, read as leniently as browsers read them."""

import re
from typing import NamedTuple

END = re.compile(rb"\n\r?\n")
STATUS_LINE = re.compile(rb".{0,4}?HTTP(?:/([0-9.]*))?\S* *([0-9]{1,3})?", re.IGNORECASE | re.DOTALL)
FOLD = re.compile(rb"\r?\n[ \t]+")


class BadReply(Exception):
    """The reply is so malformed that not even a browser would accept it."""


class Head(NamedTuple):
    status: int
    headers: dict[bytes, list[bytes]]  # by name in title case, as Scrapy keeps them
    length: int | None  # of the body, if declared
    chunked: bool
    keeps_alive: bool

    def joined(self, name: bytes) -> bytes:
        return b",".join(self.headers.get(name, ()))


def read_head(text: bytes) -> Head:
    r"""
    >>> read_head(b"http/1.1 200\nno colon\nContent-Length : 3\nContent-Length: 3")[:3]
    (200, {b'Content-Length': [b'3', b'3']}, 3)
    """
    status_line = STATUS_LINE.match(text)
    if not status_line:
        raise BadReply("the reply is not HTTP")
    headers: dict[bytes, list[bytes]] = {}
    lines = text[status_line.end() :]
    for line in (FOLD.sub(b" ", lines) if b"\n " in lines or b"\n\t" in lines else lines).splitlines()[1:]:
        name, colon, value = line.partition(b":")
        if colon:
            headers.setdefault(name.strip().title(), []).append(value.strip())

    def words(name: bytes) -> set[bytes]:
        values = headers.get(name)
        return set(map(bytes.strip, b",".join(values).lower().split(b","))) if values else set()

    status, modern = int(status_line[2] or 200), (status_line[1] or b"") >= b"1.1"
    chunked, lengths = modern and b"chunked" in words(b"Transfer-Encoding"), words(b"Content-Length")
    if len(lengths) > 1 and not chunked:
        raise BadReply("the reply declares two different lengths")
    if len(set(headers.get(b"Location", ()))) > 1:
        raise BadReply("the reply has two different Location headers")
    declared = next(iter(lengths), b"")
    length = int(declared) if declared.isdigit() and len(declared) < 20 and not chunked else None
    if status in (204, 205, 304):
        length, chunked = 0, False
    connection = words(b"Connection")
    keeps_alive = b"close" not in connection and (modern or b"keep-alive" in connection)
    return Head(status, headers, length, chunked, keeps_alive)
