"""Tells a chat channel what changed."""

import json
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from linkdiver.model import urls
from linkdiver.model.source_files import with_file_names
from linkdiver.query.problems import find_problems
from linkdiver.store.run import Run
from linkdiver.version import DEFAULT_USER_AGENT

LISTED = 10
URL_LENGTH = 150
TIMEOUT_SECONDS = 10
# Chat tools read these as markup, and a mention would page people. In a URL the escaped form means the same.
NOT_MARKUP = str.maketrans({character: f"%{ord(character):02X}" for character in "<>@`[]|*\n\r "})


def _plain(sentence: str) -> str:
    return " ".join(word[:URL_LENGTH].translate(NOT_MARKUP) for word in sentence.split(" "))


def summary(run: Run) -> dict[str, Any] | None:
    """Returns the message to post, or None if there is nothing to tell."""
    info, tonight = run.info, run.info.trend[-1]
    if not (tonight.new or tonight.fixed or info.gaps):
        return None
    new, still = find_problems(run, "state = 'new'", LISTED, places=1), tonight.broken - tonight.new
    site = info.folder or ", ".join(info.start)
    lines = [f"linkdiver: {site}: {tonight.new} new, {still} still broken, {tonight.fixed} fixed"]
    lines += [f"Incomplete: {gap}" for gap in info.gaps[:3]]
    lines += [with_file_names(f"• {each.url} ({each.reason}) on {each.places[0].page}") for each in new]
    if tonight.new > len(new):
        lines.append(f"… and {tonight.new - len(new):,} more")
    facts = {"start": info.start, "run": info.id, "complete": not info.gaps}
    counts = {"new": tonight.new, "still": still, "fixed": tonight.fixed}
    listed = [{"url": each.url, "reason": each.reason, "page": each.places[0].page} for each in new]
    return {"text": "\n".join(map(_plain, lines)), **facts, **counts, "new_problems": listed}


class NoRedirects(HTTPRedirectHandler):
    """urllib would turn the POST into a GET and call that a success."""

    def redirect_request(self, *_: Any) -> None:
        return None


def notify(webhook: str, run: Run) -> str | None:
    """Returns why it failed, in words that leave out the URL, which is a secret."""
    if not (message := summary(run)):
        return None
    url, login = urls.split_login(webhook)
    headers = {"Content-Type": "application/json", "User-Agent": DEFAULT_USER_AGENT}
    request = Request(url, json.dumps(message).encode(), headers | ({"Authorization": login} if login else {}))
    try:
        build_opener(NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
    except HTTPError as error:
        return f"status {error.code}"
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        return getattr(cause, "strerror", None) or type(cause).__name__
    return None
