"""Parses on the other cores.

`ProcessPoolExecutor` would not do: one crash fails all its work, it cannot stop a parse that hangs, and its processes
outlive a parent that is killed.
"""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections import deque
from weakref import WeakSet

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.wire import LENGTH_BYTES, Parsed, framed, unpack_answer
from linkdiver.interpreter import child_environment
from linkdiver.model import FetchError, Reason, Rewrites

BACKLOG_FOR_ANOTHER = 4 * 2**20  # bytes that wait for each parser before one more is started
SOCKET_BUFFER = 4 * 2**20  # so that a parser does not wait while the crawl is busy
# Without these, glibc hands each page's tree back to the kernel, and takes page faults to get it again.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(32 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(16 * 2**20)}

Pending = tuple[ParseOrder, asyncio.Future[Parsed]]
_warm: list[tuple["subprocess.Popen[bytes]", socket.socket]] = []


def _start_process() -> tuple["subprocess.Popen[bytes]", socket.socket]:
    ours, theirs = socket.socketpair()
    with theirs:
        for end in (ours, theirs):
            end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SOCKET_BUFFER)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "linkdiver.extract.worker"],
            stdin=theirs.fileno(),
            stdout=theirs.fileno(),
            env=KEEP_MEMORY | child_environment(),
            process_group=0,  # Ctrl-C is for the crawl, which still needs the parser
        )
    return process, ours


def warm_up() -> None:
    """Starts the first parser now, so that it loads while Scrapy does."""
    _warm.append(_start_process())


class Parser(asyncio.Protocol):
    """One parser process, which reads the bodies that it is sent in turn."""

    def __init__(self, pool: "ParserPool") -> None:
        self._pool, self._buffer = pool, bytearray()
        self._process, connection = _warm.pop() if _warm else _start_process()
        self._transport: asyncio.WriteTransport | None = None
        self._pending: deque[Pending] = deque()
        self.backlog = 0
        loop = asyncio.get_running_loop()
        self._connecting = loop.create_task(loop.create_connection(lambda: self, sock=connection))

    def submit(self, pending: Pending) -> None:
        self._pending.append(pending)
        self.backlog += len(pending[0].body)
        self._send(*framed(pending[0]))

    def _send(self, *parts: bytes) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.writelines(parts)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]
        self._send(pickle.dumps(self._pool.rewrites))
        for order, _ in self._pending:
            self._send(*framed(order))

    def data_received(self, data: bytes) -> None:
        buffer = self._buffer
        buffer += data
        while len(buffer) >= (end := LENGTH_BYTES + int.from_bytes(buffer[:LENGTH_BYTES])):
            self._answer(unpack_answer(buffer[LENGTH_BYTES:end]))
            del buffer[:end]

    def _answer(self, answer: Parsed) -> None:
        order, future = self._pending.popleft()
        self.backlog -= len(order.body)
        if not future.done():
            future.set_result(answer)

    def connection_lost(self, exc: Exception | None) -> None:
        self.stop()
        # It died while reading the first. That gets one more try, since the machine may have been short of memory.
        if self._pending and self._pool.has_failed_before(self._pending[0]):
            self._answer(FetchError(Reason.UNREADABLE, "the parser crashed or ran out of time"))
        self._pool.replace(self, self._pending)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()


class ParserPool:
    def __init__(self, rewrites: Rewrites, expected_bytes: int = 0) -> None:
        self.rewrites = rewrites
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._most = max(1, cores - 1)  # the crawl keeps one busy
        self._least = min(cores, expected_bytes // BACKLOG_FOR_ANOTHER)  # Sources leave the crawl little to do.
        self._parsers: list[Parser] = []
        self._failed: WeakSet[asyncio.Future[Parsed]] = WeakSet()

    def read(self, order: ParseOrder) -> asyncio.Future[Parsed]:
        future: asyncio.Future[Parsed] = asyncio.get_running_loop().create_future()
        self._submit((order, future))
        return future

    def _submit(self, pending: Pending) -> None:
        parser = min(self._parsers, key=lambda each: each.backlog, default=None)
        wanted = self._most if parser and parser.backlog > BACKLOG_FOR_ANOTHER else 0
        if not parser or len(self._parsers) < max(wanted, self._least):
            self._parsers.append(parser := Parser(self))
        parser.submit(pending)

    def has_failed_before(self, pending: Pending) -> bool:
        is_repeat = pending[1] in self._failed
        self._failed.add(pending[1])
        return is_repeat

    def replace(self, dead: Parser, unanswered: deque[Pending]) -> None:
        if dead in self._parsers:
            self._parsers.remove(dead)
            for pending in unanswered:
                self._submit(pending)

    def close(self) -> None:
        while self._parsers:
            self._parsers.pop().stop()
