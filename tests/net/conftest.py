import pytest

from tests.net.certificates import download_of


@pytest.fixture
def intermediate(authority, serve):
    """An issuer below that root, which `server` offers at `url`."""
    ca = authority.create_child_ca()
    ca.server = serve({"/issuer": download_of(ca)})
    ca.url = ca.server.url + "issuer"
    return ca
