"""Compares two stored checks, as `linkdiver diff` does. The work is done in the QueryPool."""

import json
from io import StringIO
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from linkdiver.query import formats
from linkdiver.query.change_record import Change, ChangeRecord
from linkdiver.query.change_results import ChangeResults
from linkdiver.query.changes import Comparison
from linkdiver.store.run import Run
from linkdiver.web.advice import on_screen
from linkdiver.web.app_state import AppState, RunStatus
from linkdiver.web.runs.crawls import Kind
from linkdiver.web.templating import render, reports


def other_checks(state: AppState, run: RunStatus) -> list[RunStatus]:
    """What this run can be compared with: the checks of its own site, and then the others, newest first."""
    others = [each for each in state.statuses() if each.kind is Kind.CHECK and each.result and each.id != run.id]
    return sorted(others, key=lambda each: each.site_key != run.site_key)


def previous_of(run: RunStatus, others: list[RunStatus]) -> str | None:
    return next((each.id for each in others if each.id < run.id and each.site_key == run.site_key), None)


def files_to_compare(state: AppState, run_id: str, old_id: str | None) -> tuple[Path, Path]:
    new, run = state.file(run_id), state.status(run_id)
    if not (old_id := old_id or previous_of(run, other_checks(state, run))):
        raise HTTPException(409, "this site has no earlier check; name the run to compare with in `old`")
    if {run.kind, state.status(old_id).kind} != {Kind.CHECK}:
        raise HTTPException(409, "only checks can be compared, not maps or single pages")
    return state.file(old_id), new


def _compared(old: Path, new: Path) -> Comparison:
    with Run(old) as before, Run(new) as after:
        comparison = Comparison(before, after)
    comparison.changes = [_reworded(record) for record in comparison.changes]
    return comparison


def _reworded(record: ChangeRecord) -> ChangeRecord:
    """Why a page was not read is our own sentence, which may name an option."""
    if record.change is not Change.UNREACHED:
        return record
    old, new = (
        on_screen(str(each)) if str(each).startswith("not read: ") else each for each in (record.old, record.new)
    )
    return record._replace(old=old, new=new)


def page(old: Path, new: Path, values: dict[str, Any]) -> bytes:
    return render("run_changes.html", **reports("diff_html").contents(_compared(old, new)), **values)


def as_json(old: Path, new: Path, offset: int, limit: int) -> bytes:
    comparison = _compared(old, new)
    count = len(comparison.changes)
    answer = {
        "old": old.stem,
        "count": count,
        "changes": [record._asdict() for record in comparison.changes[offset : offset + limit]],
        "next_offset": offset + limit if limit and offset + limit < count else None,
        "warnings": list(map(on_screen, comparison.gaps)),
    }
    return json.dumps(answer).encode()


def as_csv(old: Path, new: Path) -> bytes:
    formats.write("csv", ChangeResults(_compared(old, new)), text := StringIO(newline=""))
    return text.getvalue().encode(errors="replace")
