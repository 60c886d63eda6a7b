"""One HTTP/1.1 connection, which carries one request at a time."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

from linkdiver.model import limits
from linkdiver.net.chunks import Chunks
from linkdiver.net.head import END, STATUS_LINE, BadReply, Head, read_head

# An unwanted body is still read up to this size and time, since the connection can then be used again.
SMALL_BODY = 64 * 2**10
SMALL_BODY_SECONDS = 0.25
HTTP2_FRAME = re.compile(rb"\0\0.[\x04\x07]\0{4}", re.DOTALL)  # a server's first settings, or its "go away"


class Closed(BadReply):
    """The server hung up before it said anything."""


class Http2Reply(BadReply):
    """The server answered in HTTP/2, although it was asked in HTTP/1.1."""


@dataclass(slots=True)
class Reply:
    head: Head
    wanted: bool
    parts: list[bytes] = field(default_factory=list)
    size: int = 0
    complete: bool = False
    truncated: bool = False  # neither complete nor truncated: we gave up on the body


class Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self) -> None:
        self.reusable = True
        self._waiter: asyncio.Future[Reply] | None = None
        self._reply: Reply | None = None
        self._chunks: Chunks | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def exchange(self, request: bytes, wants_body: Callable[[Head], bool]) -> Reply:
        self._buffer, self._heard, self._reply, self._wants_body = b"", False, None, wants_body
        self._method = request[: request.find(b" ")]
        self._waiter = asyncio.get_running_loop().create_future()
        try:
            if not self.reusable:
                raise Closed("the server closed the connection")
            self.transport.write(request)
            return await self._waiter
        except BaseException:
            self.close()
            raise
        finally:
            self._waiter = self._reply = None
            if self._timer:
                self._timer.cancel()

    def close(self) -> None:
        self.reusable = False
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._waiter and not self._reply and len(self._buffer) >= len(b"HTTP/1.1 200"):
            self.data_received(b"\r\n\r\n")  # for a browser, hanging up ends the headers too
        self.reusable = False
        if reply := self._reply:
            unended = not self._chunks.ended if self._chunks else reply.head.length is not None
            reply.truncated = unended and not reply.complete
            reply.complete = not reply.truncated
            self._finish()
        elif self._waiter and not self._waiter.done():
            error = BadReply if self._heard else Closed
            self._waiter.set_exception(error("the server closed the connection without an answer"))

    def data_received(self, data: bytes) -> None:
        if not self._waiter or self._waiter.done():
            self.close()  # more than was declared; it must not be taken for the next reply
            return
        try:
            body = data if self._reply else self._read_head(data)
            if self._reply:
                self._read_body(self._reply, body)
        except BadReply as error:
            if self._reply and not self._reply.wanted:  # a browser follows a redirect without reading its body
                self._finish()
            else:
                self._waiter.set_exception(error)

    def _read_head(self, data: bytes) -> bytes:
        """Returns what came after the head."""
        self._buffer += data
        self._heard = True
        while end := END.search(self._buffer, 0, limits.HEAD_BYTES):
            head, self._buffer = read_head(self._buffer[: end.start()]), self._buffer[end.end() :]
            if not 100 <= head.status < 200:  # those come before the real reply
                if self._method in (b"HEAD", b"CONNECT"):  # what follows is not a body
                    head = head._replace(length=0, chunked=False, keeps_alive=self._method == b"CONNECT")
                self._reply = Reply(head, self._wants_body(head))
                self._chunks = Chunks() if head.chunked else None
                self._timer = None
                rest, self._buffer = self._buffer, b""
                return rest
        if len(self._buffer) >= len(b"HTTP/1.1") and not STATUS_LINE.match(self._buffer):
            raise Http2Reply if HTTP2_FRAME.match(self._buffer) else BadReply("the reply is not HTTP")
        if len(self._buffer) > limits.HEAD_BYTES:
            raise BadReply("the reply's headers are too long")
        return b""

    def _read_body(self, reply: Reply, data: bytes) -> None:
        length = reply.head.length
        if self._chunks:
            data, reply.complete = self._chunks.feed(data), self._chunks.done
        elif length is not None and reply.size + len(data) >= length:
            self.reusable &= reply.size + len(data) == length
            data, reply.complete = data[: length - reply.size], True
        reply.parts.append(data)
        reply.size += len(data)
        is_large = max(reply.size, length or 0) > (limits.BODY_BYTES if reply.wanted else SMALL_BODY)
        if reply.complete or (is_large and (reply.wanted or reply.size >= limits.FIRST_BYTES)):
            self._finish()
        elif not reply.wanted and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(SMALL_BODY_SECONDS, self._finish)

    def _finish(self) -> None:
        if self._waiter and self._reply and not self._waiter.done():
            self._waiter.set_result(self._reply)
            if not (self.reusable and self._reply.complete and self._reply.head.keeps_alive):
                self.close()
