"""Runs checks side by side, each in a process of its own, since Twisted's reactor runs only once in a process.

They are forks of a process that has imported Scrapy, which is most of what the check of a small site costs.
"""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pkgutil import resolve_name
from threading import Thread
from typing import Any, TypeVar

from linkdiver.project import components

T = TypeVar("T")

STOPS = (signal.SIGINT, signal.SIGTERM)
POLL_SECONDS = 0.5  # A program that a killed check has started may keep its sentinel open.
USED_BY_EVERY_CHECK = ("scrapy.crawler", "linkdiver.spiders.site", "linkdiver.reports.exporter")


def _load_ahead() -> None:
    gc.disable()
    for module in USED_BY_EVERY_CHECK:
        import_module(module)
    for path in (*components.CHECKING, *components.FETCHING, *components.PIPELINES, *components.EXTENSIONS):
        resolve_name(path)
    gc.freeze()  # Otherwise each fork's collector would touch, and so copy, all that memory.
    gc.enable()


def _stop_when_orphaned() -> None:
    parent: Any = multiprocessing.parent_process()
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _in_child(work: Callable[[], object], to_parent: Connection) -> None:
    os.setpgrp()  # A terminal's Ctrl-C on top of our own signal would keep the run from being stored.
    for number in STOPS:
        signal.signal(number, signal.default_int_handler)
    Thread(target=_stop_when_orphaned, daemon=True).start()
    result = work()
    with suppress(OSError):  # The parent may have been killed.
        to_parent.send(result)


def _result_in(pipe: Connection) -> Any:
    with pipe, suppress(EOFError):
        return pipe.recv() if pipe.poll() else None


def side_by_side(works: Mapping[str, Callable[[], T]], at_a_time: int) -> Iterator[tuple[str, T | None, int]]:
    """Gives each name as it ends, with its small result, or None if its process died, and that process's exit code.

    After Ctrl-C, those under way are stopped and no more begin.
    """
    # macOS's system libraries are not safe to use after a fork.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    _load_ahead()
    waiting, running = deque(works), dict[BaseProcess, Connection]()

    def stop(*_: object) -> None:
        waiting.clear()
        for process in running:
            process.terminate()

    handlers = {number: signal.signal(number, stop) for number in STOPS}
    try:
        while waiting or running:
            while waiting and len(running) < at_a_time:
                name, (from_child, to_parent) = waiting.popleft(), context.Pipe(duplex=False)
                process = context.Process(target=_in_child, args=(works[name], to_parent), name=name)
                with to_parent:
                    process.start()
                running[process] = from_child
            wait([process.sentinel for process in running], POLL_SECONDS)
            for process in list(running):
                if (status := process.exitcode) is not None:
                    yield process.name, _result_in(running.pop(process)), status
    finally:
        stop()
        for process in running:
            process.join()
        for number, handler in handlers.items():
            signal.signal(number, handler)
