"""SARIF 2.1.0, as GitHub's code scanning takes it: a rule for each reason, and a result for each link to look at."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from heapq import nsmallest
from operator import itemgetter
from typing import TextIO
from urllib.parse import quote

from msgspec.json import encode

from linkdiver.model import Reason, State, Verdict
from linkdiver.model.printable import printable
from linkdiver.query import LinkRecord, Results
from linkdiver.store.run import RunInfo
from linkdiver.version import VERSION

from .alert import LEVEL_BY_VERDICT, PARTIAL, Level, level_of, message_of, partial_message, source_path
from .annotations import file_and_line, problem_address, ranked
from .json import dump

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
# GitHub refuses a file with more results, or one that is over 10 MB after gzip.
MAX_RESULTS, MAX_COMPRESSED_BYTES = 25_000, 9_000_000
CUT = "More links match than code scanning takes, so the least important are left out. `--format csv` lists them all."
PARTIAL_RULE = "partial-run"
PARTIAL_HELP = (
    "Links may be broken on pages that were not read. Remove the cause that the message names, and check again."
)
IGNORE_HELP = "To accept such a link, give it an [[ignore]] in linkdiver.toml, with a url and a reason."
ORIGIN = re.compile(r"https?://(\[.*?\]|[^:/]*)[^/]*")


def _message(text: str) -> dict[str, str]:
    """In SARIF, braces make placeholders and `[…](…)` makes a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _rule(name: str, level: Level, description: str, advice: str) -> dict[str, object]:
    return {
        "id": name,
        "shortDescription": _message(description.partition(". ")[0].removesuffix(".") + "."),
        "fullDescription": _message(description),
        "help": _message(f"{description} {advice}"),
        "defaultConfiguration": {"level": level},
    }


def _rules() -> Iterator[dict[str, object]]:
    for reason in Reason:
        if reason.own is not Verdict.OK:
            verdicts = f"The verdict is '{reason.own}' on the checked site, and '{reason.external}' on another."
            yield _rule(reason.value, LEVEL_BY_VERDICT[reason.own], reason.message, f"{verdicts} {IGNORE_HELP}")
    yield _rule(PARTIAL_RULE, Level.ERROR, f"{PARTIAL}.", PARTIAL_HELP)


def _uri(file: str | None, page: str) -> str:
    """GitHub refuses a file that holds a web address, so a live page is named like a file in its host's folder.

    The port is left out, since a preview server may get another on each run.

    >>> _uri(None, "https://bakery.test:8443/menu/"), _uri(None, "https://bakery.test/?from=http://a")
    ('bakery.test/menu/index.html', 'bakery.test/%3Ffrom%3Dhttp%3A//a')
    """
    if file is None:
        file = ORIGIN.sub(r"\1", page, count=1) + "index.html" * page.endswith("/")
    path = quote(os.fsencode(file))
    return f"file://{path}" if path.startswith("/") else path


class ResultMaker:
    """Gives each result a fingerprint that holds no line number, so its alert stays the same when lines move."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, rule: str, level: Level, text: str, uri: str, line: int | None, about: str) -> dict[str, object]:
        digest = sha256(encode([rule, uri, about])).hexdigest()[:16]
        self._seen[digest] += 1
        return {
            "ruleId": rule,
            "level": level,
            "message": _message(text),
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}],
            # This is the only key that GitHub reads.
            "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{self._seen[digest]}"},
        }


def _is_open(link: LinkRecord) -> bool:
    """GitHub opens an alert for every result, even one that is marked as passing or suppressed."""
    return link.verdict != Verdict.OK and link.state not in (State.FIXED, State.IGNORED)


def _results(info: RunInfo, links: list[LinkRecord]) -> Iterator[dict[str, object]]:
    result = ResultMaker()
    site = _uri(info.folder and source_path(info.folder, "."), info.start[0])
    for gap in info.gaps:  # Most viewers show only results, so a gap is one of those too.
        yield result(PARTIAL_RULE, Level.ERROR, partial_message(gap), site, None, "")
    for link in links:
        file, line = file_and_line(link, info.folder)
        text = message_of(link) if file else f"{message_of(link)} (on {printable(link.page)})"
        about = ORIGIN.sub("", problem_address(link), count=1) if link.internal else problem_address(link)
        yield result(link.reason, level_of(link), text, _uri(file, link.page), line, about) | {
            "properties": link._asdict()
        }


def write(results: Results, stream: TextIO) -> None:
    info = results.run.info
    notifications = [{"level": Level.ERROR, "message": _message(partial_message(gap))} for gap in info.gaps]
    links = [link for _, link in nsmallest(MAX_RESULTS + 1, ranked(filter(_is_open, results)), key=itemgetter(0))]

    def those_that_fit() -> Iterator[dict[str, object]]:
        compressor, size = zlib.compressobj(1), 0
        for count, result in enumerate(_results(info, links), 1):
            size += len(compressor.compress(encode(result)))
            if count > MAX_RESULTS or size > MAX_COMPRESSED_BYTES:
                notifications.append({"level": Level.WARNING, "message": _message(CUT)})
                return
            yield result

    run = {
        "tool": {"driver": {"name": "linkdiver", "version": VERSION, "rules": _rules()}},
        "results": those_that_fit(),
        # This must be written after the results, which may add a notification.
        "invocations": [{"executionSuccessful": not info.gaps, "toolExecutionNotifications": notifications}],
    }
    dump({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, stream)
