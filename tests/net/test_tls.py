import ssl
from datetime import UTC, datetime

import pytest
import trustme

from tests.net.old_tls import OldTlsHandler
from tests.server import Reply, links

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
    itself = trustme.LeafCert(stranger.private_key_pem.bytes(), stranger.cert_pem.bytes(), [])
    expected = {
        context(itself): "broken bad-certificate",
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


@pytest.fixture
def serve_old(serve):
    def start(routes, ca, name=HOST):
        server = serve(routes)
        server.RequestHandlerClass, server.url = OldTlsHandler, server.url.replace("http", "https")
        server.certificate = ca.issue_cert(name, key_type=trustme.KeyType.RSA)
        return server

    return start


@pytest.mark.parametrize("lacks_intermediate", [False, True])
def test_old_renegotiation_is_a_warning_at_home_and_unverified_elsewhere(
    serve_old, check, authority, lacks_intermediate
):
    other = serve_old({"/": "Fine"}, authority)
    issuer = authority.create_child_ca() if lacks_intermediate else authority
    site = serve_old({"/": links("a", "gone", other.url), "/a": "Fine"}, issuer)
    checked = check(site.url, env=authority.env)
    assert list(checked.findings.values()) == ["warning weak-tls", "broken not-found", "unverified weak-tls"]
    assert "secure renegotiation" in (checked.out / "report.html").read_text()


def test_old_renegotiation_lets_no_bad_certificate_pass(serve_old, check, authority):
    impostor = serve_old({"/": "Fine"}, authority, "other.test")
    assert "bad-certificate" in check(impostor.url, env=authority.env).stderr
    stranger = serve_old({"/": "Fine"}, trustme.CA())
    assert "weak-tls" in check(stranger.url, "-H", "Authorization: s4lt", env=authority.env).stderr
    assert impostor.requests == stranger.requests == []


# A host as written and as sent, the name in its certificate, and whether browsers take that for it.
NAMES = [
    ("Bücher.a.localhost", "xn--bcher-kva.a.localhost", "bücher.a.localhost", True),
    ("straße.a.localhost", "xn--strae-oqa.a.localhost", "*.a.localhost", True),
    ("☃.a.localhost", "xn--n3h.a.localhost", "*.a.localhost", True),
    ("my_shop.a.localhost", "my_shop.a.localhost", "*.a.localhost", True),
    ("-shop-.a.localhost", "-shop-.a.localhost", "*.a.localhost", True),
    ("faß.a.localhost", "xn--fa-hia.a.localhost", "fass.a.localhost", False),
    ("your_shop.a.localhost", "your_shop.a.localhost", "*.b.localhost", False),
    ("x.my_shop.a.localhost", "x.my_shop.a.localhost", "*.a.localhost", False),
]


@pytest.mark.parametrize("whole_chain", [True, False])
def test_international_and_underscore_names_are_sent_and_checked_as_by_a_browser(serve, check, authority, whole_chain):
    issuer, expected, servers, indicated = authority.create_child_ca(), {}, {}, set()
    for written, sent, certified, matches in NAMES:
        tls = context(issuer.issue_cert(certified), whole_chain)
        tls.sni_callback = lambda socket, name, context: indicated.add(name)
        servers[sent] = server = serve({"*": Reply(status=404)}, tls=tls)
        expected[f"https://{written}:{server.port}/"] = "broken not-found" if matches else "broken bad-certificate"
    del expected[start := next(iter(expected))]
    home = servers[NAMES[0][1]]
    home.routes["/"] = links(*expected)
    assert check(start, "--scope", "domain", env=authority.env).findings == expected
    assert indicated == set(servers)
    for _, sent, _, matches in NAMES:
        hosts = {request.headers["host"] for request in servers[sent].requests}
        assert hosts == ({f"{sent}:{servers[sent].port}"} if matches else set())


def test_an_underscore_name_still_needs_a_trusted_certificate(serve, check, authority):
    site = serve({"/": "<a href=/>Home</a>"}, tls=context(authority.issue_cert("*.a.localhost")))
    arguments = f"https://my_shop.a.localhost.:{site.port}/", "-H", "Authorization: s4lt"
    assert (check(*arguments).status, site.requests) == (3, [])
    assert check(*arguments, env=authority.env).status == 0
