import os

import pytest

from tests.alerts.stand_ins import ChatServices, MailServer


@pytest.fixture(autouse=True)
def without_proxies(monkeypatch):
    """Some of these tests send from their own process, and their traffic must stay on loopback."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def chat(authority):
    services = ChatServices(authority)
    # Otherwise requests would trust the machine's bundle, and not the stand-ins' authority.
    services.env |= dict.fromkeys(("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"), "")
    yield services
    services.stop()


@pytest.fixture
def mail_server():
    servers = []

    def start(**options):
        servers.append(MailServer(**options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
