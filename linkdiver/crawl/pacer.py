"""Gives each target its turn when its host has room, so that a slow host never holds up the others.

A target waits here as a string. It becomes a Request, which is ten times the size, only when it can be sent.
"""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from linkdiver.crawl.host import Host
from linkdiver.crawl.scope import Scope
from linkdiver.model import urls
from linkdiver.net.sockets import socket_share
from linkdiver.options.check import Options

PER_EXTERNAL_HOST = 6  # A browser opens this many connections to a host.
ALL_EXTERNAL_HOSTS = 512


@dataclass(slots=True, eq=False)
class Turn:
    """One request's place among those that its host allows at a time. It travels in the request's `meta`."""

    url: str
    host: Host
    is_canary: bool
    is_over: bool = False
    is_refused: bool = False  # A spider middleware of the user's has dropped its request.


class Pacer:
    def __init__(self, options: Options, scope: Scope) -> None:
        self._options, self._scope = options, scope
        self.due: deque[Turn] = deque()
        self._timer_fired = asyncio.Event()
        self._hosts: dict[tuple[str, bool], Host] = {}
        self._timers: dict[Host, asyncio.TimerHandle] = {}
        self._own_most = min(options.concurrency, socket_share())
        self._external_room = min(ALL_EXTERNAL_HOSTS, socket_share())
        self._without_room: dict[Host, None] = {}  # These hosts get room in this order.

    def add(self, url: str) -> None:
        own = self._scope.is_own(url)
        key = urls.origin_of(url).partition("//")[2], own
        if not (host := self._hosts.get(key)):
            most = self._own_most if own else PER_EXTERNAL_HOST
            host = self._hosts[key] = Host(most, own, self._options.retries)
        host.queue.append(url)
        self._give_turns(host)

    def release(self, turn: Turn) -> None:
        """The turn's request has ended."""
        turn.is_over, host = True, turn.host
        host.active -= 1
        if not host.own:
            self._external_room += 1
            while self._without_room and self._external_room:
                del self._without_room[waiting := next(iter(self._without_room))]
                self._give_turns(waiting)
        self._give_turns(host)

    @property
    def has_timers(self) -> bool:
        """Whether some host has a target that only waits for its time."""
        return any(host.next_due() is not None for host in self._timers)

    async def wait_for_timer(self, most_seconds: float) -> None:
        self._timer_fired.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._timer_fired.wait(), most_seconds)

    def _wake(self, host: Host) -> None:
        del self._timers[host]
        self._give_turns(host)
        self._timer_fired.set()

    def _give_turns(self, host: Host) -> None:
        while (due := host.next_due()) is not None:
            loop = asyncio.get_running_loop()
            if not host.own and not self._external_room:
                self._without_room[host] = None
                return
            if not (url := host.take(loop.time())):
                if timer := self._timers.get(host):
                    timer.cancel()
                self._timers[host] = loop.call_later(due - loop.time() + 0.002, self._wake, host)
                return
            self._external_room -= not host.own
            self.due.append(Turn(url, host, url == host.canary))
