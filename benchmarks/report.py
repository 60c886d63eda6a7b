"""Times each format of `linkdiver report` on stored runs: python benchmarks/report.py OUT..."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from linkdiver.cli.report import FORMATS
from linkdiver.store.out import Out

TRIES = 3


def measure(out: str, format_: str, file: Path) -> tuple[float, float, int]:
    """CPU seconds, wall seconds and peak kilobytes of the whole process."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "linkdiver", "report", out, "--format", format_, "--output", str(file)]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - began, usage.ru_maxrss


def main() -> None:
    for out in sys.argv[1:]:
        with Out(out).open() as run:
            print(f"{out}: {run.info.pages:,} pages and {run.info.links:,} links, crawled in {run.info.seconds:.1f} s")
        for format_ in FORMATS:
            with tempfile.TemporaryDirectory() as folder:
                cpu, wall, peak = sorted(measure(out, format_, Path(folder, "out")) for _ in range(TRIES))[TRIES // 2]
                size = sum(file.stat().st_size for file in Path(folder).iterdir())
            print(f"  {format_:13}{cpu:6.2f} s CPU{wall:7.2f} s{peak / 1000:5.0f} MB peak{size / 1e6:7.2f} MB written")


if __name__ == "__main__":
    main()
