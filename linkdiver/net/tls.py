"""TLS, and the difference between a certificate that stops a visitor and a set-up that a browser gets past."""

import ssl
from datetime import UTC, datetime
from enum import Enum
from functools import cache

from linkdiver.model import FetchError, Reason
from linkdiver.net.dns import fixed_addresses

UNTRUSTED_CHAIN = (2, 19, 20, 21)  # OpenSSL's codes for a chain that stops short of a root, or ends in an unknown one
UNKNOWN_AUTHORITY = "the certificate comes from an unknown authority: "  # In an outcome's detail, its name follows.
HTTP1, HTTP2 = "http/1.1", "h2"
OP_LEGACY_SERVER_CONNECT = 0x4  # has a name in `ssl` from Python 3.12


class Weakness(Enum):
    MISSING_INTERMEDIATE = "the server leaves out an intermediate certificate"
    UNKNOWN_ISSUER = "the certificate's issuer is unknown, and could not be downloaded"
    OLD_RENEGOTIATION = "the server lacks secure renegotiation"

    @property
    def admits_impostors(self) -> bool:
        """Whether putting up with it means that no handshake verifies who issued the certificate."""
        return self is not Weakness.OLD_RENEGOTIATION


class UntrustedChain(FetchError):
    """Only a look at the certificates can tell an unknown authority from a missing intermediate."""


def context(hostname: str, tolerating: tuple[Weakness, ...] = ()) -> ssl.SSLContext:
    """If the context has `check_hostname` off, the caller must call `check_leaf` after the handshake."""
    checks_issuer = not any(weakness.admits_impostors for weakness in tolerating)
    # OpenSSL lets no wildcard stand for a name with an underscore. Browsers do.
    checks_name = checks_issuer and "_" not in hostname
    return _context(HTTP1, checks_issuer, checks_name, allows_old=Weakness.OLD_RENEGOTIATION in tolerating)


def trusting_context(protocol: str) -> ssl.SSLContext:
    """For a handshake that no request follows."""
    return _context(protocol, checks_issuer=False, checks_name=False, allows_old=True)


def roots_file() -> str:
    """The system's roots, or those in SSL_CERT_FILE. python.org's builds for macOS have none, and get certifi's."""
    import certifi

    return ssl.get_default_verify_paths().cafile or certifi.where()


@cache
def _context(protocol: str, checks_issuer: bool, checks_name: bool, allows_old: bool) -> ssl.SSLContext:
    made = ssl.create_default_context() if checks_issuer else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    made.check_hostname = checks_name
    made.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers are not that strict
    made.set_ciphers("DEFAULT")
    made.set_alpn_protocols([protocol])
    if not checks_issuer:
        made.verify_mode = ssl.CERT_NONE
    elif not ssl.get_default_verify_paths().cafile:
        made.load_verify_locations(roots_file())
    if allows_old:
        made.options |= OP_LEGACY_SERVER_CONNECT
    return made


def chain_of(session: ssl.SSLObject) -> list[bytes]:
    """The certificates that the server has sent, as PEM. The method is public only from Python 3.13."""
    sent = session._sslobj.get_unverified_chain() or ()  # type: ignore[attr-defined]
    return [certificate.public_bytes().encode() for certificate in sent]


def is_old_renegotiation(error: ssl.SSLError) -> bool:
    return "UNSAFE_LEGACY_RENEGOTIATION" in str(error)


def explain(error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        kind = UntrustedChain if error.verify_code in UNTRUSTED_CHAIN else FetchError
        return kind(Reason.BAD_CERTIFICATE, error.verify_message)
    words = (getattr(error, "reason", None) or "handshake failed").lower().replace("_", " ")
    return FetchError(Reason.CONNECTION_FAILED, f"TLS: {words}")


def check_leaf(der: bytes, hostname: str) -> None:
    """Checks a certificate's name and dates. The libraries for this match fewer names to a wildcard than browsers."""
    from cryptography import x509

    try:
        certificate = x509.load_der_x509_certificate(der)
        names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType, ValueError):
        raise FetchError(Reason.BAD_CERTIFICATE, "certificate names no host") from None
    if fixed_addresses(hostname) == [hostname]:
        matches = hostname in map(str, names.get_values_for_type(x509.IPAddress))
    else:
        parent = hostname.partition(".")[2]
        spellings = {hostname, f"*.{parent}"} if "." in parent else {hostname}
        matches = not spellings.isdisjoint(map(str.lower, names.get_values_for_type(x509.DNSName)))
    if not matches:
        raise FetchError(Reason.BAD_CERTIFICATE, f"certificate is not valid for '{hostname}'")
    if not certificate.not_valid_before_utc <= datetime.now(UTC) <= certificate.not_valid_after_utc:
        raise FetchError(Reason.BAD_CERTIFICATE, "certificate has expired, or is not yet valid")
