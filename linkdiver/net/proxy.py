"""Which proxy the environment names for a host."""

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


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def read_proxies() -> dict[bool, Proxy]:
    """By whether the URLs that they serve are https."""
    proxies = {}
    for scheme in ("http", "https"):
        if value := _variable(f"{scheme}_proxy") or _variable("all_proxy"):
            url, login = urls.split_login(value if "://" in value else f"http://{value}")
            if not urls.is_web(url):
                raise InputError(f"the proxy for {scheme} is not an http or https URL: {urls.as_shown(url)}")
            header = f"Proxy-Authorization: {login}\r\n" if login else ""
            proxies[scheme == "https"] = Proxy(Endpoint.of(url), header.encode())
    return proxies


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
