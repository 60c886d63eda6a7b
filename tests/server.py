"""A loopback web server that tests fill with routes. It can also send replies that no framework would."""

import contextlib
import socket
import threading
from collections import Counter
from dataclasses import dataclass, field
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import BinaryIO


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: dict  # with lower-case names
    body: bytes
    count: int  # 1 for the first request with this target
    wire: BinaryIO  # a route that writes here returns None, and the connection is closed


def redirect(to, status=302, **headers):
    return Reply(status=status, headers={"Location": to, **headers})


def links(*hrefs):
    """A page with one link a line."""
    return "\n".join(f'<a href="{href}">link</a>' for href in hrefs)


class Handler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            while (line := self.rfile.readline()) and self.answer(line):
                pass

    def answer(self, line):
        method, target = line.decode("latin-1").rsplit(" ", 1)[0].split(" ", 1)
        headers = {}
        while header := self.rfile.readline().decode("latin-1").strip():
            name, _, value = header.partition(":")
            headers[name.lower()] = value.strip()
        body = self.rfile.read(int(headers.get("content-length", 0)))
        with self.server.lock:
            self.server.hits[target] += 1
            request = Request(method, target, headers, body, self.server.hits[target], self.wfile)
            self.server.requests.append(request)
        reply = self.server.routes.get(target, self.server.routes.get("*", Reply("<h1>No such page</h1>", 404)))
        if callable(reply):
            reply = reply(request)
        if reply is None:
            return False
        if not isinstance(reply, Reply):
            reply = Reply(reply)
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        fields = {"Content-Length": len(content), "Content-Type": reply.type, **reply.headers}
        head = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
        self.wfile.write(f"HTTP/1.1 {reply.status} Status\r\n{head}\r\n".encode() + content)
        return True


class Server(ThreadingTCPServer):
    """`routes` maps a request target, or "*" for all others, to HTML, a Reply, or a function of a Request."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 256

    def __init__(self, routes, host="127.0.0.1", tls=None):
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, 0), Handler)
        self.routes, self.requests, self.hits, self.lock = routes, [], Counter(), threading.Lock()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self.server_address[1]
        self.origin = f"http{'s' if tls else ''}://{f'[{host}]' if ':' in host else host}:{self.port}"
        self.url = self.origin + "/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # clients hang up and refuse certificates on purpose

    def stop(self):
        self.shutdown()
        self.server_close()
