"""Decides which of the values that the user gave are secrets."""

import json
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress

from linkdiver.model import LinkType, Reason, Verdict, urls
from linkdiver.model.secrets import Secrets
from linkdiver.options.check import Options
from linkdiver.options.saved_state import SavedState
from linkdiver.options.text_file import is_plain

SHORTEST = 8  # A shorter value would be found in many URLs by chance.
TELLING_NAME = re.compile("auth|token|secret|key|pass|sess|sid(?![a-z])|jwt|[cx]srf|signature|credential", re.I)
SCHEME_AND_TOKEN = re.compile(r"[A-Za-z]+ +(\S+)")
PAIR = re.compile(r'([\w.-]+)="?([^\s"&,;=][^\s"&,;]*)')
OUR_WORDS = " ".join([*Verdict, *Reason, *LinkType])  # Queries compare these, so they must be stored as they are.

Named = tuple[str, str]


def _json_members(text: str) -> list[Named]:
    members: list[tuple[str, object]] = []
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            json.loads(text, object_pairs_hook=members.extend)
    return [(name, value) for name, value in members if isinstance(value, str)]


def _with_parts(name: str, value: str) -> Iterator[Named]:
    """A value, and whatever it holds under a telling name, as in `Token key="…"` or an app's saved JSON."""
    yield name, value.strip('"')
    yield from (part for part in _json_members(value) or PAIR.findall(value) if TELLING_NAME.search(part[0]))


def _of_header(name: str, value: str) -> Iterator[Named]:
    if name.lower() == "cookie":
        for cookie, _, content in (pair.strip().partition("=") for pair in value.split(";")):
            yield (cookie, content) if content else (name, cookie)
    elif found := SCHEME_AND_TOKEN.fullmatch(value):
        yield from ((name, value), (name + " token" * value.lower().startswith("bearer "), found[1]))
        if value.lower().startswith("basic "):
            with suppress(ValueError):
                user, _, password = b64decode(found[1]).decode().partition(":")
                # Some services take a token as the user's name.
                yield from (("user", user), ("password", password))
    else:
        yield name, value


def _given(options: Options, saved: SavedState) -> Iterator[Named]:
    for headers in options.origin_headers.values():
        for name, value in headers.items():
            yield from _of_header(name, value)
    yield from ((cookie.name, cookie.value) for cookie in saved.cookies)
    for origin in saved.local_storage:
        yield from ((item["name"], item["value"]) for item in origin["localStorage"])


def secrets_of(options: Options, saved: SavedState) -> Secrets:
    """A value is a secret if its name says so, or if it is more than plain words and numbers."""
    origins = list(map(urls.origin_of, options.start_urls))

    def is_secret(name: str, value: str) -> bool:
        if len(value) < SHORTEST or value in OUR_WORDS or any(value in origin for origin in origins):
            return False
        for origin in origins:  # The site's own address is no secret, as in a Referer.
            value = value.removeprefix(origin)
        return bool(TELLING_NAME.search(name)) or not is_plain(value)

    return Secrets(part for given in _given(options, saved) for part in _with_parts(*given) if is_secret(*part))
