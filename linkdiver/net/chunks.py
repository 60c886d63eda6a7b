"""A chunked body. The HTTP libraries refuse extensions and trailers that browsers pass over."""

import re

from linkdiver.model import limits
from linkdiver.net.head import BadReply

SIZE = re.compile(rb"([0-9a-fA-F]+)[ \t]*(;.*)?")


class Chunks:
    r"""
    >>> chunks = Chunks()
    >>> chunks.feed(b"3;x\r\nab"), chunks.feed(b"c\n0\r\nno colon\r\n"), chunks.done, chunks.feed(b"\r\n"), chunks.done
    (b'ab', b'c', False, b'', True)
    """

    def __init__(self) -> None:
        self._line = b""  # the start of a line whose end has not come yet
        self._left = 0  # bytes to come of the chunk that is being read
        self.ended = False  # The last chunk has come.
        self.done = False  # The trailers have come too.

    def feed(self, data: bytes) -> bytes:
        """Takes the next bytes from the wire, and returns the content among them."""
        data, self._line, at = self._line + data, b"", 0
        parts = []
        while at < len(data) and not self.done:
            if self._left:
                parts.append(part := data[at : at + self._left])
                at, self._left = at + len(part), self._left - len(part)
            elif (end := data.find(b"\n", at)) >= 0:
                self._read_line(data[at:end].rstrip(b"\r"))
                at = end + 1
            elif len(data) - at > limits.HEAD_BYTES:
                raise BadReply("a chunk's size is too long")
            else:
                self._line, at = data[at:], len(data)
        return b"".join(parts)

    def _read_line(self, line: bytes) -> None:
        if self.ended:
            self.done = not line
        elif line:
            if not (size := SIZE.fullmatch(line)):
                raise BadReply("the reply's chunks are malformed")
            self._left = int(size[1], 16)
            self.ended = not self._left
