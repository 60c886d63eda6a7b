import pytest
import trustme

from tests.net.certificates import download_of


@pytest.fixture
def authority(tmp_path):
    """A root that is trusted by a run with `env=authority.env`."""
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
    return ca


@pytest.fixture
def intermediate(authority, serve):
    """An issuer below that root, which `server` offers at `url`."""
    ca = authority.create_child_ca()
    ca.server = serve({"/issuer": download_of(ca)})
    ca.url = ca.server.url + "issuer"
    return ca
