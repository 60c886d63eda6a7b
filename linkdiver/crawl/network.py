"""A crawl's connections, under its address rule and its proxies."""

from linkdiver.crawl.scope import Scope
from linkdiver.net.client import Client, Message
from linkdiver.net.dialer import Dialer
from linkdiver.net.dns import Names, fixed_addresses
from linkdiver.net.endpoint import Endpoint
from linkdiver.net.proxy import read_proxies
from linkdiver.net.tls import Weakness
from linkdiver.options.check import Options
from linkdiver.version import DEFAULT_USER_AGENT


class Network:
    def __init__(self, options: Options, scope: Scope) -> None:
        self._has_credentials, self._scope = options.has_credentials, scope
        hosts = [Endpoint.of(url).hostname for url in options.start_urls]
        if options.folder:
            hosts = list(filter(fixed_addresses, hosts))  # A folder's base URL need not exist yet.
        self._names = Names(hosts if options.trust_start else (), options.allow_private)
        if options.listed and options.trust_start:
            self._names.listed = {Endpoint.of(f"{each}/").hostname for each in options.listed.origins}
        self.dialer = Dialer(self._names, read_proxies(), self._goes_on_despite)
        self.client = Client(self.dialer, options.timeout, self._issuer_request)
        self._user_agent = options.user_agent or DEFAULT_USER_AGENT

    def _issuer_request(self, url: str) -> Message | None:
        """--no-external and --exclude hold for the address that a certificate names, as for any other."""
        return None if self._scope.reason_to_skip(url) else Message(url, f"User-Agent: {self._user_agent}\r\n".encode())

    def _goes_on_despite(self, origin: str, weakness: Weakness) -> bool:
        """An unknown issuer could be an impostor, who must not be handed credentials."""
        risky = weakness.admits_impostors and self._has_credentials
        return self._scope.is_own(origin + "/") and not risky

    def close(self) -> None:
        self.client.close()
        self._names.close()
