"""Sends an alert through Apprise, and finds out why if that fails, since Apprise only says that it did."""

import logging
import ssl
import sys
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import requests
from apprise import NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory
from apprise.conversion import convert_between

from linkdiver.alerts.failure import TIMEOUT_SECONDS, Failure, of_error, of_status
from linkdiver.alerts.message import html_of, lines_of, shown, title_of
from linkdiver.options.addresses import Address, Service
from linkdiver.options.apprise_services import load_service, private_log
from linkdiver.store.outbox import Alert, digest

logger = logging.getLogger(__name__)

TEXT, MARKDOWN, HTML = NotifyFormat.TEXT, NotifyFormat.MARKDOWN, NotifyFormat.HTML
ROOM_FOR_A_TITLE = 16  # Apprise may put the title into the body, with some markup around it.


@dataclass
class Attempt:
    """What could be seen of one try."""

    failure: Failure | None = None
    copy_was_refused: bool = False

    def hear(self, record: logging.LogRecord) -> None:
        """Apprise logs a line from each of its `except` blocks, which is the only way to its errors."""
        if isinstance(error := sys.exception(), OSError):
            self.failure = of_error(error)
        self.copy_was_refused |= str(record.msg).startswith("SMTP recipient")


class GiveUp(BaseException):
    """Ends a try at once. Apprise would catch an Exception, and some of its plugins would sleep for minutes."""


_attempt: ContextVar[Attempt | None] = ContextVar("attempt", default=None)
_send = requests.Session.send


def _retry_after(response: requests.Response) -> str | None:
    if response.status_code == requests.codes.too_many_requests and "Retry-After" not in response.headers:
        with suppress(ValueError, LookupError, TypeError):  # Older Matrix servers say it only in the body.
            return str(response.json()["retry_after_ms"] / 1000)
    return response.headers.get("Retry-After")


def _watched_send(session: requests.Session, request: requests.PreparedRequest, **options: Any) -> requests.Response:
    """Stands in for `Session.send`, as Apprise has no hook for replies. Other code's requests pass untouched."""
    if not (attempt := _attempt.get()):
        return _send(session, request, **options)
    if options.get("verify") is True:  # These are the roots that the check itself trusts.
        options["verify"] = ssl.get_default_verify_paths().cafile or True
    response = _send(session, request, **options)
    if response.history and response.request.method != request.method:
        attempt.failure = of_status(response.history[0].status_code)  # The redirect has dropped the message.
        raise GiveUp
    if not response.ok:
        attempt.failure = of_status(response.status_code, _retry_after(response), response.headers.get("Date"))
        if attempt.failure.wait is not None or response.status_code == requests.codes.too_many_requests:
            raise GiveUp
    return response


requests.Session.send = _watched_send  # type: ignore[method-assign, assignment]
logging.getLogger("apprise").setLevel(logging.DEBUG)


def _chat_message(service: Any, alert: Alert) -> dict[str, Any]:
    title, target = title_of(alert), service.resolve_format(TEXT)
    # Our text is safe as Markdown, and Google Chat would show the backslashes that Apprise escapes it with.
    as_it_is = service.notify_format == MARKDOWN
    separator = "\n\n" if target == MARKDOWN else "\n"
    room = (service.body_maxlen if service.body_maxlen > 0 else sys.maxsize) - service.body_reserved - ROOM_FOR_A_TITLE

    def fits(lines: list[str]) -> bool:
        text = separator.join([title, *lines])
        if not as_it_is:
            text = service.dialect_convert(convert_between(TEXT, target, text), target)  # type: ignore[no-untyped-call]
        return bool(len(text.encode()) <= room)

    body = separator.join(lines_of(alert, fits))
    # Apprise refuses an empty body, and cuts a title that is too long.
    if not body or len(title) > service.title_maxlen:
        title, body = "", separator.join(filter(None, (title, body)))
    return {"title": title, "body": body, "body_format": None if as_it_is else TEXT, "overflow": "truncate"}


def _mail_message(service: Any, alert: Alert, report: bytes | None) -> dict[str, Any]:
    title, target = title_of(alert, shown), service.resolve_format(HTML)
    attached = AttachMemory(report, "report.html", "text/html") if report else None
    if target == HTML:
        body = html_of(alert, bool(report))
    else:
        body = "\n\n".join([title, *lines_of(alert, lambda _: True, shown, sys.maxsize)])
    return {"title": title, "body": body, "body_format": target, "attach": attached, "overflow": "upstream"}


def _try(service: Any, message: dict[str, Any], reached: set[str]) -> Attempt | None:
    """Returns None if the message arrived."""
    # One address can name many recipients. Apprise asks these two, so a later try leaves out those who have it.
    service.is_delivered = lambda key, per_message=False: digest(key) in reached
    service.mark_delivered = lambda key, per_message=False: reached.add(digest(key))
    service.socket_read_timeout = max(service.socket_read_timeout, TIMEOUT_SECONDS)
    token = _attempt.set(attempt := Attempt())
    try:
        with private_log(attempt.hear), suppress(GiveUp):
            if service.notify(**message):
                return None
    finally:
        _attempt.reset(token)
    return attempt


def notify(address: Address, alert: Alert, report: bytes | None, reached: set[str]) -> Failure | None:
    """Adds each recipient that now has the alert to `reached`."""
    kind = NotifyType.FAILURE if alert.new else NotifyType.WARNING if alert.gaps or alert.still else NotifyType.SUCCESS
    with private_log():
        service = load_service(address.url)
        is_mail = address.service is Service.MAIL
        message = _mail_message(service, alert, report) if is_mail else _chat_message(service, alert)
        attempt = _try(service, message | {"notify_type": kind}, reached)
        del service  # Some plugins log out as they are deleted, and write to the log.
    if not attempt:
        return None
    if attempt.copy_was_refused and not attempt.failure:  # Another try would reach the other recipients twice.
        logger.error("the mail server took an alert, but refused one of the addresses in to, cc or bcc")
        return None
    if report and attempt.failure and attempt.failure.is_refusal:  # Some servers take no large or HTML attachment.
        return notify(address, alert, None, reached)
    return attempt.failure or Failure("the service did not take it", is_refusal=True)
