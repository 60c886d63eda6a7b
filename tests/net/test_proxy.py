import contextlib
import select
import socket

from tests.net.test_tls import HOST, authority, context  # noqa: F401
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


def test_requests_go_through_the_proxy_unless_exempt(serve, check, authority):  # noqa: F811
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


def test_an_ipv6_literal_is_requested_as_written(serve, check):
    site = serve({"/": links("gone")}, "::1")
    assert check(site.url).findings == {"gone": "broken not-found"}
    assert site.requests[0].headers["host"] == f"[::1]:{site.port}"
