"""The parts of an origin that a connection needs."""

from typing import NamedTuple, Self

import can_ada


class Endpoint(NamedTuple):
    origin: str
    host: str  # as in the Host header
    hostname: str  # an IPv6 address has no brackets
    port: int
    secure: bool

    @classmethod
    def of(cls, url: str) -> Self:
        """
        >>> Endpoint.of("https://[::1]/x")
        Endpoint(origin='https://[::1]', host='[::1]', hostname='::1', port=443, secure=True)
        """
        parsed = can_ada.parse(url)
        secure = parsed.protocol == "https:"
        port = int(parsed.port or (443 if secure else 80))
        return cls(parsed.origin, parsed.host, parsed.hostname.strip("[]"), port, secure)

    @property
    def authority(self) -> str:
        return f"[{self.hostname}]:{self.port}" if ":" in self.hostname else f"{self.hostname}:{self.port}"
