"""Which proxy the environment names for a host."""

import os
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import NamedTuple

import can_ada

from linkdiver import urls
from linkdiver.errors import InputError


class Proxy(NamedTuple):
    url: can_ada.URL
    header: bytes  # a Proxy-Authorization line, or empty


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def read_proxies() -> dict[str, Proxy]:
    """By the protocol of the URLs that they serve."""
    proxies = {}
    for scheme in ("http", "https"):
        if value := _variable(f"{scheme}_proxy") or _variable("all_proxy"):
            url, login = urls.split_login(value if "://" in value else f"http://{value}")
            if not urls.is_web(url):
                raise InputError(f"the proxy for {scheme} is not an http or https URL: {urls.without_password(url)}")
            header = f"Proxy-Authorization: {login}\r\n" if login else ""
            proxies[f"{scheme}:"] = Proxy(can_ada.parse(url), header.encode())
    return proxies


def is_exempt(url: can_ada.URL, no_proxy: str | None = None) -> bool:
    """
    >>> [is_exempt(can_ada.parse(f"http://{host}/"), ".a.test, 10.0.0.0/8") for host in ("x.a.test", "10.1.2.3", "b.test")]
    [True, True, False]
    """
    hostname = url.hostname.strip("[]")
    for entry in (_variable("no_proxy") if no_proxy is None else no_proxy).lower().replace(",", " ").split():
        suffix = "." + entry.lstrip("*.")
        if entry == "*" or f".{hostname}".endswith(suffix) or f".{url.host}".endswith(suffix):
            return True
        with suppress(ValueError):
            if ip_address(hostname) in ip_network(entry, strict=False):
                return True
    return False
