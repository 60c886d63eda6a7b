"""SARIF 2.1.0, for code scanning: a rule for each reason, and a result for each link."""

import os
from functools import lru_cache
from itertools import chain
from typing import TextIO
from urllib.parse import quote

from linkdiver.model import Reason, State
from linkdiver.query import LinkRecord, Results
from linkdiver.version import VERSION

from .alert import PARTIAL, Level, level_of, message_of, partial_message, source_path
from .json import dump

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
PARTIAL_RULE = "partial-run"
RULES = {reason.value: reason.message for reason in Reason} | {PARTIAL_RULE: f"{PARTIAL}."}


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces make placeholders and `[…](…)` makes a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


@lru_cache(64)
def _uri(page: str, folder: str | None, file: str | None) -> str:
    if file is None:  # Browsers leave some characters in a URL that a URI may not have.
        scheme_and_host = page[: max(page.find("/", 8), 0)]
        return scheme_and_host + quote(page[len(scheme_and_host) :], safe="%/?:@!$&'()*+,;=")
    path = quote(os.fsencode(source_path(folder, file)))
    return f"file://{path}" if path.startswith("/") else path


def _result(rule: str, level: Level, text: str, uri: str, line: int | None = None) -> dict[str, object]:
    location = {"artifactLocation": {"uri": uri}, **({"region": {"startLine": line}} if line else {})}
    return {
        "ruleId": rule,
        "kind": "pass" if level is Level.NONE else "fail",
        "level": level,
        "message": _message(text),
        "locations": [{"physicalLocation": location}],
        "suppressions": [],  # if one result has this list, all must
    }


def _link_result(link: LinkRecord, folder: str | None) -> dict[str, object]:
    result = _result(link.reason, level_of(link), message_of(link), _uri(link.page, folder, link.file), link.line)
    if link.state == State.IGNORED:
        result["suppressions"] = [{"kind": "external"}]
    return result | {"properties": link._asdict()}


def write(results: Results, stream: TextIO) -> None:
    info = results.run.info
    gaps = [partial_message(gap) for gap in info.gaps]
    site = _uri(info.start[0], info.folder, info.folder and ".")
    rules = [{"id": rule, "shortDescription": _message(text)} for rule, text in RULES.items()]
    notifications = [{"level": Level.ERROR, "message": _message(gap)} for gap in gaps]
    run = {
        "tool": {"driver": {"name": "linkdiver", "version": VERSION, "rules": iter(rules)}},
        "invocations": [{"executionSuccessful": not gaps, "toolExecutionNotifications": notifications}],
        # Most viewers show only results, so a gap is one of those too.
        "results": chain(
            (_result(PARTIAL_RULE, Level.ERROR, gap, site) for gap in gaps),
            (_link_result(link, info.folder) for link in results),
        ),
    }
    dump({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, stream)
