"""Where a code host should mark a link, and which links matter most when it shows only some."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkdiver.model import Reason, State, Verdict
from linkdiver.query import LinkRecord

from .alert import Level, level_of, source_path

WORST_FIRST = {level: place for place, level in enumerate(Level)}
NO_FAULT = {Verdict.OK, Verdict.SKIPPED, State.FIXED, State.IGNORED}


class Rank(NamedTuple):
    """The lowest matters most."""

    is_no_fault: bool
    is_repeat: bool  # An earlier link has the same problem.
    level: int
    is_old: bool


def file_and_line(link: LinkRecord, folder: str | None) -> tuple[str | None, int | None]:
    """The line that a person wrote, else the one in the checked folder. A live page has no file."""
    if link.source_file:
        return source_path(None, link.source_file), link.source_line
    return link.file and source_path(folder, link.file), link.line


def problem_address(link: LinkRecord) -> str:
    """A missing page is one problem, whatever fragments its links have."""
    return link.url if link.reason == Reason.MISSING_ANCHOR else link.url.partition("#")[0]


def ranked(links: Iterable[LinkRecord]) -> Iterator[tuple[Rank, LinkRecord]]:
    """A template's line puts its link on many pages, of which only the first is kept."""
    problems: set[tuple[str, str, str | None]] = set()
    written: set[tuple[object, ...]] = set()
    for link in links:
        is_no_fault, is_repeat = link.verdict in NO_FAULT or link.state in NO_FAULT, False
        if link.source_file:
            if (place := (link.source_file, link.source_line, link.url, link.reason)) in written:
                continue
            written.add(place)
        if not is_no_fault:
            is_repeat = (problem := (problem_address(link), link.reason, link.state)) in problems
            problems.add(problem)
        yield Rank(is_no_fault, is_repeat, WORST_FIRST[level_of(link)], link.state != State.NEW), link
