"""Joins a connection that the browser has made to one that leads to a site."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress

from linkdiver.net.connection import Connection

TLS_HANDSHAKE = b"\x16"  # the first byte that a TLS client sends
PIECE_BYTES = 2**16
HANG_UPS = (OSError, EOFError, RuntimeError, ValueError, asyncio.LimitOverrunError)

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
Rewrite = Callable[[bytes], bytes]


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
