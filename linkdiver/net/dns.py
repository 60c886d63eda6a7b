"""Looks up host names, once each for the run, and applies the address rule to the answers."""

import asyncio
import socket
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from ipaddress import ip_address

from linkdiver.model import Detail, FetchError, Reason
from linkdiver.net.addresses import AddressRule
from linkdiver.net.endpoint import Endpoint

NO_SUCH_NAME = (socket.EAI_NONAME, socket.EAI_NODATA)


def is_localhost(hostname: str) -> bool:
    return f".{hostname}".rstrip(".").endswith(".localhost")


def fixed_addresses(hostname: str) -> list[str] | None:
    """The addresses of a host that needs no look-up.

    >>> fixed_addresses("::1"), fixed_addresses("app.localhost"), fixed_addresses("a.test")
    (['::1'], ['127.0.0.1', '::1'], None)
    """
    if is_localhost(hostname):  # browsers do not look these up either
        return ["127.0.0.1", "::1"]
    try:
        return [str(ip_address(hostname))]
    except ValueError:
        return None


def ask_the_system(hostname: str) -> list[str]:
    try:
        # As bytes, since Python's own IDNA codec refuses names that browsers accept.
        answers = socket.getaddrinfo(hostname.encode(), None, type=socket.SOCK_STREAM)
    except socket.gaierror as error:
        if error.errno in NO_SUCH_NAME:
            raise FetchError(Reason.NO_SUCH_HOST) from None
        raise FetchError(Reason.CONNECTION_FAILED, Detail.LOOKUP_FAILED) from None
    except OSError as error:
        raise FetchError(Reason.OFFLINE, error.strerror) from None
    return list(dict.fromkeys(str(answer[4][0]) for answer in answers))


class Names:
    """We connect to the very addresses that were checked, so a name cannot change its answer in between."""

    def __init__(
        self,
        start_hosts: Iterable[str],
        allow_private: bool,
        look_up: Callable[[str], list[str]] = ask_the_system,
        rule: AddressRule | None = None,  # by default, it follows from the addresses of the start hosts
    ) -> None:
        self._start_hosts, self._allow_private, self._look_up = set(start_hosts), allow_private, look_up
        self._answers: dict[str, asyncio.Future[list[str]]] = {}
        self._rule = rule
        self.listed: set[str] = set()  # A list's hosts may be private, but open the private network to no other host.
        self._threads = ThreadPoolExecutor(32, "dns")

    async def permitted(self, hostname: str) -> list[str]:
        """The addresses of this host that we may connect to."""
        addresses = await self.addresses(hostname)
        if hostname in self._start_hosts:
            return addresses
        if hostname in self.listed:
            rule = AddressRule.for_start((), allow_private=True)
        else:
            rule = self._rule = self._rule or await self.rule_of_start()
        if permitted := list(filter(rule.permits, addresses)):
            return permitted
        raise FetchError(Reason.PRIVATE_ADDRESS)

    async def rule_of_start(self) -> AddressRule:
        addresses: list[str] = []
        for hostname in self._start_hosts:
            with suppress(FetchError):
                addresses += await self.addresses(hostname)
        return AddressRule.for_start(addresses, self._allow_private)

    async def addresses(self, hostname: str) -> list[str]:
        if fixed := fixed_addresses(hostname):
            return fixed
        if hostname not in self._answers:
            self._answers[hostname] = asyncio.wrap_future(self._threads.submit(self._look_up, hostname))
            # Everyone may have stopped waiting by the time it fails, and asyncio would then log the error.
            self._answers[hostname].add_done_callback(lambda answer: answer.cancelled() or answer.exception())
        try:
            return await asyncio.shield(self._answers[hostname])
        except FetchError as error:
            if error.reason is not Reason.NO_SUCH_HOST:
                self._answers.pop(hostname, None)  # the next try asks again
            raise FetchError(error.reason, error.detail) from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


async def rule_for(url: str, allow_private: bool) -> AddressRule:
    """The rule for a visit that starts at this URL."""
    with closing(Names([Endpoint.of(url).hostname], allow_private)) as names:
        return await names.rule_of_start()
