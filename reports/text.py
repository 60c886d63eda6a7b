"""For a terminal: the count, then one line for each link, page or change."""

import os
import re
from collections.abc import Callable
from typing import Any, TextIO

import click

from linkdiver.model import Reason, Verdict
from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query import LinkRecord, PageRecord, Rows
from linkdiver.query.change_record import ChangeRecord

from .alert import partial_message
from .page_notes import measures_of, notes_on

COLOURS: dict[str, str] = {
    Verdict.BROKEN: "red",
    Verdict.WARNING: "yellow",
    Verdict.UNVERIFIED: "magenta",
    Verdict.SKIPPED: "bright_black",
    Verdict.OK: "green",
}
CHANGE_COLOURS = {"removed": "red", "status": "yellow", "noindex": "yellow", "added": "green", "unreached": "magenta"}
# CI runners obey these anywhere in a line of a job's output.
RUNNER_COMMAND = re.compile(r"(##(?:vso)?)\[", re.IGNORECASE)


class Pen:
    """Makes text harmless, and styles it if the stream shows colour."""

    def __init__(self, stream: TextIO) -> None:
        self.colours = not os.environ.get("NO_COLOR") and (bool(os.environ.get("FORCE_COLOR")) or stream.isatty())

    def __call__(self, text: str, colour: str | None = None, bold: bool | None = None) -> str:
        text = with_file_names(text)
        text = printable(RUNNER_COMMAND.sub(r"\1\\[", text) if "##" in text else text)
        return click.style(text, colour, bold=bold) if self.colours and (colour or bold) else text


def _url(url: str, results: Rows[Any], pen: Pen) -> str:
    marked, done = "", 0
    for start, end in results.query.marks(url) if pen.colours and with_file_names(url) == url else ():
        marked, done = marked + pen(url[done:start]) + pen(url[start:end], "red", bold=True), end
    return marked + pen(url[done:])


def _page_line(page: PageRecord, results: Rows[Any], pen: Pen) -> str:
    # The measures come first, since a site's text must not start a line.
    parts = [pen("{:>8} {:>8}".format(*measures_of(page)), "bright_black"), _url(page.url, results, pen)]
    if page.title:
        parts.append(pen(f'"{page.title}"'))
    depth = "" if page.depth is None else f"depth {page.depth}, "
    parts.append(pen(f"{depth}{page.inlinks} in, {page.outlinks} out", "bright_black"))
    if notes := notes_on(page):
        parts.append(pen(f"({', '.join(notes)})", "red" if page.broken else "yellow"))
    return "  ".join(parts)


def _link_line(link: LinkRecord, results: Rows[Any], pen: Pen) -> str:
    status = "" if link.status_code is None else link.status_code
    parts = [pen(f"{link.verdict:10} {status:>3}", COLOURS[link.verdict]), _url(link.url, results, pen)]
    if notes := ", ".join(note for note in (link.reason, link.state) if note and note != Reason.FINE):
        parts.append(pen(f"({notes})", COLOURS[link.verdict]))
    if link.chain and results.query.names("redirects", "final_url", "health"):
        parts.append(pen(" ".join(f"-{status}-> {url}" for status, url in link.chain)))
    parts.append(pen(f'on {link.place} "{link.text}"' if link.text else f"on {link.place}", "bright_black"))
    if link.suggestion:
        parts.append(pen(f"try {link.suggestion}", "cyan"))
    return "  ".join(parts)


def _change_line(row: ChangeRecord, results: Rows[Any], pen: Pen) -> str:
    values = " -> ".join(filter(None, row.in_words))
    return f"{pen(f'{row.change:10}', CHANGE_COLOURS.get(row.change, 'cyan'))} {pen(row.path)}  {pen(values)}".rstrip()


LINES: dict[str, Callable[[Any, Rows[Any], Pen], str]] = {
    "link": _link_line,
    "page": _page_line,
    "change": _change_line,
}


def write(results: Rows[Any], stream: TextIO) -> None:
    pen = Pen(stream)
    line = LINES[results.kind.noun]
    print(pen(results.header, bold=True), file=stream)
    for gap in results.gaps:
        print(pen(partial_message(gap), "yellow"), file=stream)
    stream.writelines(f"{pen(note)}\n" for note in results.notes)
    for group, rows in results.sections():
        if group:  # The "#" keeps a site's text from the start of a line, where "::" is a command to a CI runner.
            print(f"\n{pen(f'# {group.label}', 'blue', bold=True)}  {group.summary}", file=stream)
        stream.writelines(f"{line(row, results, pen)}\n" for row in rows)
    if results.shown < results.count:
        print(pen(f"Showing {results.shown} of {results.count}.", "bright_black"), file=stream)
