"""The numbers behind the report's charts."""

from collections import Counter
from http import HTTPStatus
from typing import NamedTuple

from linkdiver.model import State, Verdict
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


def link_counts(run: Run) -> dict[str, int]:
    """By verdict. A link that is ignored counts as that, and not under its verdict."""
    sql = "SELECT iif(state IS 'ignored', state, verdict), sum(uses) FROM findings WHERE NOT gone GROUP BY 1"
    counts = dict(run.db.execute(sql))
    return {name: counts.get(name, 0) for name in (*Verdict, State.IGNORED)}


def verdicts(counts: dict[str, int]) -> list[Bar]:
    return [Bar(name, links, name) for name, links in counts.items() if links or name != State.IGNORED]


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


def depths(run: Run, orphans: int) -> list[Bar]:
    """How many pages lie at each depth; the deepest share one bar. Not all that have no depth are orphans."""
    counts = dict(run.db.execute(f"SELECT min(depth, ?), count(*) FROM {PAGES} GROUP BY 1 ORDER BY 1", (MOST_DEPTHS,)))
    without = [Bar("orphan", orphans, "warning"), Bar("other", counts.pop(None, 0) - orphans, "skipped")]
    bars = [Bar(f"{depth}{'+' * (depth == MOST_DEPTHS)}", pages) for depth, pages in counts.items()]
    return bars + [bar for bar in without if bar.value]
