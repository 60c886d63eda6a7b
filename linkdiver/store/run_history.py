"""The runs of one site in an OUT folder: which to compare with, which to resume, and which to delete."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.store.output_dir import JUDGED, UNJUDGED, OutputDir
from linkdiver.store.run import Run


class RunHistory:
    def __init__(self, out: OutputDir, start: list[str]) -> None:
        self._out, self._start = out, sorted(start)

    def _runs(self, suffix: str, skip_damaged: bool = False) -> Iterator[Run]:
        """Newest first."""
        for file in self._out.files(suffix):
            try:
                # Writable if it was killed, so that SQLite can undo its last half-written step.
                run = Run(file, "rw" if suffix == UNJUDGED else "ro")
            except InputError:
                if skip_damaged:
                    continue
                raise
            if sorted(run.info.start) == self._start:
                yield run
            else:
                run.close()

    def latest(self, besides: Path | None = None) -> Run | None:
        return next((run for run in self._runs(JUDGED) if run.path != besides), None)

    def complete(self) -> Iterator[Run]:
        """The runs without a gap, newest first."""
        return (run for run in self._runs(JUDGED, skip_damaged=True) if not run.info.gaps)

    def interrupted(self) -> Run | None:
        """The newest run, if it was killed or stopped."""
        killed, judged = next(self._runs(UNJUDGED), None), self.latest()
        if killed and (not judged or killed.path.stem > judged.path.stem):
            return killed
        return judged if judged and judged.info.resumable else None

    def prune(self, keep: int) -> None:
        """Leaves damaged files, and other sites' runs, as they are.

        The last complete run stays too, and so does the last complete one with the newest run's options.
        """
        judged = list(self._runs(JUDGED, skip_damaged=True))
        complete = [run for run in judged if not run.info.gaps]
        alike = [run for run in complete if run.info.crawl == judged[0].info.crawl]
        old = [run for run in judged[keep:] if run not in (*complete[:1], *alike[:1])]
        for run in [*self._runs(UNJUDGED, skip_damaged=True), *old]:
            run.close()
            with suppress(OSError):
                run.path.unlink()


def built_folders(out: OutputDir) -> Iterator[str]:
    """Those that a run in OUT has checked as a built site, and not for their sources."""
    for file in out.files():
        with suppress(InputError), Run(file) as run:
            if run.info.folder and not run.info.is_of_sources:
                yield run.info.folder
