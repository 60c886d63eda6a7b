"""The changes between two runs, as one HTML file that opens from disk with no network."""

from typing import Any, BinaryIO, NamedTuple

from linkdiver.model.readable import readable
from linkdiver.query.change_record import Change, ChangeRecord
from linkdiver.query.changes import Comparison

from .rendering import environment, policy_for, source

MOST_ROWS = 1000  # of one kind of change


class ChangeKind(NamedTuple):
    title: str
    tone: str
    meaning: str


KINDS = {
    Change.REMOVED: ChangeKind("Removed", "broken", "The new site has no such page, or no link leads to it any more."),
    Change.STATUS: ChangeKind("Status", "warning", "These addresses answer differently."),
    Change.NOINDEX: ChangeKind("Noindex", "warning", "These pages began or ceased to turn search engines away."),
    Change.CANONICAL: ChangeKind("Canonical", "plain", "These pages name another address as their main one."),
    Change.TITLE: ChangeKind("Title", "plain", "These pages have another title."),
    Change.ADDED: ChangeKind("Added", "ok", "The old site had no such page, or no link led to it."),
    Change.UNREACHED: ChangeKind(
        "Unreached", "unverified", "Only one run read these pages, so they were not compared."
    ),
}


def write(comparison: Comparison, file: BinaryIO) -> None:
    assets = {"style": source("style.css") + source("diff.css"), "script": source("controls.js")}
    html = environment().get_template("diff.html").render(contents(comparison), policy_for=policy_for, **assets)
    file.write(html.encode(errors="replace"))


def contents(comparison: Comparison) -> dict[str, Any]:
    """What diff.html shows."""
    rows: dict[Change, list[ChangeRecord]] = {change: [] for change in Change}
    for record in comparison.changes:
        rows[record.change].append(record)
    return dict(  # noqa: C408
        comparison=comparison,
        sections=[(change, KINDS[change], records) for change, records in rows.items() if records],
        most=MOST_ROWS,
        readable=_spelled,
    )


def _spelled(text: str) -> str:
    """Spells the paths and URLs in a text for people."""
    return " ".join(readable(f"http://host/{word}").removeprefix("http://host/") for word in text.split(" "))
