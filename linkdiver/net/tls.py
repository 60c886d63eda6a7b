"""TLS, and the difference between a certificate that stops a visitor and a set-up that a browser gets past."""

import ssl
from datetime import UTC, datetime
from enum import Enum
from functools import cache

from linkdiver.net.dns import fixed_addresses
from linkdiver.outcome import FetchError
from linkdiver.verdict import Reason

UNKNOWN_ISSUER = (20, 21)  # OpenSSL's codes for a chain that stops short of a root
OP_LEGACY_SERVER_CONNECT = 0x4  # has a name in `ssl` from Python 3.12


class Weakness(Enum):
    MISSING_INTERMEDIATE = "the certificate's issuer is unknown: the server may have left out an intermediate"
    OLD_RENEGOTIATION = "the server lacks secure renegotiation"


@cache
def context(tolerating: Weakness | None = None) -> ssl.SSLContext:
    """Trusts the system's roots, or those in SSL_CERT_FILE."""
    made = ssl.create_default_context()
    made.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers are not that strict
    made.set_ciphers("DEFAULT")
    made.set_alpn_protocols(["http/1.1"])
    if not ssl.get_default_verify_paths().cafile:  # as with python.org's builds for macOS
        import certifi

        made.load_verify_locations(certifi.where())
    if tolerating is Weakness.OLD_RENEGOTIATION:
        made.options |= OP_LEGACY_SERVER_CONNECT
    if tolerating is Weakness.MISSING_INTERMEDIATE:
        made.check_hostname, made.verify_mode = False, ssl.CERT_NONE  # `check_leaf` does what can be done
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
    """OpenSSL stops at an unknown issuer, before it has looked at the dates and the name."""
    from cryptography import x509
    from service_identity import CertificateError, VerificationError
    from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address

    try:
        certificate = x509.load_der_x509_certificate(der)
        if fixed_addresses(hostname) == [hostname]:
            verify_certificate_ip_address(certificate, hostname)
        else:
            verify_certificate_hostname(certificate, hostname)
    except (CertificateError, VerificationError, ValueError):
        raise FetchError(Reason.BAD_CERTIFICATE, f"certificate is not valid for '{hostname}'") from None
    if not certificate.not_valid_before_utc <= datetime.now(UTC) <= certificate.not_valid_after_utc:
        raise FetchError(Reason.BAD_CERTIFICATE, "certificate has expired")
