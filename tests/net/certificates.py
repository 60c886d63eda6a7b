"""Certificates that say where their issuer can be downloaded, which trustme's do not."""

import ssl

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

from tests.server import Reply


def parsed(blob):
    return x509.load_pem_x509_certificate(blob.bytes())


def download_of(authority, encoding=Encoding.DER):
    return Reply(parsed(authority.cert_pem).public_bytes(encoding), type="application/pkix-cert")


def naming_issuer(blob, issuer, *addresses):
    """The same certificate, signed again with these addresses of its issuer."""
    old, method = parsed(blob), x509.AuthorityInformationAccessOID.CA_ISSUERS
    validity = old.not_valid_before_utc, old.not_valid_after_utc
    places = [x509.AccessDescription(method, x509.UniformResourceIdentifier(url)) for url in addresses]
    new = x509.CertificateBuilder(
        old.issuer, old.subject, old.public_key(), old.serial_number, *validity, [*old.extensions]
    )
    new = new.add_extension(x509.AuthorityInformationAccess(places), critical=False)
    key = load_pem_private_key(issuer.private_key_pem.bytes(), None)
    return trustme.Blob(new.sign(key, SHA256()).public_bytes(Encoding.PEM))


def leaf_alone(issuer, *addresses, name="127.0.0.1", **options):
    """A certificate without its chain."""
    whole = issuer.issue_cert(name, **options)
    leaf = naming_issuer(whole.cert_chain_pems[0], issuer, *addresses) if addresses else whole.cert_chain_pems[0]
    return trustme.LeafCert(whole.private_key_pem.bytes(), leaf.bytes(), [])


def with_root(authority):
    leaf = authority.issue_cert("127.0.0.1")
    chain = [blob.bytes() for blob in (*leaf.cert_chain_pems[1:], authority.cert_pem)]
    return trustme.LeafCert(leaf.private_key_pem.bytes(), leaf.cert_chain_pems[0].bytes(), chain)


def self_signed():
    authority = trustme.CA()
    return trustme.LeafCert(authority.private_key_pem.bytes(), authority.cert_pem.bytes(), [])


def context(certificate, *protocols):
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(made)
    if protocols:
        made.set_alpn_protocols(protocols)
    return made
