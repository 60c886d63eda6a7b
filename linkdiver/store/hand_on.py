"""A job may start each night with an empty OUT, and last night's as its baseline. These keep that chain unbroken."""

import shutil
from contextlib import suppress
from pathlib import Path

from linkdiver.store.output_dir import OutputDir, replacing


def _copy(file: Path, to: Path) -> None:
    with suppress(OSError), file.open("rb") as old, replacing(to) as new:
        shutil.copyfileobj(old, new)


def hand_on_alerts(baseline: Path, out: OutputDir) -> None:
    """For a run without receivers, after which the next must still know what they have heard and what is waiting."""
    if not out.alerts.exists():
        _copy(OutputDir(baseline).alerts, out.alerts)


def hand_on_run(baseline: Path, out: OutputDir) -> None:
    """For a check that stored no run, after which the next must still have one to compare with."""
    if not out.files():
        for file in OutputDir(baseline).files()[:1]:
            _copy(file, out.runs / file.name)
