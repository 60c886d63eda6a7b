"""Starts a check in a child process, waits for it, or cancels it. Twisted's reactor runs only once in a process."""

import json
import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self, TypedDict

from linkdiver.exception import CheckError
from linkdiver.interpreter import child_environment
from linkdiver.options.check import Options

logger = logging.getLogger("linkdiver")

SITE_SPIDER = "linkdiver.spiders.site:SiteSpider"
GRACE_SECONDS = 30  # for a cancelled check to store what it has


class Answer(TypedDict):
    """One request's outcome. Anchors and whole chains of redirects are judged only at the end."""

    url: str
    status_code: int | None
    content_type: str | None
    leads_on: str | None
    verdict: str | None
    reason: str | None


class ChildCheck:
    """A check under way. Leaving its `with` block ends the process; so does the death of this one.

    `settings` and `arguments` are for the spider. With `told`, `progress` gives the progress, and each outcome
    that has one of those verdicts.
    """

    def __init__(
        self,
        options: Options,
        settings: Mapping[str, Any] = {},
        told: Iterable[str] = (),
        spider: str = SITE_SPIDER,
        **arguments: Any,
    ) -> None:
        # These are files, not pipes, so that the child never waits for us to read.
        self._answer, self._log, self._progress = TemporaryFile(), TemporaryFile(), TemporaryFile()  # noqa: SIM115
        self._cancelled, self._progress_read = False, 0
        settings = {**settings, "PROGRESS_PIPE": told and (self._progress.fileno(), [*told])}
        # `multiprocessing` would fork a process that has threads, or run the caller's script again.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "linkdiver.library.child_main"],
            stdin=subprocess.PIPE,
            stdout=self._answer,
            stderr=self._log,
            pass_fds=[self._progress.fileno()],
            env=child_environment(),
            process_group=0,  # A terminal's Ctrl-C on top of our own signal would keep the run from being stored.
        )
        assert self.process.stdin
        self._stdin = self.process.stdin
        # Options may hold secrets, so they are on neither the command line nor the disk.
        with suppress(BrokenPipeError):  # `wait` tells why it died
            pickle.dump((spider, settings, {"options": options, **arguments}), self._stdin)
            self._stdin.flush()

    def progress(self) -> list[dict[str, Any]]:
        """What the child has told since the last call."""
        file = self._progress.fileno()  # its position is shared with the child, so it must not move
        *lines, _ = os.pread(file, os.fstat(file).st_size - self._progress_read, self._progress_read).split(b"\n")
        self._progress_read += sum(len(line) + 1 for line in lines)
        return list(map(json.loads, lines))

    def wait(self, timeout: float | None = None) -> Path:
        """The stored run's file. Raises InputError, CheckError, or TimeoutExpired if the check is still going."""
        self.process.wait(timeout)
        if isinstance(self._ending, Exception):
            raise self._ending
        return self._ending

    @cached_property
    def _ending(self) -> Path | Exception:
        self._log.seek(0)
        if log := self._log.read().decode(errors="replace").strip():
            logger.error("%s", log)
        self._answer.seek(0)
        if answer := self._answer.read():
            ending: Path | Exception = pickle.loads(answer)
            return ending
        status = self.process.returncode
        cause = f"it was ended by signal {-status}" if status < 0 else log.rpartition("\n")[2] or f"status {status}"
        return CheckError(f"the check stored no run: {cause}")

    def cancel(self) -> None:
        """Returns at once. A check that has begun to crawl stores a partial run, which `resume` finishes."""
        if not self._cancelled:
            self._cancelled = True
            self.process.terminate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.cancel()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(GRACE_SECONDS)
        finally:  # also after a second Ctrl-C
            self.process.kill()
            self.process.wait()
            for file in (self._stdin, self._answer, self._log, self._progress):
                with suppress(BrokenPipeError):
                    file.close()
