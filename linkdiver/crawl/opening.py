"""Decides what a run starts from: nothing, the previous run's documents, or its own interrupted self."""

import sqlite3
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from linkdiver.crawl.previous_outcomes import DOWNLOAD_AGAIN_SECONDS, PreviousOutcomes, has_only_a_date
from linkdiver.errors import InputError
from linkdiver.model import Outcome
from linkdiver.model.secrets import NO_SECRETS, Secrets
from linkdiver.options.check import Options
from linkdiver.store.masking import is_masked_with, unmask_reads
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.output_dir import SITES, UNJUDGED, OutputDir
from linkdiver.store.run import Run, RunInfo
from linkdiver.store.run_history import RunHistory, built_folders
from linkdiver.store.writable_run import WritableRun, create_file, reopen_file
from linkdiver.version import VERSION

SETTINGS = ("sitemap", "max_depth", "max_pages", "min_pages", "timeout", "retries", "concurrency", "delay")


def shape_of(options: Options) -> dict[str, Any]:
    """All that decides what a request gives and which links are read from it. It is stored, so it holds no secret."""
    return {
        "version": VERSION,
        "folder": options.sources.place if options.sources else bool(options.folder),
        "scope": options.scope,
        "include": [pattern.pattern for pattern in options.include],
        "exclude": [pattern.pattern for pattern in options.exclude],
        "no-external": options.no_external,
        "ignore-robots": options.ignore_robots,
        "strip-param": list(options.strip_param),
        "remap": [[pattern.pattern, replacement] for pattern, replacement in options.remap],
        "header": {origin: sorted(headers) for origin, headers in options.origin_headers.items()},
        "cookies": bool(options.cookies),
        "storage-state": bool(options.storage_state),
        "render": options.render,
        "user-agent": options.user_agent,
        "accept": sorted(options.accept or ()),
        "allow-private": options.allow_private,
    } | ({"list": "run" if options.listed.is_run else "file"} if options.listed else {})


def _baseline(options: Options, start: list[str]) -> Run | None:
    if not options.baseline:
        return None
    out = OutputDir(options.baseline)
    if options.site and out.path.parent.name == SITES and OutputDir.above(out.path).path.is_dir() and not out.files():
        return None  # The site has been added since the others were checked, or has never been.
    return RunHistory(out, start).latest() or out.open()


def _new_info(options: Options, path: Path, started: str, secrets: Secrets) -> RunInfo:
    folder = str(options.folder) if options.folder else None
    described: dict[str, Any] = {
        "start": options.identity,
        "crawl": shape_of(options),
        "settings": {name: value for name in SETTINGS if (value := getattr(options, name)) != getattr(Options, name)},
        "queries": options.queries or {},
        "page_queries": options.page_queries or {},
        "owners": [[pattern.pattern, owner] for pattern, owner in options.owners or ()],
        "ignores": [each.table for each in options.ignore],
    }
    masked = {name: secrets.mask_within(value) for name, value in described.items()}
    return RunInfo(path.stem, started=started, version=VERSION, folder=folder, site=options.site, **masked)


def _refuse_failed_build(options: Options) -> None:
    """Without its pages, a built folder that holds a stray README would pass for a folder of sound sources."""
    if options.sources and len(options.start) == 1:
        for out in filter(None, (options.out, options.baseline)):
            if str(options.start[0]) in built_folders(OutputDir(out)):
                raise InputError(
                    f"{options.start[0]} was a built site in an earlier run, and now has no index.html; "
                    "build it, or if it now holds sources, pass another --out"
                )


def _can_build_on(run: Run, options: Options, secrets: Secrets) -> bool:
    return not options.has_credentials or is_masked_with(run.db, secrets)


def open_run(options: Options, secrets: Secrets = NO_SECRETS) -> tuple[WritableRun, PreviousOutcomes]:
    """Raises InputError if OUT, or a run in it, cannot be used."""
    lock = (out := OutputDir(options.out)).lock()
    try:
        return _open_locked(options, secrets, out, lock)
    except InputError:
        lock.close()
        raise


def _open_locked(
    options: Options, secrets: Secrets, out: OutputDir, lock: BinaryIO
) -> tuple[WritableRun, PreviousOutcomes]:
    _refuse_failed_build(options)
    start, shape = secrets.mask_within([options.identity, shape_of(options)])
    history = RunHistory(out, start)
    interrupted = history.interrupted() if options.resume else None
    last = history.latest(besides=interrupted.path if interrupted else None)
    previous = _baseline(options, start) or last
    for run in {interrupted, last, previous}:
        if run:
            unmask_reads(run.verify().db, secrets)
    known, now = PreviousOutcomes(), datetime.now(UTC)
    if last and not options.fresh and last.info.crawl == shape and _can_build_on(last, options, secrets):
        known.previous = load_outcomes(last.db)
        known.trusted_since = time.time() - options.trust_ok if options.trust_ok else None
    try:
        if interrupted:
            known.resumed = _settled_outcomes(interrupted)
            path, info = _take_over(options, interrupted, secrets)
            uses = reopen_file(path, info)
        else:
            ages = [outcome.fetched for outcome in known.previous.values() if outcome.etag or outcome.last_modified]
            known.has_documents = bool(ages) and min(ages) > time.time() - DOWNLOAD_AGAIN_SECONDS
            if known.has_documents:
                known.draw_sample(options.start_urls, options.rewrites)
            path = out.new_file(options.ordered or now)
            info = _new_info(options, path, now.isoformat(timespec="seconds"), secrets)
            uses = create_file(path, info, like=last.path if last and known.has_documents else None)
        return WritableRun(path, info, uses, options.rewrites, lock, previous, secrets), known
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(f"cannot write to {out.path}: {getattr(error, 'strerror', error)}") from None


def _settled_outcomes(run: Run) -> dict[str, Outcome]:
    """Leaves out what was taken on trust in a date, since the run may have ended before that trust was tested."""
    started, outcomes = datetime.fromisoformat(run.info.started).timestamp(), load_outcomes(run.db)
    return {url: each for url, each in outcomes.items() if not (has_only_a_date(each) and each.fetched < started)}


def _take_over(options: Options, run: Run, secrets: Secrets) -> tuple[Path, RunInfo]:
    changed = [key for key, value in secrets.mask_within(shape_of(options)).items() if run.info.crawl.get(key) != value]
    if changed := changed or ([] if _can_build_on(run, options, secrets) else ["set of credentials"]):
        raise InputError(f"the interrupted run had another {changed[0]}; use the same options, or leave out --resume")
    run.close()
    path = run.path.rename(run.path.with_suffix(UNJUDGED))
    info = _new_info(options, path, run.info.started, secrets)
    info.seconds = run.info.seconds
    return path, info
