"""The numbers behind the report's charts."""

from collections import Counter
from http import HTTPStatus
from typing import NamedTuple

from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run

MOST_STATUSES = 6
MOST_DEPTHS = 10
PHRASES = {status.value: status.phrase for status in HTTPStatus if len(status.phrase) < 22}  # longer ones do not fit
TONE_BY_STATUS_CLASS = {2: "ok", 3: "warning"}


class Bar(NamedTuple):
    label: str
    value: int
    tone: str = "plain"  # the class that colours it


def status_codes(run: Run) -> list[Bar]:
    """How many requests got each status; the rarest share one bar."""
    counts = Counter(dict(run.db.execute("SELECT status, count(*) FROM outcomes WHERE status NOT NULL GROUP BY 1")))
    shown = dict(counts.most_common(MOST_STATUSES - (len(counts) > MOST_STATUSES)))
    bars = []
    for status in sorted(shown, key=lambda status: status or 1000):
        label = f"{status} {PHRASES.get(status, '')}" if status else "No reply"
        bars.append(Bar(label, shown[status], TONE_BY_STATUS_CLASS.get(status // 100, "broken")))
    if rest := counts.total() - sum(shown.values()):
        bars.append(Bar("Other", rest, "skipped"))
    return bars


def depths(run: Run) -> list[Bar]:
    """How many pages lie at each depth; the deepest share one bar."""
    sql = f"SELECT min(depth, ?), count(*) FROM {PAGES} GROUP BY 1 ORDER BY 1 NULLS LAST"
    return [
        Bar("orphan", pages, "warning") if depth is None else Bar(f"{depth}{'+' * (depth == MOST_DEPTHS)}", pages)
        for depth, pages in run.db.execute(sql, (MOST_DEPTHS,))
    ]
