"""What the formats for CI say about a link: its level, its file and its message."""

import os
from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path

from linkdiver.model import Reason, State, Verdict
from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query import LinkRecord

PARTIAL = "The site was not fully checked"


class Level(StrEnum):
    """The levels have the names that SARIF gives them."""

    ERROR = auto()
    WARNING = auto()
    NOTE = auto()  # neither known to work nor held against the site
    NONE = auto()


LEVEL_BY_VERDICT: dict[str, Level] = {
    Verdict.BROKEN: Level.ERROR,
    Verdict.WARNING: Level.WARNING,
    Verdict.UNVERIFIED: Level.NOTE,
    Verdict.SKIPPED: Level.NOTE,
    Verdict.OK: Level.NONE,
}
LEVEL_BY_STATE: dict[str | None, Level] = {State.IGNORED: Level.NOTE, State.FIXED: Level.NONE}
MEANING_OF_STATE: dict[str | None, str] = {
    State.IGNORED: "The configuration ignores this link.",
    State.FIXED: "This link was broken in the previous run, and has been fixed or removed.",
}


def level_of(link: LinkRecord) -> Level:
    return LEVEL_BY_STATE.get(link.state) or LEVEL_BY_VERDICT[link.verdict]


def message_of(link: LinkRecord) -> str:
    return _message(link.url, link.status_code, link.reason, link.state, link.suggestion)


@lru_cache(4096)  # many links have the same message
def _message(url: str, status_code: int | None, reason: str, state: str | None, suggestion: str | None) -> str:
    status = f" (HTTP {status_code})" if status_code else ""
    meaning = MEANING_OF_STATE.get(state) or Reason(reason).message
    return printable(with_file_names(f"{url}{status}: {meaning}{f' Try {suggestion}' if suggestion else ''}"))


def partial_message(gap: str) -> str:
    return printable(f"{PARTIAL}. {gap}")


@lru_cache(64)
def source_path(folder: str | None, file: str) -> str:
    """A file of a checked folder, as CI names it: from the working directory, which is the repository's root."""
    path = Path(os.path.normpath(Path(folder or "", file)))
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
