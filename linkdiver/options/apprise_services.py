"""Has Apprise read an address. Importing it takes half a second, so that waits until there is one."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

MAIL_EXAMPLE = "mailtos://USER:${PASSWORD}@example.com?smtp=smtp.example.com&to=you@example.com"
LOGGERS = ("apprise", "urllib3.connectionpool", "urllib3.connection", "urllib3.poolmanager")

Listener = Callable[[logging.LogRecord], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def _is_public(record: logging.LogRecord) -> bool:
    if listener := _listener.get():
        listener(record)
    return not listener


@contextmanager
def private_log(listener: Listener = lambda _: None) -> Iterator[None]:
    """What Apprise and urllib3 log in this block goes to `listener` alone, since they write addresses out."""
    for name in LOGGERS:
        logging.getLogger(name).addFilter(_is_public)
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def load_service(url: str) -> Any:
    """The Apprise plugin that sends to this address. Call it in `private_log`. Raises ValueError."""
    from apprise import Apprise, AppriseAsset
    from apprise.plugins import N_MGR

    # Without these, a message would bear Apprise's name and fetch its logo from GitHub.
    asset = AppriseAsset(app_id="linkdiver", app_desc="linkdiver", app_url="", image_url_mask="", image_url_logo="")
    service: Any = Apprise.instantiate(url, asset)
    if service is not None and not (is_mail(service) and (service.invalid_targets or not service.smtp_host)):
        return service
    if (scheme := url.partition(":")[0].lower()) in ("http", "https"):
        raise ValueError("this is no webhook of a service that Apprise knows; to have JSON posted there, use webhook")
    if scheme in ("mailto", "mailtos", "smtp", "smtps"):
        raise ValueError(f"expected a server, a sender and whole mail addresses, as in {MAIL_EXAMPLE}")
    if scheme not in N_MGR:
        raise ValueError("Apprise has no service with this scheme; see https://appriseit.com/services/")
    raise ValueError(f"Apprise cannot use this {scheme}:// address; see {N_MGR[scheme].setup_url}")


def is_mail(service: Any) -> bool:
    from apprise.plugins.email import NotifyEmail

    return type(service) is NotifyEmail
