"""Reads the addresses that alerts go to. They are secrets, so no message quotes one."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from urllib.parse import quote

from linkdiver.errors import prefix_errors
from linkdiver.model import urls
from linkdiver.options import values
from linkdiver.options.apprise_services import MAIL_EXAMPLE, is_mail, load_service, private_log


class Service(Enum):
    """What an address expects to be sent."""

    JSON = auto()
    SLACK = auto()
    SLACK_WORKFLOW = auto()
    DISCORD = auto()
    GOOGLE_CHAT = auto()
    TEAMS = auto()
    MAIL = auto()  # Apprise sends these last two.
    APPRISE = auto()


# These match a plain webhook's host and path.
CHAT_WEBHOOKS = {
    Service.SLACK: r"hooks\.slack(-gov)?\.com/services/",
    Service.SLACK_WORKFLOW: r"hooks\.slack(-gov)?\.com/(triggers|workflows)/",
    Service.DISCORD: r"(\w+\.)?discord(app)?\.com/api/(v\d+/)?webhooks/",
    Service.GOOGLE_CHAT: r"chat\.googleapis\.com/v1/spaces/",
    Service.TEAMS: r"[^/]+\.(webhook\.office\.com/|(logic\.azure|api\.\w+platform)\.[^/]+/(.+/)?workflows/)",
}
# Apprise knows the plain webhooks of these chat tools, so it is worth importing for them.
OTHER_CHAT_HOSTS = re.compile(
    r"(.+\.)?(webexapis\.com|ciscospark\.com|larksuite\.com|qyapi\.weixin\.qq\.com|t2bot\.io|guilded\.gg|zoom\.us"
    r"|flock\.com|ryver\.com|cliq\.zoho[\w.]+|ntfy\.sh)"
)
PASSWORD = re.compile(r"(://[^/:]*:|[?&]pass(?:word)?=)((?<=:)[^/?#]*(?=@)|(?<==)[^&]*)")


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    service: Service
    shown: str  # It is safe to print.
    # How it was written, less any password. So it stays the same when a password or a variable's value is renewed.
    written: str = field(repr=False)


def _filled(value: Any) -> str:
    """With each ${NAME} read from the environment. One that is the whole password may hold any character."""

    def escaped(found: re.Match[str]) -> str:
        variable = values.VARIABLE.fullmatch(found[2])
        return found[1] + quote(values.from_environment(variable[1]), safe="") if variable else found[0]

    with_password = PASSWORD.sub(escaped, values.text(value))
    filled = values.VARIABLE.sub(lambda variable: values.from_environment(variable[1]).strip(), with_password).strip()
    if not filled.isprintable():
        raise ValueError("an address cannot hold a line break or other control character")
    return filled


def _address(value: str, url: str, service: Service) -> Address:
    written = value.strip()
    host = f"{_host_of(url)}/" if service in CHAT_WEBHOOKS and service is not Service.TEAMS else ""
    shown = written if values.VARIABLE.fullmatch(written) else f"{url.partition(':')[0]}://{host}…"
    return Address(url, service, shown, PASSWORD.sub(r"\1", written))


def _host_of(url: str) -> str:
    return parsed.hostname if (parsed := urls.parse(url)) else ""


def _chat_service(url: str) -> Service | None:
    place = parsed.hostname + parsed.pathname if (parsed := urls.parse(url)) and urls.is_web(parsed.href) else ""
    return next((service for service, pattern in CHAT_WEBHOOKS.items() if re.match(pattern, place)), None)


def _apprise_service(url: str) -> Service:
    with private_log():
        return Service.MAIL if is_mail(load_service(url)) else Service.APPRISE


def webhook(value: Any) -> Address:
    """
    >>> webhook("https://hooks.slack.com/services/T1/B2/s4lt")
    Address(service=<Service.SLACK: 2>, shown='https://hooks.slack.com/…')
    """
    filled = _filled(value)
    try:
        url = values.web_url(filled)
    except ValueError:
        raise ValueError("expected an http or https URL; the addresses of mail and the like go in notify") from None
    service = _chat_service(url) or Service.JSON
    if OTHER_CHAT_HOSTS.fullmatch(_host_of(url)):
        with suppress(ValueError):
            service = _apprise_service(url)
    return _address(value, url, service)


def notify(value: Any) -> Address:
    url = _filled(value)
    if service := _chat_service(url):
        return _address(value, values.web_url(url), service)
    if not re.match(r"[\w+.-]+://", url):
        raise ValueError(f"expected a service's URL; one for mail names its server too, as in {MAIL_EXAMPLE}")
    return _address(value, url, _apprise_service(url))


def by_owner(value: Any) -> dict[str, tuple[Address, ...]]:
    """An owner's webhook need not be a chat tool's, since the table has no other place for one."""

    def read(one: Any) -> Address:
        try:
            return notify(one)
        except ValueError:
            if not re.match("https?://", _filled(one), re.IGNORECASE):
                raise
            return webhook(one)

    addresses = {}
    for owner, given in values.table(value).items():
        with prefix_errors(owner):
            addresses[owner] = tuple(map(read, given if isinstance(given, list | tuple) else [given]))
    return addresses


def report_url(value: Any) -> str:
    """
    >>> report_url("https://links.test/{site}/report.html")
    'https://links.test/{site}/report.html'
    """
    url = _filled(value)
    example = re.sub(r"\{(site|run)\}", "a", url)
    if re.search("[{}]", example):
        raise ValueError("only {site} and {run} can stand in braces")
    if not re.match(r"https?://[^\s<>]+$", example, re.IGNORECASE) or not urls.parse(example):
        raise ValueError("expected the http or https URL at which report.html is published")
    if urls.split_login(example)[1]:
        raise ValueError("it is written in every alert, so it cannot hold a password")
    return url
