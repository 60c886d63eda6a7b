"""Hosts that a browser reaches over HTTP/2, and that we cannot."""

from socket import MSG_PEEK
from socketserver import BaseRequestHandler

from tests.judging.test_history import let_a_day_pass
from tests.net.certificates import context
from tests.server import Reply, links

HOST = "127.0.0.1"
SETTINGS = b"\0\0\0\4\0\0\0\0\0"
NO_APPLICATION_PROTOCOL = b"\x15\3\3\0\2\2\x78"


def alerting(serve, tls):
    """Ends each handshake that does not offer HTTP/2 with an alert, which Python's own servers never do."""

    class Handler(BaseRequestHandler):
        def handle(self):
            if b"\0\3\2h2" in self.request.recv(2**14, MSG_PEEK):
                with tls.wrap_socket(self.request, server_side=True) as secured:
                    secured.recv(1)
            else:
                self.request.recv(2**14)
                self.request.sendall(NO_APPLICATION_PROTOCOL)

    server = serve({})
    server.RequestHandlerClass = Handler
    return server.url.replace("http", "https")


def test_only_a_host_that_would_fail_a_browser_too_turns_broken(serve, check, authority):
    certificate = authority.issue_cert(HOST)

    def host(reply, *protocols):
        return serve({"*": reply}, tls=context(certificate, *protocols)).url

    def hang_up(request):
        return None

    def send_settings(request):
        request.wire.write(SETTINGS)

    expected = {
        alerting(serve, context(certificate, "h2")): "unverified http2-only",
        host(hang_up, "h2"): "unverified http2-only",
        host(send_settings, "h2", "http/1.1"): "unverified http2-only",
        host(Reply(status=505), "h2", "http/1.1"): "unverified http2-only",
        host("Fine", "h2"): "ok ok",
        host(Reply(status=500), "h2"): "broken server-error",
        host(hang_up, "h2", "http/1.1"): "broken connection-failed",
        host(hang_up): "broken connection-failed",
    }
    site = serve({"/": links(*expected)})
    for _ in range(3):
        checked = check(site.url, "--retries", 0, env=authority.env)
        let_a_day_pass(checked.out)
    assert checked.findings == expected


def test_an_own_host_that_speaks_only_http2_makes_the_run_partial(serve, check, authority):
    other = serve({"*": lambda request: None}, tls=context(authority.issue_cert(HOST), "h2"))
    checked = check(serve({"/": links(other.url)}).url, "--scope", "host", env=authority.env)
    assert (checked.status, checked.findings) == (3, {other.url: "unverified http2-only"})
    assert "HTTP/2" in checked.stderr
