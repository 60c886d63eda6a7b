"""For a terminal: the count, then one line for each link."""

import os
import re
from typing import TextIO

import click

from linkdiver.model import Reason, Verdict
from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query import LinkRecord, Results

from .alert import partial_message

COLOURS: dict[str, str] = {
    Verdict.BROKEN: "red",
    Verdict.WARNING: "yellow",
    Verdict.UNVERIFIED: "magenta",
    Verdict.SKIPPED: "bright_black",
    Verdict.OK: "green",
}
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


def _url(url: str, results: Results, pen: Pen) -> str:
    marked, done = "", 0
    for start, end in results.query.marks(url) if pen.colours and with_file_names(url) == url else ():
        marked, done = marked + pen(url[done:start]) + pen(url[start:end], "red", bold=True), end
    return marked + pen(url[done:])


def _line(link: LinkRecord, results: Results, pen: Pen) -> str:
    status = "" if link.status_code is None else link.status_code
    parts = [pen(f"{link.verdict:10} {status:>3}", COLOURS[link.verdict]), _url(link.url, results, pen)]
    if notes := ", ".join(note for note in (link.reason, link.state) if note and note != Reason.FINE):
        parts.append(pen(f"({notes})", COLOURS[link.verdict]))
    parts.append(pen(f'on {link.place} "{link.text}"' if link.text else f"on {link.place}", "bright_black"))
    if link.suggestion:
        parts.append(pen(f"try {link.suggestion}", "cyan"))
    return "  ".join(parts)


def write(results: Results, stream: TextIO) -> None:
    pen = Pen(stream)
    print(pen(results.header, bold=True), file=stream)
    for gap in results.run.info.gaps:
        print(pen(partial_message(gap), "yellow"), file=stream)
    for group, links in results.sections():
        if group:  # The "#" keeps a site's text from the start of a line, where "::" is a command to a CI runner.
            print(f"\n{pen(f'# {group.label}', 'blue', bold=True)}  {group.summary}", file=stream)
        stream.writelines(f"{_line(link, results, pen)}\n" for link in links)
    if results.shown < results.count:
        print(pen(f"Showing {results.shown} of {results.count}.", "bright_black"), file=stream)
