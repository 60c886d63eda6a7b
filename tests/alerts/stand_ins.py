"""Loopback stand-ins for chat services and a mail server. Each refuses what its service's documentation forbids."""

import asyncio
import json
import re
import ssl
import threading
from collections import defaultdict
from email import message_from_bytes, policy
from urllib.parse import parse_qs, urlsplit

import pyromark
from aiosmtpd.smtp import SMTP, AuthResult

from tests.server import Handler, Reply, Server

TEAMS_HOST = "default1a.2b.environment.api.powerplatform.com"
# Slack and Google Chat format with the same marks, which must stand at the edges of words.
SIMPLE_MARKUP = re.compile(r"(?<![A-Za-z0-9])([*_~])\S(.*\S)?\1(?![A-Za-z0-9])|`.+`|^>|:[\w+-]+:", re.MULTILINE)
DISCORD_MARKUP = re.compile(r"\*.+\*|__.+__|\b_.+_\b|~~.+~~|\|\|.+\|\||`.+`|\[.+\]\(.+\)|^(>|#+|-#?) |:\w+:", re.M)


def is_plain_markdown(text):
    tags = set(re.findall(r"<(\w+)", pyromark.html(text, options=pyromark.Options.ENABLE_STRIKETHROUGH)))
    return tags <= {"p"}


def slack(request, body):
    texts = [body.get("text"), *(each.get(key) for each in body.get("attachments", ()) for key in ("title", "text"))]
    text = "\n".join(filter(None, texts))
    assert text, "no_text"
    assert len(text) <= 40_000, "it would be cut"
    assert not re.search("[<>]|&(?!amp;|lt;|gt;)", text), "a control character is not escaped"
    assert not body.get("link_names") and not SIMPLE_MARKUP.search(text), "it formats"
    return text.replace("&amp;", "&"), Reply("ok")


def discord(request, body):
    text = body.get("content", "")
    assert text or body.get("embeds"), "Cannot send an empty message"
    assert len(text.encode("utf-16-le")) // 2 <= 2000, "Must be 2000 or fewer in length"
    assert body.get("flags", 0) & ~(1 << 2 | 1 << 12) == 0, "a webhook cannot set this flag"
    assert "Python-urllib" not in request.headers["user-agent"], "this agent is blocked"
    assert not re.search(r"@everyone|@here|<[@#]", text), "it mentions"
    assert not DISCORD_MARKUP.search(text), "it formats"
    return text, Reply(status=204)


def google_chat(request, body):
    assert parse_qs(urlsplit(request.target).query).keys() >= {"key", "token"}, "no credentials"
    assert body.keys() <= {"text", "cardsV2", "thread"}, "Unknown name: cannot find field"
    assert body["text"] and len(request.body) <= 32_000 and len(body["text"]) <= 4096, "too long"
    assert not re.search("<.+>", body["text"]), "it mentions or links"
    assert not SIMPLE_MARKUP.search(body["text"]), "it formats"
    return body["text"], Reply("{}")


def teams(request, body):
    assert "sig" in parse_qs(urlsplit(request.target).query), "no signature"
    assert len(request.body) <= 28_000, "too large"
    [attachment] = body["attachments"]
    assert (body["type"], attachment["contentType"]) == ("message", "application/vnd.microsoft.card.adaptive")
    card = attachment["content"]
    assert card["type"] == "AdaptiveCard" and card["version"] <= "1.5", "not a card that Teams shows"
    assert all(action["type"] == "Action.OpenUrl" for action in card.get("actions", ())), "it needs a bot"
    texts = [block["text"] for block in card["body"] if block["type"] == "TextBlock"]
    assert not card["msteams"].get("entities") and not any("<at>" in text for text in texts), "it mentions"
    assert all(is_plain_markdown(text) and "{{" not in text for text in texts), "it formats"
    return "\n".join(texts), Reply(status=202)


def matrix(request, body):
    if "/send/m.room.message/" not in request.target:
        homeserver = {"base_url": "https://matrix.test"}
        facts = {"user_id": "@bot:matrix.test", "room_id": "!room:matrix.test", "versions": ["v1.11"]}
        return None, Reply(json.dumps(facts | {"m.homeserver": homeserver}))
    assert request.method == "PUT" and request.headers["authorization"].startswith("Bearer "), "M_MISSING_TOKEN"
    assert body["msgtype"] in ("m.text", "m.notice") and isinstance(body["body"], str), "M_BAD_JSON"
    assert len(request.body) <= 65_536, "M_TOO_LARGE"
    assert not body.get("m.mentions") and not re.search(r"@room|@\S+:\S", body["body"]), "it mentions"
    assert "formatted_body" not in body, "it formats"
    return body["body"], Reply('{"event_id": "$1"}')


def webex(request, body):
    text = body.get("markdown") or body["text"]
    assert len(text.encode()) <= 7439 and "<@" not in text and is_plain_markdown(text)
    return text, Reply(status=204)


RULES = {
    "hooks.slack.com": slack,
    "discord.com": discord,
    "chat.googleapis.com": google_chat,
    TEAMS_HOST: teams,
    "matrix.test": matrix,
    "api.ciscospark.com": webex,
    "webexapis.com": webex,
}


class Tunnel(Handler):
    """Answers CONNECT, and then plays the host itself, so nothing is ever forwarded."""

    def setup(self):
        with self.request.makefile("rb", buffering=0) as head:
            while head.readline().strip():
                pass
        self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        self.request = self.server.context.wrap_socket(self.request, server_side=True)
        super().setup()


class ChatServices(Server):
    """An HTTPS proxy for a process with `env`. `shown` has each host's messages, and `refused` what was wrong."""

    def __init__(self, authority):
        super().__init__({"*": self._answer})
        self.RequestHandlerClass, self.context = Tunnel, ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(*RULES).configure_cert(self.context)
        self.env = authority.env | {"HTTPS_PROXY": self.url}
        self.shown, self.refused = defaultdict(list), []

    def _answer(self, request):
        host = request.headers["host"].partition(":")[0]
        try:
            assert not request.body or request.headers["content-type"].startswith("application/json")
            text, reply = RULES[host](request, json.loads(request.body or "{}"))
        except (AssertionError, LookupError) as error:
            self.refused.append((host, repr(error), request.body))
            return Reply(status=400)
        self.shown[host] += [text] if text else []
        return reply


class MailServer:
    """A real SMTP server. With `tls`, it demands STARTTLS and a login with `password`."""

    def __init__(self, tls=None, password=None, **options):
        self.mails, self.replies = defaultdict(list), {}  # Both are by recipient.

        def log_in(server, session, envelope, mechanism, given):
            return AuthResult(success=given.password.decode() == password, handled=False)

        if tls:
            options |= {"tls_context": tls, "require_starttls": True, "auth_required": True, "authenticator": log_in}
        self._loop = asyncio.new_event_loop()
        listening = self._loop.create_server(lambda: SMTP(self, hostname="mail.test", **options), "127.0.0.1", 0)
        self._server = self._loop.run_until_complete(listening)
        self.port = self._server.sockets[0].getsockname()[1]
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def address(self, to, more=""):
        return f"mailto://127.0.0.1:{self.port}?from=links@bakery.test&to={to}{more}"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.replies:
            envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        for recipient in envelope.rcpt_tos:
            self.mails[recipient].append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"

    def stop(self):
        self._loop.call_soon_threadsafe(self._server.close)
        self._loop.call_soon_threadsafe(self._loop.stop)
