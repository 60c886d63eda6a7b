import asyncio
import contextlib
import select
import socket
import threading

import pytest

from linkdiver.errors import InputError
from linkdiver.model.outcome import FetchError
from linkdiver.model.verdict import Reason
from linkdiver.net.client import Client, Message
from linkdiver.net.dialer import Dialer
from linkdiver.net.dns import Names
from linkdiver.net.proxy import proxy_at
from tests.net.certificates import context
from tests.net.test_tls import HOST
from tests.server import Reply, links


def tunnel(request):
    client = request.wire._sock
    with (
        socket.create_connection((HOST, int(request.target.rpartition(":")[2]))) as server,
        contextlib.suppress(OSError),
    ):
        client.sendall(b"HTTP/1.0 200 Connection established\r\n\r\n")
        while (ready := select.select([client, server], [], [], 10)[0]) and (data := ready[0].recv(65536)):
            (server if ready[0] is client else client).sendall(data)


def test_requests_go_through_the_proxy_unless_exempt(serve, check, authority):
    secure = serve({"/": "Fine"}, tls=context(authority.issue_cert(HOST)))
    plain = "http://bücher_shop.localhost:9/"
    proxy = serve({f"{HOST}:{secure.port}": tunnel, "*": "Fine"})
    site = serve({"/": links(plain, secure.url)}, "127.0.0.2")
    address = proxy.url.replace("//", "//ann:s4lt@")
    checked = check(
        site.url, env={"HTTP_PROXY": address, "https_proxy": address, "NO_PROXY": "127.0.0.2", **authority.env}
    )
    assert set(checked.findings.values()) == {"ok ok"}
    assert set(proxy.hits) == {"http://xn--bcher_shop-9db.localhost:9/", f"{HOST}:{secure.port}"}
    assert all("proxy-authorization" in request.headers for request in proxy.requests)
    assert not any("proxy-authorization" in request.headers for request in secure.requests + site.requests)


def test_a_dead_or_locked_proxy_is_not_the_fault_of_the_site(serve, check):
    dead, locked = serve({}), serve({"*": Reply(status=407)})
    dead.stop()
    site = serve({"/": links("http://a.localhost:9/", "https://a.localhost:9/")})
    checked = check(site.url, env={"http_proxy": dead.url, "https_proxy": locked.url, "no_proxy": HOST})
    assert (checked.status, set(checked.findings.values())) == (3, {"unverified offline"})
    assert "proxy" in checked.stderr


def bodies(messages, proxies=None):
    """Sends the messages one after another with one client, which keeps its connections open."""

    async def send_all():
        client = Client(Dialer(Names([HOST], False), proxies or {}), 30)
        with contextlib.closing(client):
            return [b"".join((await client.send(message, lambda _: True))[0].parts) for message in messages]

    return asyncio.run(send_all())


def test_a_request_can_name_its_own_proxy_and_gets_no_connection_of_another(serve):
    site, usual, own = serve({"/": "site"}), serve({"*": "usual"}), serve({"*": "own"})
    logins = ["Bearer one", "Bearer two"]
    proxies = [None, *(proxy_at(own.url, login) for login in logins), None]
    messages = [Message(site.url, b"", proxy=proxy) for proxy in proxies]
    assert bodies(messages, {False: proxy_at(usual.url)}) == [b"usual", b"own", b"own", b"usual"]
    assert [request.headers["proxy-authorization"] for request in own.requests] == logins
    assert bodies(messages) == [b"site", b"own", b"own", b"site"]


def test_a_request_can_have_its_own_timeout(serve):
    site = serve({"/": lambda request: str(threading.Event().wait(5))})
    with pytest.raises(FetchError) as raised:
        bodies([Message(site.url, b"", timeout=0.1)])
    assert raised.value.reason is Reason.TIMEOUT


def test_a_proxy_of_another_kind_is_refused_without_showing_its_password():
    with pytest.raises(InputError, match="not an http or https URL") as raised:
        proxy_at("socks5://ann:s4lt@proxy.test")
    assert "s4lt" not in str(raised.value)


def test_an_ipv6_literal_is_requested_as_written(serve, check):
    site = serve({"/": links("gone")}, "::1")
    assert check(site.url).findings == {"gone": "broken not-found"}
    assert site.requests[0].headers["host"] == f"[::1]:{site.port}"
