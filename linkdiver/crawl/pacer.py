"""Hands targets to Scrapy as their hosts have room, so that a slow host never holds up the others.

A target waits here as a string. It becomes a Request, which is ten times the size, only when it can be sent.
"""

import asyncio
from collections.abc import Callable

from linkdiver.crawl.host import Host
from linkdiver.crawl.scope import Scope
from linkdiver.model import urls
from linkdiver.net.sockets import socket_share
from linkdiver.options.check import Options

PER_EXTERNAL_HOST = 6  # as from a browser
ALL_EXTERNAL_HOSTS = 512


class Pacer:
    def __init__(self, options: Options, scope: Scope, send: Callable[[str, Host], None]) -> None:
        self._options, self._scope, self._send = options, scope, send
        self._hosts: dict[tuple[str, bool], Host] = {}
        self._timers: dict[Host, asyncio.TimerHandle] = {}
        self._own_most = min(options.concurrency, socket_share())
        self._external_room = min(ALL_EXTERNAL_HOSTS, socket_share())
        self._without_room: dict[Host, None] = {}  # in the order in which they get some
        self._stopped = False

    def add(self, url: str) -> None:
        own = self._scope.is_own(url)
        key = urls.origin_of(url).partition("//")[2], own
        if not (host := self._hosts.get(key)):
            most = self._own_most if own else PER_EXTERNAL_HOST
            host = self._hosts[key] = Host(most, own, self._options.retries)
        host.queue.append(url)
        self._pump(host)

    def release(self, host: Host) -> None:
        """One of the host's requests has ended."""
        host.active -= 1
        if not host.own:
            self._external_room += 1
            while self._without_room and self._external_room:
                del self._without_room[waiting := next(iter(self._without_room))]
                self._pump(waiting)
        self._pump(host)

    @property
    def has_waiting(self) -> bool:
        """Whether some host has a target that only waits for its time."""
        return any(host.next_due() is not None for host in self._hosts.values())

    def stop(self) -> None:
        self._stopped = True

    def _pump(self, host: Host) -> None:
        while not self._stopped and (due := host.next_due()) is not None:
            loop = asyncio.get_running_loop()
            if not host.own and not self._external_room:
                self._without_room[host] = None
                return
            if not (url := host.take(loop.time())):
                if timer := self._timers.get(host):
                    timer.cancel()
                self._timers[host] = loop.call_later(due - loop.time() + 0.002, self._pump, host)
                return
            self._external_room -= not host.own
            self._send(url, host)
