"""The file that a run writes: a new one, a copy of the previous run's, or an interrupted run's own."""

import shutil
import sqlite3
import time
from collections import Counter
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from linkdiver.model import Rewrites
from linkdiver.model.secrets import NO_SECRETS, Secrets
from linkdiver.store.fragments import Fragments
from linkdiver.store.links import decode_ids
from linkdiver.store.masking import connect
from linkdiver.store.run import Run, RunInfo
from linkdiver.store.schema import create_tables
from linkdiver.store.writer import Writer, delete_document


class WritableRun:
    """`lock` keeps other runs out of the folder, and `previous` is the run that `state` compares with."""

    def __init__(
        self,
        path: Path,
        info: RunInfo,
        uses: Counter[int],
        rewrites: Rewrites,
        lock: BinaryIO,
        previous: Run | None,
        secrets: Secrets,
    ) -> None:
        self.path, self.info, self.lock, self.previous = path, info, lock, previous
        self.secrets = secrets
        self.writer = Writer(_connect(path, secrets), rewrites, uses, secrets)
        self._began = time.monotonic() - info.seconds

    @property
    def seconds(self) -> float:
        return round(time.monotonic() - self._began, 3)


def _connect(path: Path, secrets: Secrets = NO_SECRETS) -> sqlite3.Connection:
    db = connect(path, secrets)
    # The journal still undoes a half-written step after a kill or a full disk. Only a power cut could damage the file.
    db.execute("PRAGMA synchronous = OFF")
    db.execute("PRAGMA cache_size = -8000")
    return db


def create_file(path: Path, info: RunInfo, like: Path | None) -> Counter[int]:
    """With `like`, it starts with that run's documents, which stay if their pages turn out unchanged.

    Returns how many links each ref has.
    """
    scratch = path.with_name(".draft")  # A file with a run's name must always be a whole one.
    for stale in (scratch, path.with_name(".draft-journal")):
        stale.unlink(missing_ok=True)
    try:
        if like:
            shutil.copyfile(like, scratch)
        db = _connect(scratch)
        if not like:
            create_tables(db)
        db.execute("DELETE FROM outcomes")
        uses = _unjudge(db, info)
        db.close()
        scratch.rename(path)
    finally:
        scratch.unlink(missing_ok=True)
    return uses


def reopen_file(path: Path, info: RunInfo) -> Counter[int]:
    with closing(_connect(path)) as db:
        return _unjudge(db, info)


def _unjudge(db: sqlite3.Connection, info: RunInfo) -> Counter[int]:
    """Takes back all that was written at the end of a run, and returns the uses of each ref."""
    uses = dict(db.execute("SELECT ref, uses FROM findings WHERE NOT gone"))
    for (document,) in db.execute("SELECT id FROM documents WHERE gone").fetchall():
        delete_document(db, document)
    for table in ("findings", "destinations", "flagged_links", "history", "holders"):
        db.execute(f"DELETE FROM {table}")
    if not uses:
        Fragments(db).count_anew()
    info.save(db)
    db.commit()
    return Counter(uses or chain.from_iterable(decode_ids(refs) for (refs,) in db.execute("SELECT refs FROM links")))
