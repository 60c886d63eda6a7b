"""JUnit XML: a test case for each link, which fails if the link is broken."""

import shutil
from collections import Counter
from collections.abc import Iterator
from html import escape
from tempfile import SpooledTemporaryFile
from typing import TextIO

from linkdiver.model.printable import printable
from linkdiver.query import Results

from .alert import Level, level_of, message_of, partial_message, source_path

OUTCOMES = {Level.ERROR: "failure", Level.WARNING: "system-out", Level.NOTE: "skipped", Level.NONE: None}
RUN_CASE = "the site was fully checked"


def _attributes(**values: object) -> str:
    return "".join(f' {name}="{escape(printable(str(value)))}"' for name, value in values.items() if value is not None)


def _case(outcome: str | None, message: str, **attributes: object) -> tuple[str | None, str]:
    summary = _attributes(message=None if outcome == "system-out" else message)
    inner = f"<{outcome}{summary}>{escape(message)}</{outcome}>" if outcome else ""
    return outcome, f"    <testcase{_attributes(**attributes)}>{inner}</testcase>\n"


def _cases(results: Results) -> Iterator[tuple[str | None, str]]:
    """Each case's outcome and XML."""
    info = results.run.info
    if info.gaps or not results.shown:  # Some CI systems take a file without a case for a fault.
        outcome = "error" if info.gaps else None
        yield _case(outcome, partial_message(" ".join(info.gaps)), classname="run", name=RUN_CASE)
    for link in results:
        names = {"classname": link.group or link.file or link.page, "name": f"{link.url} on {link.place}"}
        file, line = link.file and source_path(info.folder, link.file), link.line
        if link.source_file:
            file, line = link.source_file, link.source_line
        yield _case(OUTCOMES[level_of(link)], message_of(link), **names, file=file, line=line)


def write(results: Results, stream: TextIO) -> None:
    outcomes: Counter[str | None] = Counter()
    # The totals come first in the file, so the cases wait on disk.
    with SpooledTemporaryFile(2**20, "w+", encoding="utf-8") as cases:
        for outcome, case in _cases(results):
            outcomes[outcome] += 1
            cases.write(case)
        counts = {"tests": outcomes.total(), "failures": outcomes["failure"], "errors": outcomes["error"]}
        totals = _attributes(name="linkdiver", **counts, time=f"{results.run.info.seconds:.3f}")
        stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites{totals}>\n')
        stream.write(f"  <testsuite{totals}{_attributes(skipped=outcomes['skipped'])}>\n")
        cases.seek(0)
        shutil.copyfileobj(cases, stream)
        stream.write("  </testsuite>\n</testsuites>\n")
