"""Opens connections: directly or through a proxy, with or without TLS."""

import asyncio
import errno
import socket
import ssl
from collections.abc import Callable

import aiohappyeyeballs

from linkdiver.net import tls
from linkdiver.net.connection import Connection
from linkdiver.net.dns import Names
from linkdiver.net.endpoint import Endpoint
from linkdiver.net.head import BadReply
from linkdiver.net.proxy import Proxy, is_exempt
from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason

# Trouble on our side, which is never the site's fault.
OUR_ERRORS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN)
# Behind a proxy, our own resolver may know no public names and be slow to say so.
PROXIED_LOOKUP_SECONDS = 2
WENT_AWAY = "the server no longer accepts connections"


class Route:
    """The way to one origin, and what we have learnt about it."""

    def __init__(self, endpoint: Endpoint, proxy: Proxy | None) -> None:
        self.endpoint, self.proxy = endpoint, proxy
        self.addresses: list[str] | None = None
        self.weakness: tls.Weakness | None = None
        self.reached = False


class Dialer:
    def __init__(
        self, names: Names, proxies: dict[bool, Proxy], goes_on_despite: Callable[[str, tls.Weakness], bool]
    ) -> None:
        self._names, self._proxies, self._goes_on_despite = names, proxies, goes_on_despite
        self._routes: dict[str, Route] = {}

    async def route(self, origin: str) -> Route:
        """Waiting for DNS is not charged to a request's timeout, since it may be our queue that is slow."""
        if not (route := self._routes.get(origin)):
            endpoint = Endpoint.of(origin)
            proxy = self._proxies.get(endpoint.secure)
            route = self._routes[origin] = Route(endpoint, None if not proxy or is_exempt(endpoint) else proxy)
        if route.addresses is None:
            route.addresses = await (
                self._vetted(route) if route.proxy else self._names.permitted(route.endpoint.hostname)
            )
        return route

    async def _vetted(self, route: Route) -> list[str]:
        """The proxy resolves the name. All we can do is refuse one that we know to be private."""
        try:
            return await asyncio.wait_for(self._names.permitted(route.endpoint.hostname), PROXIED_LOOKUP_SECONDS)
        except (FetchError, TimeoutError) as error:
            if isinstance(error, FetchError) and error.reason is Reason.PRIVATE_ADDRESS:
                raise
            return []

    async def connect(self, route: Route) -> Connection:
        try:
            return await self._connect(route)
        except ssl.SSLError as error:
            if not (weakness := tls.weakness_in(error)):
                raise tls.explain(error) from None
            if not self._goes_on_despite(route.endpoint.origin, weakness):
                raise FetchError(Reason.WEAK_TLS, weakness.value) from None
            route.weakness = weakness
        try:
            return await self._connect(route)
        except ssl.SSLError as error:
            raise tls.explain(error) from None

    async def _connect(self, route: Route) -> Connection:
        connection = await (self._via(route.proxy, route) if route.proxy else self._direct(route))
        route.reached = True
        if route.endpoint.secure:
            await _secure(connection, route.endpoint, route.weakness)
        return connection

    async def _direct(self, route: Route) -> Connection:
        try:
            return await _open(route.addresses or [], route.endpoint.port)
        except OSError as error:
            if error.errno in OUR_ERRORS:
                raise FetchError(Reason.OFFLINE, errno.errorcode[error.errno]) from None
            # With several addresses, the errors come as one text.
            if error.errno != errno.ECONNREFUSED and f"[Errno {errno.ECONNREFUSED}]" not in str(error):
                raise
            raise FetchError(*(Reason.CONNECTION_FAILED, WENT_AWAY) if route.reached else (Reason.REFUSED,)) from None

    async def _via(self, proxy: Proxy, route: Route) -> Connection:
        try:
            addresses = await self._names.addresses(proxy.endpoint.hostname)
            connection = await _open(addresses, proxy.endpoint.port)
            if proxy.endpoint.secure:
                await _secure(connection, proxy.endpoint, None)
        except (OSError, FetchError):
            raise FetchError(Reason.OFFLINE, f"the proxy {proxy.endpoint.host} cannot be reached") from None
        if route.endpoint.secure:
            authority = route.endpoint.authority.encode()
            request = b"CONNECT %b HTTP/1.1\r\nHost: %b\r\n%b\r\n" % (authority, authority, proxy.header)
            status = (await connection.exchange(request, lambda _: False)).head.status
            if not 200 <= status < 300:
                connection.close()
                if status == 407:
                    raise FetchError(Reason.OFFLINE, f"the proxy {proxy.endpoint.host} asks for a login")
                raise BadReply(f"the proxy answered {status}")
        return connection


async def _open(addresses: list[str], port: int) -> Connection:
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port))
        for address in addresses
    ]
    opened = await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25, interleave=1)
    return (await asyncio.get_running_loop().create_connection(Connection, sock=opened))[1]


async def _secure(connection: Connection, endpoint: Endpoint, weakness: tls.Weakness | None) -> None:
    hostname, loop = endpoint.hostname.rstrip("."), asyncio.get_running_loop()
    try:
        secured = await loop.start_tls(
            connection.transport, connection, tls.context(weakness), server_hostname=hostname
        )
        assert secured
        connection.transport = secured
        if weakness is tls.Weakness.MISSING_INTERMEDIATE:
            tls.check_leaf(secured.get_extra_info("ssl_object").getpeercert(binary_form=True), hostname)
    except BaseException:
        connection.close()
        raise
