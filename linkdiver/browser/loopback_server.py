"""What the browser's two proxies share: a port on loopback, and a task for each connection to it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from linkdiver.model import limits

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
