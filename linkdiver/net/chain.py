"""Completes a server's chain of certificates as Chromium does: by downloading each issuer that a certificate names."""

import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives.serialization import pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL.crypto import X509, X509Store, X509StoreContext, X509StoreContextError

from linkdiver.model import FetchError, Reason, limits, urls
from linkdiver.model.printable import printable
from linkdiver.net import tls

MOST_DOWNLOADS = 5  # Chromium makes as many for one chain.
# What `cryptography` raises for a certificate that OpenSSL reads, but that breaks the standard.
MALFORMED = (ValueError, x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType)
FORMATS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    lambda der: [x509.load_der_x509_certificate(der)],
    x509.load_pem_x509_certificates,
    pkcs7.load_der_pkcs7_certificates,
)

Download = Callable[[str], Awaitable[bytes]]  # It gives no bytes if it fails.


async def judge_chain(sent: list[bytes], download: Download) -> FetchError:
    """Tells what it means that the certificates which a server has sent, as PEM, lead to no trusted root."""
    try:
        return await _complete([x509.load_pem_x509_certificate(pem) for pem in sent], download)
    except MALFORMED:
        return FetchError(Reason.UNKNOWN_ISSUER, "the certificate cannot be read")


async def _complete(chain: list[x509.Certificate], download: Download) -> FetchError:
    tried: set[str] = set()
    while failure := _failure_of(chain):
        if failure.errors[0] not in tls.UNTRUSTED_CHAIN:
            return FetchError(Reason.BAD_CERTIFICATE, failure.errors[2])
        last = failure.certificate.to_cryptography()
        detail, addresses = tls.UNKNOWN_AUTHORITY + _issuer_name(last), _issuer_addresses(last)
        if not addresses:
            return FetchError(Reason.BAD_CERTIFICATE, detail)
        untried = [url for url in addresses if url not in tried]
        if not untried or len(tried) == MOST_DOWNLOADS:  # A visitor may fare better, or have the issuer already.
            return FetchError(Reason.UNKNOWN_ISSUER, detail)
        tried.add(untried[0])
        chain += _certificates_in(await download(untried[0]))
    return FetchError(Reason.WEAK_TLS, tls.Weakness.MISSING_INTERMEDIATE.value)


def _failure_of(chain: list[x509.Certificate]) -> X509StoreContextError | None:
    leaf, *others = map(X509.from_cryptography, chain)
    try:
        X509StoreContext(_roots(), leaf, others).verify_certificate()
    except X509StoreContextError as error:
        return error
    return None


@cache
def _roots() -> X509Store:
    store = X509Store()
    store.load_locations(tls.roots_file(), ssl.get_default_verify_paths().capath)
    return store


def _issuer_name(certificate: x509.Certificate) -> str:
    """Many private authorities have the same name, so the start of the key's id goes with it."""
    key = None
    for value in (extension.value for extension in certificate.extensions):
        if isinstance(value, x509.AuthorityKeyIdentifier):
            key = value.key_identifier or key
        elif isinstance(value, x509.SubjectKeyIdentifier) and certificate.issuer == certificate.subject:
            key = value.digest
    name = printable(certificate.issuer.rfc4514_string())[: limits.TEXT_LENGTH]
    return f"{name} (key {key[:4].hex()})" if key else name


def _issuer_addresses(certificate: x509.Certificate) -> list[str]:
    """Browsers download an issuer only over plain http, and never trust a root that they get that way."""
    if certificate.issuer == certificate.subject:
        return []
    named = (
        urls.parse(access.access_location.value)
        for extension in certificate.extensions
        if isinstance(extension.value, x509.AuthorityInformationAccess)
        for access in extension.value
        if access.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(access.access_location, x509.UniformResourceIdentifier)
    )
    return [url.origin + url.pathname + url.search for url in named if url and url.protocol == "http:"]


def _certificates_in(body: bytes) -> list[x509.Certificate]:
    for read in FORMATS if body else ():
        with suppress(*MALFORMED):
            return read(body)
    return []
