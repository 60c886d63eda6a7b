"""Times whole processes, and their memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
BROWSERS = "chrom", "firefox", "headless_shell"  # The names of their processes begin like this.


class Measure(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak of each process, summed
    output: str
    started_a_browser: bool = False

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def _family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from _family(int(child))


def _watch_memory(pid: int, peaks: dict[int, int], programs: set[str], done: threading.Event) -> None:
    while not done.wait(0.1):
        with suppress(OSError, IndexError):  # a process has just ended
            for member in _family(pid):
                peaks[member] = int(Path(f"/proc/{member}/status").read_text().split("VmHWM:")[1].split()[0])
                programs.add(Path(f"/proc/{member}/comm").read_text())


def measure(*command: object) -> Measure:
    peaks: dict[int, int] = {}
    programs: set[str] = set()
    done = threading.Event()
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, cwd=tempfile.gettempdir())
        threading.Thread(target=_watch_memory, args=(process.pid, peaks, programs, done)).start()
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        done.set()
        output.seek(0)
        megabytes = max(sum(peaks.values()), usage.ru_maxrss) / 1024
        browser = any(program.startswith(BROWSERS) for program in programs.copy())
        said = output.read().decode(errors="replace")
        return Measure(seconds, usage.ru_utime + usage.ru_stime, megabytes, said, browser)


def in_turn(rounds: int, runs: Sequence[Callable[[], Measure]]) -> list[Measure]:
    """The median of each, taking turns so that a slow spell of the machine hits them alike."""
    results = zip(*([run() for run in runs] for _ in range(rounds)), strict=True)
    return [statistics.median_low(each) for each in results]
