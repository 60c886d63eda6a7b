import ssl
from datetime import UTC, datetime

import pytest
import trustme

from tests.server import links

HOST = "127.0.0.1"


@pytest.fixture
def authority(tmp_path):
    ca = trustme.CA()
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    ca.env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
    return ca


def context(certificate, whole_chain=True):
    if not whole_chain:
        leaf = certificate.cert_chain_pems[0].bytes()
        certificate.private_key_and_cert_chain_pem = trustme.Blob(certificate.private_key_pem.bytes() + leaf)
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(made)
    return made


def expired(ca):
    return ca.issue_cert(HOST, not_after=datetime(2020, 1, 1, tzinfo=UTC))


def test_a_certificate_that_stops_a_visitor_is_broken(serve, check, authority):
    stranger = trustme.CA()
    certificate = stranger.issue_cert(HOST)
    certificate.private_key_and_cert_chain_pem = trustme.Blob(
        certificate.private_key_and_cert_chain_pem.bytes() + stranger.cert_pem.bytes()
    )
    expected = {
        context(authority.create_child_ca().issue_cert(HOST)): "ok ok",
        context(expired(authority)): "broken bad-certificate",
        context(authority.issue_cert("other.test")): "broken bad-certificate",
        context(certificate): "broken bad-certificate",
        context(authority.create_child_ca().issue_cert(HOST), whole_chain=False): "unverified weak-tls",
    }
    urls = [serve({"/": "Fine"}, tls=tls).url for tls in expected]
    not_tls = serve({"*": "Fine"}).url.replace("http", "https")
    checked = check(serve({"/": links(*urls, not_tls)}).url, "--timeout", 2, "--retries", 0, env=authority.env)
    assert [checked.findings[url] for url in urls] == list(expected.values())
    assert checked.link(not_tls)["verdict"] == "unverified"


def test_an_own_site_without_its_intermediate_is_crawled_with_a_warning(serve, check, authority):
    tls = context(authority.create_child_ca().issue_cert(HOST), whole_chain=False)
    site = serve({"/": links("a", "gone"), "/a": "Fine"}, tls=tls)
    assert check(site.url, env=authority.env).findings == {"a": "warning weak-tls", "gone": "broken not-found"}


def test_credentials_are_never_sent_past_an_unknown_issuer(serve, check):
    site = serve({"/": "Fine"}, tls=context(trustme.CA().issue_cert(HOST)))
    checked = check(site.url, "-H", "Authorization: s4lt")
    assert (checked.status, site.requests, "weak-tls" in checked.stderr) == (3, [], True)


@pytest.mark.parametrize("issue", [expired, lambda ca: ca.issue_cert("other.test")])
def test_an_unknown_issuer_does_not_hide_a_worse_fault(serve, check, issue):
    checked = check(serve({"/": "Fine"}, tls=context(issue(trustme.CA()))).url)
    assert (checked.status, "bad-certificate" in checked.stderr) == (3, True)
