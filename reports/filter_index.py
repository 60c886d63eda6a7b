"""What the report's filter finds beyond the rows: every page of each problem, and the problems that a list has cut."""

import zlib
from base64 import b64encode
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from msgspec import json

from linkdiver.model import State
from linkdiver.model.printable import printable
from linkdiver.query.problems import Problem
from linkdiver.store.batch import as_json
from linkdiver.store.run import Run

from .problem_lists import ProblemList
from .wording import clip, short, status_of

NAMES = """SELECT documents.id, url, file FROM json_each(?) CROSS JOIN documents ON documents.id = value
           CROSS JOIN targets ON targets.id = target"""
SOURCES = """SELECT DISTINCT source_file FROM json_each(?) CROSS JOIN flagged_links ON ref = value
             WHERE source_file NOT NULL"""


class FilterIndex(NamedTuple):
    packed: str  # JSON, deflated and in Base64: the names of all pages, the sets of them, and the unlisted problems
    numbers: dict[int, int]  # which set each problem has, by its first ref


def filter_index(run: Run, lists: Mapping[str, ProblemList], home: str) -> FilterIndex:
    """Problems on the same pages, as in a footer, share a set."""
    sets: dict[frozenset[int | str], int] = {}  # A page is given by its document's id, and a source by its path.
    numbers = {}
    for problem in (problem for each in lists.values() for problem in (*each.problems, *each.unlisted)):
        sources = run.db.execute(SOURCES, (as_json(problem.refs),)) if run.info.source_folders else ()
        pages = frozenset([*problem.documents, *(file for (file,) in sources)])
        numbers[problem.refs[0]] = sets.setdefault(pages, len(sets))

    def row_of(problem: Problem) -> tuple[str, str, int, int]:
        status = "fixed" if problem.state is State.FIXED else status_of(problem)
        return clip(short(problem.url, home)), status, problem.links, numbers[problem.refs[0]]

    keys = frozenset().union(*sets)
    names: dict[int | str, str] = {key: key for key in keys if isinstance(key, str)}
    for id, url, file in run.db.execute(NAMES, (as_json([key for key in keys if key not in names]),)):
        names[id] = printable(short(url, home)) + (f"\n/{file}" if file else "")
    # Sorted names pack well, and so do the steps from each page of a set to its next.
    places = {key: place for place, key in enumerate(sorted(names, key=names.__getitem__))}
    steps = [[to - at for at, to in pairwise([0, *sorted(map(places.__getitem__, pages))])] for pages in sets]
    unlisted = {name: list(map(row_of, each.unlisted)) for name, each in lists.items()}
    packed = zlib.compress(json.encode([[names[key] for key in places], steps, unlisted]))
    return FilterIndex(b64encode(packed).decode(), numbers)
