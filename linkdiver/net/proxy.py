"""Which proxy a request goes through."""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple

from linkdiver.errors import InputError
from linkdiver.model import urls
from linkdiver.net.endpoint import Endpoint


class Proxy(NamedTuple):
    endpoint: Endpoint
    header: bytes  # a Proxy-Authorization line, or empty


def proxy_at(address: str, authorization: str | None = None, name: str = "the proxy") -> Proxy:
    r"""Raises InputError. A login in the address is used unless there is a Proxy-Authorization value.

    >>> proxy_at("ann:salt@proxy.test:3128").header
    b'Proxy-Authorization: Basic YW5uOnNhbHQ=\r\n'
    """
    url, login = urls.split_login(address if "://" in address else f"http://{address}")
    if not urls.is_web(url):
        raise InputError(f"{name} is not an http or https URL: {urls.as_shown(url)}")
    login = authorization or login
    return Proxy(Endpoint.of(url), f"Proxy-Authorization: {login}\r\n".encode() if login else b"")


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def read_proxies() -> dict[bool, Proxy]:
    """The proxies that the environment names. The key is true for that of https URLs."""
    return {
        scheme == "https": proxy_at(address, name=f"the proxy for {scheme}")
        for scheme in ("http", "https")
        if (address := _variable(f"{scheme}_proxy") or _variable("all_proxy"))
    }


def proxy_for(endpoint: Endpoint, proxies: dict[bool, Proxy]) -> Proxy | None:
    return proxies.get(endpoint.secure) if proxies and not is_exempt(endpoint) else None


def is_exempt(endpoint: Endpoint, no_proxy: str | None = None) -> bool:
    """
    >>> hosts = "x.a.test", "10.1.2.3", "[::1]", "ba.test"
    >>> [is_exempt(Endpoint.of(f"http://{host}/"), ".a.test, 10.0.0.0/8,[::1]") for host in hosts]
    [True, True, True, False]
    """
    hostname = endpoint.hostname
    for entry in (_variable("no_proxy") if no_proxy is None else no_proxy).lower().replace(",", " ").split():
        suffix = "." + entry.lstrip("*.")
        if entry == "*" or f".{hostname}".endswith(suffix) or f".{endpoint.authority}".endswith(suffix):
            return True
        with suppress(ValueError):
            if ip_address(hostname) in ip_network(entry.strip("[]"), strict=False):
                return True
    return False
