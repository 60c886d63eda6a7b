"""Remembers which site each run was of, so that the address of a deleted one can offer the latest."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from linkdiver.store.run import RunInfo


class KnownRuns:
    """Each run that the server has shown or listed, as a line `ID KIND SITE` in a file that outlasts the run's."""

    def __init__(self, out: Path) -> None:
        self._file = out / "known-runs.txt"

    @cached_property
    def _by_id(self) -> dict[str, str]:
        with suppress(OSError):
            return dict(line.partition(" ")[::2] for line in self._file.read_text(errors="replace").splitlines())
        return {}

    def note(self, run_id: str, kind: str, info: RunInfo) -> None:
        if run_id not in self:
            self._by_id[run_id] = f"{kind} {info.site_key}"
            # A server can also show an OUT that is read-only.
            with suppress(OSError), self._file.open("a", errors="replace") as file:
                print(run_id, self._by_id[run_id], file=file)

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._by_id

    def is_like(self, run_id: str, kind: str, info: RunInfo) -> bool:
        return self._by_id.get(run_id) == f"{kind} {info.site_key}"
