"""What the browser's two proxies share: they accept its connections on loopback, and join them to sites."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from typing import Any

from linkdiver.model import limits
from linkdiver.net.connection import Connection

TLS_HANDSHAKE = b"\x16"  # the first byte that a TLS client sends
PIECE_BYTES = 2**16
HANG_UPS = (OSError, EOFError, RuntimeError, ValueError, asyncio.LimitOverrunError)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Rewrite = Callable[[bytes], bytes]
Serve = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[Any, Any, None]]


class LoopbackServer:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    async def listen(self, serve: Serve) -> str:
        """Returns the host and port."""
        self._server = await asyncio.start_server(
            lambda reader, writer: self.start(serve(reader, writer), writer), "127.0.0.1", 0, limit=limits.URL_LENGTH
        )
        return f"127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def start(self, work: Coroutine[Any, Any, None], writer: asyncio.StreamWriter) -> None:
        """Runs `work` until it ends or the server is closed, and then closes its connection."""
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()


def streams_of(connection: Connection) -> Streams:
    """Takes over a connection that the dialler has opened, for traffic other than one request and its reply."""
    transport, reader = connection.transport, asyncio.StreamReader()
    transport.set_protocol(protocol := asyncio.StreamReaderProtocol(reader))
    protocol.connection_made(transport)
    if not connection.reusable:  # the server has hung up already, and the new protocol would never be told
        reader.feed_eof()
    return reader, asyncio.StreamWriter(transport, protocol, reader, asyncio.get_running_loop())


async def join(browser: Streams, site: Streams, rewrite: Rewrite = bytes) -> None:
    """Copies both ways until either side hangs up. `rewrite` is applied to each piece that the browser sends."""
    await asyncio.gather(_copy(browser[0], site[1], rewrite), _copy(site[0], browser[1], bytes))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, rewrite: Rewrite) -> None:
    with closing(writer), suppress(*HANG_UPS):
        while piece := await reader.read(PIECE_BYTES):
            writer.write(rewrite(piece))
            await writer.drain()
