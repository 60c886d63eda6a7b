"""`runs/alerts.json`: what each receiver has been told, and the alerts that have yet to reach it.

It lies beside the runs, so that it outlives those that --keep deletes. It holds no address, only digests.
"""

import hashlib
import logging
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from linkdiver.model.printable import printable
from linkdiver.store.output_dir import OutputDir, replacing

logger = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@dataclass
class Entry:
    """A problem as an alert lists it."""

    url: str
    reason: str
    page: str  # the first that has it
    place: str  # where to mend it there
    pages: int = 1
    text: str = ""
    suggestion: str | None = None


@dataclass
class Alert:
    """What one run has to tell one receiver. Counts are of problems."""

    site: str
    start: list[str]
    run: str
    started: str
    owner: str | None = None
    report_url: str | None = None
    new: int = 0
    still: int = 0
    fixed: int = 0
    new_entries: list[Entry] = field(default_factory=list)
    still_entries: list[Entry] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    is_unchecked: bool = False  # The run says nothing about the site's links.
    remarks: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Unsent:
    alert: Alert
    stored: float  # in Unix time
    has_news: bool = True
    goes_last: bool = False  # The receiver would not take this one, or may have it already.
    reached: set[str] = field(default_factory=set)  # the digest of each of an address's recipients that has it


@dataclass
class Told:
    """What a receiver knows of one site, or will once its alerts have arrived."""

    compared_with: str | None = None  # the id of the run that `new` is measured against
    new: set[str] = field(default_factory=set)  # Problems are known by their digests.
    broken: set[str] | None = None  # all that it knows to be broken, or None before its first run
    causes: list[str] = field(default_factory=list)  # why the site was not fully checked
    subject: str = ""  # If this digest changes, a problem may be out of sight without being fixed.
    started: str = ""  # when the run began that it was last told of


@dataclass
class Mailbox:
    """All that is kept for one receiver."""

    told: dict[str, Told] = field(default_factory=dict)  # by the site's digest
    unsent: list[Unsent] = field(default_factory=list)  # oldest first
    not_before: float = 0.0  # the Unix time that its Retry-After named
    last_configured: float = 0.0


class Outbox:
    """Only the run that holds the folder's lock may use it."""

    def __init__(self, out: Path, baseline: Path | None = None) -> None:
        """A job that starts each night with an empty OUT carries on from its baseline's."""
        files = [OutputDir(folder).alerts for folder in (out, baseline or out)]
        self.path = files[0]
        self.mailboxes: dict[str, Mailbox] = {}  # by the receiver's digest
        try:
            if file := next(filter(Path.is_file, files), None):
                self.mailboxes = msgspec.json.decode(file.read_bytes(), type=dict[str, Mailbox])
        except (OSError, ValueError) as error:
            logger.error("%s", printable(f"cannot read the alerts that were waiting in {self.path.parent}: {error}"))

    def save(self) -> None:
        with replacing(self.path) as file:
            file.write(msgspec.json.encode(self.mailboxes))
