"""How a check has ended."""

from dataclasses import dataclass, field

from linkdiver.model import ExitStatus
from linkdiver.store.run import Run


@dataclass
class CheckResult:
    run: Run | None = None  # It is None if the run could not be judged and stored, and `gaps` then says why.
    gaps: list[str] = field(default_factory=lambda: ["it ended before its links were judged"])
    exit_status: ExitStatus = ExitStatus.NOT_CHECKED
    template_error: str | None = None
