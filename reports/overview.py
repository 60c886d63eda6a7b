"""All the sites of an OUT folder on one page, which opens from disk with no network."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from linkdiver.errors import InputError
from linkdiver.query.standing import Standing, standings_in
from linkdiver.store.output_dir import OutputDir, replacing

from .rendering import environment, policy_for, source


def write(out: OutputDir, file: BinaryIO, seen_from: Path) -> None:
    """`seen_from` is the folder that the page will lie in."""

    def report_of(site: Standing) -> str | None:
        report = OutputDir(site.folder).report
        return "./" + quote(os.fsencode(os.path.relpath(report, seen_from))) if report.is_file() else None

    page = environment().get_template("overview.html")
    html = page.render(
        style=source("style.css") + source("sites.css"),
        script=source("controls.js") + source("stale.js"),
        policy_for=policy_for,
        sites=standings_in(out),
        report_of=report_of,
        now=datetime.now(UTC).isoformat(),
    )
    file.write(html.encode(errors="replace"))


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Checks end at the same time, and the page that stays must be the one that saw them all."""
    lock = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
    finally:
        os.close(lock)


def renew(out: OutputDir) -> None:
    try:
        with _in_turn(out.path), replacing(out.overview) as file:
            write(out, file, out.path)
    except OSError as error:
        raise InputError(f"cannot write {out.overview}: {error.strerror}") from None
