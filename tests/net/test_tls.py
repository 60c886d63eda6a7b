import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from linkdiver.store.output_dir import OutputDir
from tests.net.certificates import context, download_of, leaf_alone, naming_issuer, parsed, self_signed, with_root
from tests.net.old_tls import OldTlsHandler
from tests.server import Reply, links

HOST = "127.0.0.1"


def expired(ca, *addresses):
    return leaf_alone(ca, *addresses, not_after=datetime(2020, 1, 1, tzinfo=UTC))


def test_a_certificate_that_stops_a_visitor_is_broken(serve, check, authority, intermediate):
    stranger, lower = trustme.CA(), intermediate.create_child_ca()
    below_stranger, home = stranger.create_child_ca(), intermediate.server.url
    intermediate.server.routes |= {
        "/pem": download_of(intermediate, Encoding.PEM),
        "/bundle": Reply(pkcs7.serialize_certificates([parsed(intermediate.cert_pem)], Encoding.DER)),
        "/lower": Reply(naming_issuer(lower.cert_pem, intermediate, intermediate.url).bytes()),
        "/stranger": download_of(stranger),
        "/below-stranger": download_of(below_stranger),
        "/page": "<p>No certificate",
    }
    expected = {
        intermediate.issue_cert(HOST): "ok ok",
        self_signed(): "broken bad-certificate",
        expired(authority): "broken bad-certificate",
        authority.issue_cert("other.test"): "broken bad-certificate",
        with_root(stranger): "broken bad-certificate",
        leaf_alone(stranger): "broken bad-certificate",
        below_stranger.issue_cert(HOST): "broken bad-certificate",
        leaf_alone(stranger, home + "stranger"): "broken bad-certificate",
        leaf_alone(below_stranger, home + "below-stranger"): "broken bad-certificate",
        leaf_alone(stranger, "ldap:///CN=Stranger"): "broken bad-certificate",
        leaf_alone(intermediate): "broken bad-certificate",  # It does not say where its issuer is.
        leaf_alone(intermediate, intermediate.url, name="other.test"): "broken bad-certificate",
        expired(intermediate, intermediate.url): "broken bad-certificate",
        leaf_alone(intermediate, intermediate.url): "unverified weak-tls",
        leaf_alone(intermediate, home + "gone", home + "pem"): "unverified weak-tls",
        leaf_alone(intermediate, home + "bundle"): "unverified weak-tls",
        leaf_alone(lower, home + "lower"): "unverified weak-tls",
        leaf_alone(intermediate, home + "page"): "unverified unknown-issuer",
        leaf_alone(stranger, intermediate.url): "unverified unknown-issuer",
    }
    urls = [serve({"/": "Fine"}, tls=context(certificate)).url for certificate in expected]
    not_tls = serve({"*": "Fine"}).url.replace("http", "https")
    checked = check(serve({"/": links(*urls, not_tls)}).url, "--timeout", 5, "--retries", 0, env=authority.env)
    assert [checked.findings[url] for url in urls] == list(expected.values())
    assert checked.link(not_tls)["verdict"] == "unverified"


@pytest.mark.parametrize(
    ("flags", "finding", "downloads"), [([], "warning weak-tls", 1), (["--no-external"], "warning unknown-issuer", 0)]
)
def test_an_own_site_without_its_intermediate_is_crawled_with_a_warning(
    serve, check, authority, intermediate, flags, finding, downloads
):
    site = serve({"/": links("a", "gone"), "/a": "Fine"}, tls=context(leaf_alone(intermediate, intermediate.url)))
    assert check(site.url, *flags, env=authority.env).findings == {"a": finding, "gone": "broken not-found"}
    assert len(intermediate.server.requests) == downloads


def test_an_own_site_of_an_unknown_authority_is_not_crawled_and_the_run_says_what_to_set(serve, check):
    site = serve({"/": "Fine"}, tls=context(trustme.CA().issue_cert(HOST)))
    checked = check(site.url)
    assert (checked.status, site.requests) == (3, [])
    assert "bad-certificate" in checked.stderr and "SSL_CERT_FILE" in checked.stderr


@pytest.mark.parametrize(("path", "reason"), [("issuer", "weak-tls"), ("gone", "unknown-issuer")])
def test_credentials_are_never_sent_past_a_missing_issuer(serve, check, authority, intermediate, path, reason):
    site = serve({"/": "Fine"}, tls=context(leaf_alone(intermediate, intermediate.server.url + path)))
    checked = check(site.url, "-H", "Authorization: s4lt", env=authority.env)
    assert (checked.status, site.requests, reason in checked.stderr) == (3, [], True)
    assert not any("authorization" in request.headers for request in intermediate.server.requests)


def test_an_issuer_that_cannot_be_downloaded_does_not_hide_a_worse_fault(serve, check):
    checked = check(serve({"/": "Fine"}, tls=context(expired(trustme.CA(), serve({}).url))).url)
    assert (checked.status, "bad-certificate" in checked.stderr) == (3, True)


def test_one_unknown_authority_behind_every_external_site_is_this_machines_trouble(serve, check, authority):
    proxy = trustme.CA()
    certificates = with_root(proxy), leaf_alone(proxy), proxy.create_child_ca().issue_cert(HOST), self_signed()
    *intercepted, odd = (serve({"/": "Fine"}, tls=context(each)).url for each in certificates)
    working, plain = serve({"/": "Fine"}, tls=context(authority.issue_cert(HOST))), serve({"/": "Fine"})
    site = serve({"/": links(*intercepted, odd, working.url)})
    first = check(site.url, env=authority.env)
    assert [*first.findings.values()] == ["broken bad-certificate"] * 4 + ["ok ok"]

    # What worked on an earlier night, or works without TLS, says nothing about tonight's certificates.
    site.routes["/"] = links(*intercepted, working.url, plain.url)
    with closing(sqlite3.connect(OutputDir(first.out).files()[0])) as db, db:
        db.execute("UPDATE outcomes SET fetched = fetched - 3600")
    checked = check(site.url, "--trust-ok", "7d", env=authority.env)
    assert [*checked.findings.values()] == ["unverified unknown-issuer"] * 3 + ["ok ok"] * 2
    assert (checked.status, "SSL_CERT_FILE" in checked.stderr, "trustme" in checked.stderr) == (3, True, True)


def test_a_few_bad_certificates_stay_broken_even_if_no_other_site_has_one(serve, check):
    shared, private = self_signed(), trustme.CA()
    certificates = *[shared] * 3, leaf_alone(private), leaf_alone(private), leaf_alone(trustme.CA())
    checked = check(serve({"/": links(*(serve({}, tls=context(each)).url for each in certificates))}).url)
    assert (checked.status, set(checked.findings.values())) == (1, {"broken bad-certificate"})


@pytest.fixture
def serve_old(serve):
    def start(routes, ca, *addresses, name=HOST):
        server = serve(routes)
        server.RequestHandlerClass, server.url = OldTlsHandler, server.url.replace("http", "https")
        server.certificate = leaf_alone(ca, *addresses, name=name, key_type=trustme.KeyType.RSA)
        return server

    return start


@pytest.mark.parametrize("lacks_intermediate", [False, True])
def test_old_renegotiation_is_a_warning_at_home_and_unverified_elsewhere(
    serve_old, check, authority, intermediate, lacks_intermediate
):
    other = serve_old({"/": "Fine"}, authority)
    issuer, stranger = intermediate if lacks_intermediate else authority, serve_old({}, trustme.CA())
    site = serve_old({"/": links("a", "gone", other.url, stranger.url), "/a": "Fine"}, issuer, intermediate.url)
    checked = check(site.url, env=authority.env)
    *others, of_stranger = checked.findings.values()
    assert others == ["warning weak-tls", "broken not-found", "unverified weak-tls"]
    assert of_stranger == "broken bad-certificate"
    assert "secure renegotiation" in (checked.out / "report.html").read_text()


def test_old_renegotiation_lets_no_bad_certificate_pass(serve_old, check, authority):
    impostor = serve_old({"/": "Fine"}, authority, name="other.test")
    assert "bad-certificate" in check(impostor.url, env=authority.env).stderr
    stranger = serve_old({"/": "Fine"}, trustme.CA())
    assert "bad-certificate" in check(stranger.url, "-H", "Authorization: s4lt", env=authority.env).stderr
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
def test_international_and_underscore_names_are_sent_and_checked_as_by_a_browser(
    serve, check, authority, intermediate, whole_chain
):
    expected, servers, indicated = {}, {}, set()
    for written, sent, certified, matches in NAMES:
        alone = leaf_alone(intermediate, intermediate.url, name=certified)
        tls = context(intermediate.issue_cert(certified) if whole_chain else alone)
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
