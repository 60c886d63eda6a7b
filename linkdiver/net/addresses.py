"""The address rule: a page on the web must not make us request things on the private network around us."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import Self

NAT64 = IPv6Network("64:ff9b::/96")


class Network(Enum):
    PUBLIC = auto()
    PRIVATE = auto()  # loopback too
    LINK_LOCAL = auto()  # where clouds keep their credentials


def network_of(address: str) -> Network:
    """
    >>> [network_of(address).name for address in ("8.8.8.8", "::ffff:10.0.0.1", "0.0.0.0", "fe80::1")]
    ['PUBLIC', 'PRIVATE', 'PRIVATE', 'LINK_LOCAL']
    """
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        ip = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    if ip.is_link_local:
        return Network.LINK_LOCAL
    return Network.PUBLIC if ip.is_global and not ip.is_multicast else Network.PRIVATE


@dataclass(frozen=True)
class AddressRule:
    allowed: frozenset[Network]

    @classmethod
    def for_start(cls, addresses: Iterable[str], allow_private: bool = False) -> Self:
        """The rule for a run whose start URLs resolve to these addresses."""
        return cls(frozenset({Network.PUBLIC, *map(network_of, addresses), *[Network.PRIVATE] * allow_private}))

    def permits(self, address: str) -> bool:
        return network_of(address) in self.allowed
