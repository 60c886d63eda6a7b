"""Gives each target its turn when its host has room, so that a slow host never holds up the others.

A target waits here as a string. It becomes a Request, which is ten times the size, only when it can be sent.
"""

import asyncio
from bisect import insort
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


def host_name(url: str) -> str:
    """A limit holds for a host and its port, under either scheme."""
    return urls.origin_of(url).partition("//")[2]


@dataclass(slots=True, eq=False)
class Turn:
    """One request's place among those that its host allows at a time. It travels in the request's `meta`."""

    url: str
    host: Host
    is_canary: bool
    sent: float = 0.0
    crowd: int = 1  # So many of the host's requests were under way then, this one included.
    is_over: bool = False
    is_refused: bool = False  # A spider middleware of the user's has dropped its request.


class Pacer:
    def __init__(self, options: Options, scope: Scope) -> None:
        self._options, self._scope = options, scope
        self._due: deque[Turn] = deque()
        self._timer_fired = asyncio.Event()
        self._hosts: dict[tuple[str, bool], Host] = {}
        self._timers: dict[Host, asyncio.TimerHandle] = {}
        self._own_most = min(options.concurrency, socket_share())
        self._external_room = min(ALL_EXTERNAL_HOSTS, socket_share())
        self._without_room: dict[Host, None] = {}  # These hosts get room in this order.
        self._own_left: set[str] = set()  # These targets of the own site have not been recorded yet.
        self.looks_again = not options.folder  # This tells whether own 404s get a second look.
        self._with_missing: set[Host] = set()  # These hosts have targets that wait for a second look.
        self._deadline: float | None = None  # Once the own site is done, rate limits are waited for until then.
        # This tells when each target last got a verdict, for the hosts that the previous run gave up on.
        self.verdict_times: dict[str, float] = {}
        self._put_off: list[str] = []

    @property
    def due(self) -> deque[Turn]:
        """The turns that have come. Only now, with all of a page's links added, can we tell that the site is done."""
        if self._with_missing:
            self._look_again()
        if self._hosts and not self._own_left and (self._put_off or self._deadline is None):
            self._finish_external()
        return self._due

    def add(self, url: str) -> None:
        if (host := self.host_of(url)).own:
            self._own_left.add(url)
            self._deadline = None
            host.queue.append(url)
        elif self._verdict_time(url):  # Links that are yet to be found may have waited longer.
            self._put_off.append(url)
        else:
            self._enqueue(host, url)
        self._give_turns(host)

    def recorded(self, url: str) -> None:
        """The target has its outcome, and its links are about to be added."""
        self._own_left.discard(url)

    def host_of(self, url: str) -> Host:
        own = self._scope.is_own(url)
        key = host_name(url), own
        if not (host := self._hosts.get(key)):
            most = self._own_most if own else PER_EXTERNAL_HOST
            host = self._hosts[key] = Host(most, own, self._options.retries, own and self.looks_again)
        return host

    def release(self, turn: Turn) -> None:
        """The turn's request has ended."""
        turn.is_over, host = True, turn.host
        host.active -= 1
        if host.missing.waiting:
            self._with_missing.add(host)
        if not host.own:
            self._external_room += 1
            while self._without_room and self._external_room:
                del self._without_room[waiting := next(iter(self._without_room))]
                self._give_turns(waiting)
        self._give_turns(host)

    @property
    def has_timers(self) -> bool:
        """Whether some host has a target that only waits for its time."""
        return bool(self._with_missing) or any(host.next_due() is not None for host in self._timers)

    async def wait_for_timer(self, most_seconds: float) -> None:
        self._timer_fired.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._timer_fired.wait(), most_seconds)

    def _verdict_time(self, url: str) -> float:
        return self.verdict_times.get(url, 0.0)

    def _enqueue(self, host: Host, url: str) -> None:
        """Keeps the oldest verdicts first. Searching a long deque is slow, and a target's place is mostly the last."""
        if host.queue and self._verdict_time(host.queue[-1]) > self._verdict_time(url):
            insort(host.queue, url, key=self._verdict_time)
        else:
            host.queue.append(url)

    def _look_again(self) -> None:
        now = asyncio.get_running_loop().time()
        is_last = len(self._own_left) <= sum(len(host.missing.waiting) for host in self._with_missing)
        for host in [host for host in self._with_missing if is_last or host.missing.is_overdue(now, not host.queue)]:
            host.look_again(now, is_last)
            if not host.missing.waiting:
                self._with_missing.remove(host)
                self._timer_fired.set()
            self._give_turns(host)

    def _finish_external(self) -> None:
        self._deadline = self._deadline or asyncio.get_running_loop().time() + self._options.external_wait
        hosts = dict.fromkeys(self._timers)
        for url in sorted(self._put_off, key=self._verdict_time):
            hosts[host := self.host_of(url)] = None
            self._enqueue(host, url)
        self._put_off.clear()
        for host in hosts:
            self._give_turns(host)

    def _wake(self, host: Host) -> None:
        del self._timers[host]
        self._give_turns(host)
        self._timer_fired.set()

    def _give_turns(self, host: Host) -> None:
        while (due := host.next_due()) is not None:
            now = (loop := asyncio.get_running_loop()).time()
            if self._deadline and not host.own:
                host.wait_no_longer_than(max(now, self._deadline))
            if not host.own and not self._external_room:
                self._without_room[host] = None
                return
            if not (url := host.take(now)):
                if timer := self._timers.get(host):
                    timer.cancel()
                self._timers[host] = loop.call_later(due - now + 0.002, self._wake, host)
                return
            self._external_room -= not host.own
            self._due.append(Turn(url, host, url == host.canary, now, host.active))
