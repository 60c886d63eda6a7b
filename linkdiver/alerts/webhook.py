"""Posts an alert to a plain webhook, in the body that its service takes."""

import json
import re
from collections.abc import Callable
from html import escape
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from linkdiver.alerts.failure import TIMEOUT_SECONDS, Failure, of_error, of_status
from linkdiver.alerts.message import LISTED_IN_CHAT, lines_of, title_of
from linkdiver.model import urls
from linkdiver.options.addresses import Address, Service
from linkdiver.store.outbox import Alert
from linkdiver.version import DEFAULT_USER_AGENT

Body = dict[str, Any]
NO_PREVIEWS = 1 << 2  # Discord's flag SUPPRESS_EMBEDS


def _text(alert: Alert, most_bytes: int, convert: Callable[[str], str] = str) -> str:
    """Services count characters, UTF-16 units or bytes, and a text has no fewer bytes than either of the others."""

    def joined(lines: list[str]) -> str:
        return convert("\n".join([title_of(alert), *lines]))

    return joined(lines_of(alert, lambda lines: len(joined(lines).encode()) <= most_bytes))


def _summary(alert: Alert) -> Body:
    """Mattermost, Rocket.Chat and others show `text`, and pass over the rest."""
    listed = [{"url": each.url, "reason": each.reason, "page": each.page} for each in alert.new_entries]
    facts = {"start": alert.start, "run": alert.run, "complete": not alert.gaps}
    counts = {"new": alert.new, "still": alert.still, "fixed": alert.fixed}
    return {"text": _text(alert, 4000), **facts, **counts, "new_problems": listed[:LISTED_IN_CHAT]}


def _slack(alert: Alert) -> Body:
    text = _text(alert, 4000, lambda text: escape(text, quote=False))
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _discord(alert: Alert) -> Body:
    return {"content": _text(alert, 2000), "allowed_mentions": {"parse": []}, "flags": NO_PREVIEWS}


def _only_text(alert: Alert) -> Body:
    return {"text": _text(alert, 4000)}


def _teams(alert: Alert) -> Body:
    title, *lines = _text(alert, 8000).split("\n")
    blocks = [{"type": "TextBlock", "text": title, "wrap": True, "weight": "Bolder"}]
    blocks += [{"type": "TextBlock", "text": line, "wrap": True, "spacing": "Small"} for line in lines]
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": blocks,
        "actions": [{"type": "Action.OpenUrl", "title": "Open the report", "url": alert.report_url}]
        * bool(alert.report_url),
        "msteams": {"width": "Full"},
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": None, "content": card}
    return {"type": "message", "attachments": [attachment]}


BODIES: dict[Service, Callable[[Alert], Body]] = {
    Service.JSON: _summary,
    Service.SLACK: _slack,
    Service.SLACK_WORKFLOW: _only_text,
    Service.DISCORD: _discord,
    Service.GOOGLE_CHAT: _only_text,
    Service.TEAMS: _teams,
}


def _confirmed(url: str) -> str:
    """Without `wait`, Discord reports no error for a message that it did not save.

    >>> _confirmed("https://discord.com/api/webhooks/1/s4lt/slack?thread_id=2")
    'https://discord.com/api/webhooks/1/s4lt?thread_id=2&wait=true'
    """
    parts = urlsplit(url)
    query = [each for each in parts.query.split("&") if each and not each.startswith("wait=")]
    return parts._replace(path=re.sub("/slack/?$", "", parts.path), query="&".join([*query, "wait=true"])).geturl()


class NoRedirects(HTTPRedirectHandler):
    """urllib would turn the POST into a GET and call that a success."""

    def redirect_request(self, *_: Any) -> None:
        return None


def post(address: Address, alert: Alert) -> Failure | None:
    url, login = urls.split_login(_confirmed(address.url) if address.service is Service.DISCORD else address.url)
    headers = {"Content-Type": "application/json", "User-Agent": DEFAULT_USER_AGENT}
    body = json.dumps(BODIES[address.service](alert)).encode()
    request = Request(url, body, headers | ({"Authorization": login} if login else {}))
    try:
        build_opener(NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
    except HTTPError as error:
        with error:
            return of_status(error.code, error.headers["Retry-After"], error.headers["Date"])
    except (OSError, HTTPException) as error:
        return of_error(error)
    return None
