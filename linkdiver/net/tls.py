"""TLS, and the difference between a certificate that stops a visitor and a set-up that a browser gets past."""

import ssl
from datetime import UTC, datetime
from enum import Enum
from functools import cache

from linkdiver.model import FetchError, Reason
from linkdiver.net.dns import fixed_addresses

UNKNOWN_ISSUER = (20, 21)  # OpenSSL's codes for a chain that stops short of a root
OP_LEGACY_SERVER_CONNECT = 0x4  # has a name in `ssl` from Python 3.12


class Weakness(Enum):
    MISSING_INTERMEDIATE = "the certificate's issuer is unknown: the server may have left out an intermediate"
    OLD_RENEGOTIATION = "the server lacks secure renegotiation"


def context(hostname: str, tolerating: tuple[Weakness, ...] = ()) -> ssl.SSLContext:
    """If the context has `check_hostname` off, the caller must call `check_leaf` after the handshake."""
    # OpenSSL lets no wildcard stand for a name with an underscore. Browsers do.
    return _context(tolerating, checks_name="_" not in hostname and Weakness.MISSING_INTERMEDIATE not in tolerating)


@cache
def _context(tolerating: tuple[Weakness, ...], checks_name: bool) -> ssl.SSLContext:
    """Trusts the system's roots, or those in SSL_CERT_FILE."""
    made = ssl.create_default_context()
    made.check_hostname = checks_name
    made.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers are not that strict
    made.set_ciphers("DEFAULT")
    made.set_alpn_protocols(["http/1.1"])
    if not ssl.get_default_verify_paths().cafile:  # as with python.org's builds for macOS
        import certifi

        made.load_verify_locations(certifi.where())
    if Weakness.OLD_RENEGOTIATION in tolerating:
        made.options |= OP_LEGACY_SERVER_CONNECT
    if Weakness.MISSING_INTERMEDIATE in tolerating:
        made.verify_mode = ssl.CERT_NONE
    return made


def weakness_in(error: ssl.SSLError) -> Weakness | None:
    if isinstance(error, ssl.SSLCertVerificationError):
        return Weakness.MISSING_INTERMEDIATE if error.verify_code in UNKNOWN_ISSUER else None
    return Weakness.OLD_RENEGOTIATION if "UNSAFE_LEGACY_RENEGOTIATION" in str(error) else None


def explain(error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return FetchError(Reason.BAD_CERTIFICATE, error.verify_message)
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
