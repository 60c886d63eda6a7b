"""Why an alert did not arrive, and what follows from that. The words never quote an address or a reply."""

import smtplib
import ssl
from dataclasses import dataclass

from linkdiver.net.times import seconds_to_wait

TIMEOUT_SECONDS = 10
LONGEST_WAIT = 7 * 86400  # A faulty Retry-After must not silence a receiver for good.


@dataclass(frozen=True)
class Failure:
    why: str
    is_transient: bool = False  # Another try in a moment may work.
    is_refusal: bool = False  # It concerns this message or one recipient, so other alerts may well arrive.
    wait: float | None = None  # the seconds that Retry-After asks for
    may_have_arrived: bool = False


def of_status(status: int, retry_after: str | None = None, date: str | None = None) -> Failure:
    """
    >>> of_status(429, "2.5")
    Failure(why='status 429', is_transient=True, is_refusal=False, wait=2.5, may_have_arrived=False)
    """
    asked = seconds_to_wait(retry_after, date)
    wait = asked and min(asked, LONGEST_WAIT)
    is_transient = status in (408, 425, 429) or status >= 500 or wait is not None
    return Failure(f"status {status}", is_transient, status in (400, 413, 422), wait)


def _of_smtp_reply(code: int, what: str, is_refusal: bool = False) -> Failure:
    return Failure(f"the mail server refused {what} ({code})", 400 <= code < 500, is_refusal)


def of_error(error: BaseException) -> Failure:
    match error:
        case smtplib.SMTPRecipientsRefused():
            return _of_smtp_reply(min(code for code, _ in error.recipients.values()), "a recipient", is_refusal=True)
        case smtplib.SMTPAuthenticationError():
            return _of_smtp_reply(error.smtp_code, "the user name or password")
        case smtplib.SMTPDataError() | smtplib.SMTPSenderRefused(smtp_code=552):
            return _of_smtp_reply(error.smtp_code, "the message", is_refusal=True)
        case smtplib.SMTPSenderRefused():
            return _of_smtp_reply(error.smtp_code, "the sender")
        case smtplib.SMTPResponseException():
            return _of_smtp_reply(error.smtp_code, "the connection")
        case smtplib.SMTPNotSupportedError():
            return Failure("the mail server does not offer STARTTLS or a login; check the port and mode=")
        case ssl.SSLCertVerificationError():
            return Failure("its certificate is not trusted; for a private authority, set SSL_CERT_FILE")
        case TimeoutError():  # Another try would take as long again.
            return Failure("no answer in time", may_have_arrived=True)
    if cause := error.__cause__ or error.__context__:
        return of_error(cause)
    return Failure(getattr(error, "strerror", None) or type(error).__name__, isinstance(error, OSError))
