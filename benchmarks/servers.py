"""The servers of the benchmark. They listen inside a network namespace that has nothing but loopback."""

import asyncio
import multiprocessing
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import uvloop

NGINX = """daemon off; pid {scratch}/pid; error_log stderr; master_process off;
events {{ worker_connections 16000; }}
http {{ include /etc/nginx/mime.types; default_type application/octet-stream; sendfile on;
  log_format sent $bytes_sent; access_log {scratch}/sent sent buffer=1m flush=200ms; {temporary} {servers} }}"""
GENERATED_PORT = 8100
LINKS_PER_PAGE = 50
HOSTS, LINKS_PER_HOST = 200, 10
SILENT, SLOW, THROTTLING = range(1, 11), range(11, 21), range(21, 31)


def isolate() -> None:
    """Starts this program again without a network, since the real sites link to the internet."""
    if [name for _, name in socket.if_nameindex()] != ["lo"] or "LINKDIVER_ISOLATED" not in os.environ:
        script = 'ip link set lo up && LINKDIVER_ISOLATED=1 exec "$@"'
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", "sh", "-c", script, "sh", *sys.orig_argv])


def _wait_for(port: int) -> None:
    for _ in range(100):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise SystemExit(f"no server came up on port {port}")


@contextmanager
def nginx(roots: Mapping[int, Path]) -> Iterator[Path]:
    """Yields its log, which has the size of each reply."""
    with tempfile.TemporaryDirectory() as scratch:
        servers = " ".join(f"server {{ listen 127.0.0.1:{port}; root {root}; }}" for port, root in roots.items())
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = " ".join(f"{kind}_temp_path {scratch};" for kind in kinds)
        config = Path(scratch, "nginx.conf")
        config.write_text("user root;" + NGINX.format(scratch=scratch, servers=servers, temporary=temporary))
        with subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", config], stderr=subprocess.DEVNULL) as server:
            try:
                _wait_for(max(roots))
                yield Path(scratch, "sent")
            finally:
                server.terminate()


def generated_page(number: int, pages: int) -> bytes:
    """Ten links of a menu, twenty down a tree, and twenty across the site, one in a thousand of them broken."""
    targets = [*range(10), *((number * 20 + step) % pages for step in range(1, 21))]
    targets += [(number * 7919 + step * 104729) % pages for step in range(LINKS_PER_PAGE - len(targets))]
    items = "\n".join(f'<li><a href="{target}.html">Article {target}</a>' for target in targets)
    broken = f'<a href="gone-{number}">Gone</a>' if number % 20 == 7 else ""
    return f"<!doctype html><title>Article {number}</title><ul>{items}</ul>{broken}".encode()


class Generated(asyncio.Protocol):
    """/PAGES/DELAY_MS/N.html is a generated site. /hosts links to /link/N on many hosts, some of which misbehave."""

    asked: Counter[tuple[int, int]] = Counter()  # noqa: RUF012  # by host and second

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._host = int(transport.get_extra_info("sockname")[0].rpartition(".")[2])

    def data_received(self, data: bytes) -> None:
        match data.split(b" ", 2)[1].decode().split("/")[1:]:
            case ["hosts"]:
                self._reply(b"".join(b'<a href="%b">x</a>\n' % url.encode() for url in external_links()))
            case ["link", _]:
                self._misbehave()
            case [pages, delay, name] if name.removesuffix(".html").isdigit():
                self._reply(generated_page(int(name.removesuffix(".html")), int(pages)), delay=int(delay) / 1000)
            case _:
                self._reply(b"", "404 Not Found")

    def _misbehave(self) -> None:
        self.asked[second := (self._host, int(time.monotonic()))] += 1
        if self._host in THROTTLING and self.asked[second] > 3:
            self._reply(b"", "429 Too Many Requests\r\nRetry-After: 1")
        elif self._host not in SILENT:
            self._reply(b"Fine", delay=1.5 if self._host in SLOW else 0.05)

    def _reply(self, body: bytes, status: str = "200 OK", delay: float = 0) -> None:
        head = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
        if delay:
            asyncio.get_running_loop().call_later(delay, self._reply, body, status)
        elif not self._transport.is_closing():
            self._transport.write(head.encode() + body)


def external_links() -> list[str]:
    hosts = range(1, HOSTS + 1)
    return [f"http://127.0.1.{host}:{GENERATED_PORT}/link/{link}" for link in range(LINKS_PER_HOST) for host in hosts]


async def _serve() -> None:
    addresses = ["127.0.0.1", *(f"127.0.1.{host}" for host in range(1, HOSTS + 1))]
    await (await asyncio.get_running_loop().create_server(Generated, addresses, GENERATED_PORT)).serve_forever()


@contextmanager
def generated() -> Iterator[str]:
    server = multiprocessing.get_context("fork").Process(target=lambda: uvloop.run(_serve()))
    server.start()
    try:
        _wait_for(GENERATED_PORT)
        yield f"http://127.0.0.1:{GENERATED_PORT}"
    finally:
        server.terminate()
        server.join()
