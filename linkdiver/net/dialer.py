"""Opens connections: directly or through a proxy, with or without TLS."""

import asyncio
import errno
import socket
import ssl
from collections.abc import Callable

import aiohappyeyeballs

from linkdiver.model import Detail, FetchError, Reason
from linkdiver.net import tls
from linkdiver.net.connection import Connection
from linkdiver.net.dns import Names
from linkdiver.net.endpoint import Endpoint
from linkdiver.net.head import BadReply
from linkdiver.net.proxy import Proxy, proxy_for

# These errors arise on this machine, and are never the site's fault.
OUR_ERRORS = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN)
NO_ROUTE = (errno.ENETUNREACH, errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL)
# Behind a proxy, our own resolver may know no public names and be slow to say so.
PROXIED_LOOKUP_SECONDS = 2
OLD = tls.Weakness.OLD_RENEGOTIATION

Tolerance = Callable[[str, tls.Weakness], bool]  # whether to talk to an origin despite a weakness of its TLS


class Route:
    """The way to one origin, and what we have learnt about it."""

    def __init__(self, endpoint: Endpoint, proxy: Proxy | None) -> None:
        self.endpoint, self.proxy = endpoint, proxy
        self.addresses: list[str] | None = None
        self.weaknesses: dict[tls.Weakness, FetchError] = {}  # each with the error to give if it is not put up with
        self.reached = self.answered = False
        self.declined_http1 = False  # A handshake that offered only HTTP/1.1 has failed, or has not agreed on it.


class Dialer:
    def __init__(self, names: Names, proxies: dict[bool, Proxy], goes_on_despite: Tolerance = lambda *_: False) -> None:
        self._names, self._proxies, self._goes_on_despite = names, proxies, goes_on_despite
        self._routes: dict[tuple[str, Proxy | None], Route] = {}

    async def route(self, origin: str, proxy: Proxy | None = None) -> Route:
        """Looks up the host and applies the address rule. `proxy` replaces the one that the environment names."""
        if not (route := self._routes.get((origin, proxy))):
            endpoint = Endpoint.of(origin)
            route = self._routes[origin, proxy] = Route(endpoint, proxy or proxy_for(endpoint, self._proxies))
        if route.addresses is None:
            look_up = self._vetted if route.proxy else self._names.permitted
            route.addresses = await look_up(route.endpoint.hostname)
        return route

    async def _vetted(self, hostname: str) -> list[str]:
        """The proxy resolves the name. All we can do is refuse one that we know to be private."""
        try:
            return await asyncio.wait_for(self._names.permitted(hostname), PROXIED_LOOKUP_SECONDS)
        except (FetchError, TimeoutError) as error:
            if isinstance(error, FetchError) and error.reason is Reason.PRIVATE_ADDRESS:
                raise
            return []

    async def connect(self, route: Route) -> Connection:
        """Opens a connection that is ready for a request, which for https takes a TLS handshake."""
        connection = await self.open(route)
        route.reached, known = True, tuple(route.weaknesses)
        if not route.endpoint.secure:
            return connection
        try:
            session = await _secure(connection, route.endpoint, known)
        except ssl.SSLError as error:
            if not tls.is_old_renegotiation(error) or OLD in known:
                route.declined_http1 = not isinstance(error, ssl.SSLCertVerificationError)
                raise tls.explain(error) from None
            # A handshake shows only one fault at a time, and the next may be one that stops a visitor.
            route.weaknesses[OLD] = FetchError(Reason.WEAK_TLS, OLD.value)
            return await self.connect(route)
        except ConnectionError:
            route.declined_http1 = True
            raise
        route.declined_http1 = session.selected_alpn_protocol() != tls.HTTP1
        for weakness in reversed(known):  # The last that was found is the gravest.
            if not self._goes_on_despite(route.endpoint.origin, weakness):
                connection.close()
                raise FetchError(route.weaknesses[weakness].reason, route.weaknesses[weakness].detail)
        return connection

    async def open(self, route: Route) -> Connection:
        """Opens a connection and leaves TLS to the caller. For https, a proxy is asked for a tunnel."""
        if route.proxy:
            return await self._via(route.proxy, route)
        try:
            return await _open_socket(route.addresses or [], route.endpoint.port)
        except OSError as error:
            raise explain(error, route) from None

    async def _via(self, proxy: Proxy, route: Route) -> Connection:
        try:
            addresses = await self._names.addresses(proxy.endpoint.hostname)
            connection = await _open_socket(addresses, proxy.endpoint.port)
            if proxy.endpoint.secure:
                await _secure(connection, proxy.endpoint)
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


def explain(error: OSError, route: Route) -> Exception:
    """Turns a failure to connect into an error that says whether the site or this machine is at fault."""
    if error.errno in OUR_ERRORS:
        return FetchError(Reason.OFFLINE, errno.errorcode[error.errno])
    if error.errno in NO_ROUTE and all(":" in address for address in route.addresses or ()):
        return FetchError(Reason.OFFLINE, Detail.NO_IPV6)
    # With several addresses, the errors come as one text.
    if error.errno == errno.ECONNREFUSED or f"[Errno {errno.ECONNREFUSED}]" in str(error):
        return FetchError(Reason.CONNECTION_FAILED, Detail.WENT_AWAY) if route.reached else FetchError(Reason.REFUSED)
    return error


async def _open_socket(addresses: list[str], port: int) -> Connection:
    candidates: list[aiohappyeyeballs.AddrInfoType] = [
        (socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM, 0, "", (address, port))
        for address in addresses
    ]
    opened = await aiohappyeyeballs.start_connection(candidates, happy_eyeballs_delay=0.25, interleave=1)
    return (await asyncio.get_running_loop().create_connection(Connection, sock=opened))[1]


async def _secure(
    connection: Connection, endpoint: Endpoint, tolerating: tuple[tls.Weakness, ...] = ()
) -> ssl.SSLObject:
    context = tls.context(hostname := endpoint.hostname.rstrip("."), tolerating)
    try:
        session = await shake_hands(connection, endpoint, context)
        if not context.check_hostname:
            tls.check_leaf(session.getpeercert(binary_form=True) or b"", hostname)
        return session
    except BaseException:
        connection.close()
        raise


async def shake_hands(connection: Connection, endpoint: Endpoint, context: ssl.SSLContext) -> ssl.SSLObject:
    hostname, loop = endpoint.hostname.rstrip("."), asyncio.get_running_loop()
    secured = await loop.start_tls(connection.transport, connection, context, server_hostname=hostname)
    assert secured
    connection.transport = secured
    session: ssl.SSLObject = secured.get_extra_info("ssl_object")
    return session
