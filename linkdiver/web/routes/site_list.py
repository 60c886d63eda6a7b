"""What the first page lists: each site once with its runs, the crawls that have stored nothing, and maps and dives."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from linkdiver.query.standing import Standing
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import RunInfo
from linkdiver.web.app_state import AppState, RunStatus
from linkdiver.web.runs.crawls import Kind


class SiteRow(NamedTuple):
    standing: Standing
    runs: list[RunInfo]  # The first is the one that `standing` shows.
    is_configured: bool
    next_time: datetime | None
    under_way: RunStatus | None


def _standings(state: AppState) -> list[tuple[Standing, list[RunInfo]]]:
    """A [[site]] is known by its folder. Any other is known by its start, wherever its runs lie."""
    out, sites = OutputDir(state.archive.out), state.scheduler and state.scheduler.sites
    named = {folder for folder in out.site_folders() if Attempt.load(folder)}
    named.update(map(sites.folder, sites.schedules) if sites else ())
    runs: dict[Path | str, list[RunInfo]] = defaultdict(list, {folder: [] for folder in named})
    for file, info in state.archive.checks():
        state.known_runs.note(file.stem, Kind.CHECK, info)
        folder = file.parent.parent
        runs[folder if folder in named else info.site_key].append(replace(info, id=file.stem))
    for folder in sorted(named):  # A check by hand of the same start is one more run of that site.
        runs[folder] += runs.pop(runs[folder][0].site_key, []) if runs[folder] else []

    def standing(key: Path | str) -> Standing:
        if isinstance(key, Path):
            return replace(Standing.of(key), name=key.name)
        return Standing(None, out.path, Attempt(), runs[key][0], is_regular=False)

    return [(standing(key), infos) for key, infos in runs.items()]


def first_page(state: AppState) -> dict[str, Any]:
    scheduler, statuses = state.scheduler, state.statuses()
    unstored = [run for run in statuses if not run.result and run.kind is not Kind.DIVE]
    crawls = [(state.crawls.by_id[run.id], run) for run in reversed(unstored)]
    going = {crawl.options.site: run for crawl, run in crawls if crawl.options.site and not crawl.is_over}
    rows = []
    for standing, runs in _standings(state):
        name = scheduler.sites.name_at(standing.folder) if scheduler else None
        next_time = scheduler.next_time(name) if scheduler and name else None
        if scheduler and name:  # Its schedule may have been changed since its last check.
            schedule = scheduler.sites.schedules[name]
            standing.attempt = structs.replace(standing.attempt, schedule=str(schedule) if schedule else None)
        rows.append(SiteRow(standing, runs, bool(name), next_time, going.get(name) if name else None))
    if scheduler:
        rows.sort(key=lambda row: row.standing.rank)
    else:  # Someone who checks by hand looks for what they checked last.
        rows.sort(key=lambda row: row.runs[0].id if row.runs else "", reverse=True)
    # Each Fetch and Refresh is a run, so only the latest of a page or map is listed.
    others = [run for run in statuses if run.kind is Kind.DIVE or (run.kind is Kind.MAP and run.result)]
    latest = {(run.kind, run.start[0]): run for run in reversed(others)}
    return {
        "sites": rows,
        "unstored": [run for crawl, run in reversed(crawls) if not crawl.options.site],
        "others": [run for run in others if run is latest[run.kind, run.start[0]]],
        "has_config": bool(scheduler),
        "fault": scheduler and scheduler.sites.fault,
    }
