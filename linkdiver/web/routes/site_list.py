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

Row = tuple[Path, str | None]  # a folder, and one of the sites in it unless it is a [[site]]'s


class SiteRow(NamedTuple):
    standing: Standing
    runs: list[RunInfo]  # newest first
    is_configured: bool
    next_time: datetime | None
    under_way: RunStatus | None


def _standings(state: AppState) -> list[tuple[Standing, list[RunInfo]]]:
    """Each folder's sites have rows of their own, since two jobs with one start may check different things."""
    out, sites = OutputDir(state.archive.out), state.scheduler and state.scheduler.sites
    named = {folder for folder in out.site_folders() if Attempt.load(folder)}
    named.update(map(sites.folder, sites.schedules) if sites else ())
    runs: dict[Row, list[RunInfo]] = defaultdict(list, {(folder, None): [] for folder in named})
    for file, info in state.archive.checks():
        state.known_runs.note(file.stem, Kind.CHECK, info)
        folder = file.parent.parent
        runs[folder, None if folder in named else info.site_key].append(replace(info, id=file.stem))
    for row in [row for row in runs if row[1] and OutputDir(row[0]).is_by_hand]:
        _join(row, runs)

    def standing(folder: Path, key: str | None) -> Standing:
        if not key:
            return replace(Standing.of(folder), name=folder.name)
        return Standing(None, out.path, Attempt(), runs[folder, key][0], is_regular=False)

    return [(standing(*row), infos) for row, infos in runs.items()]


def _join(by_hand: Row, runs: dict[Row, list[RunInfo]]) -> None:
    """Checks by hand go into their site's row. A [[site]] shows only its own result, so it takes only older ones."""
    latest = runs[by_hand][0]
    of_site = [row for row, infos in runs.items() if infos and infos[0].site_key == latest.site_key and row != by_hand]
    if rows := [row for row in of_site if row[1] or runs[row][0].id > latest.id]:
        row = max(rows, key=lambda row: runs[row][0].id)
        runs[row] = sorted(runs[row] + runs.pop(by_hand), key=lambda info: info.id, reverse=True)


def first_page(state: AppState) -> dict[str, Any]:
    scheduler, statuses = state.scheduler, state.statuses()
    unstored = [run for run in statuses if not run.result and run.kind is not Kind.DIVE]
    crawls = [(state.crawls.by_id[run.id], run) for run in reversed(unstored)]
    going = {crawl.options.site: run for crawl, run in crawls if crawl.options.site and not crawl.is_over}
    rows = []
    for standing, runs in _standings(state):
        name, next_time = scheduler.sites.name_at(standing.folder) if scheduler else None, None
        if scheduler and name:
            next_time, schedule = scheduler.next_time(name), scheduler.sites.schedules[name]
            # Its schedule may have been changed since its last check.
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
