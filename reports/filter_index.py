"""Every page that each listed problem is on, packed for the report's filter. A row itself names only the first few."""

import zlib
from base64 import b64encode
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from msgspec import json

from linkdiver.model.printable import printable
from linkdiver.query.problems import Problem
from linkdiver.store.batch import as_json
from linkdiver.store.run import Run

from .wording import short

NAMES = """SELECT documents.id, url, file FROM json_each(?) CROSS JOIN documents ON documents.id = value
           CROSS JOIN targets ON targets.id = target"""
SOURCES = """SELECT DISTINCT source_file FROM json_each(?) CROSS JOIN flagged_links ON ref = value
             WHERE source_file NOT NULL"""


class FilterIndex(NamedTuple):
    packed: str  # JSON, deflated and in Base64: the names of all pages, and the lists of them
    numbers: dict[int, int]  # which list each problem has, by its first ref


def filter_index(run: Run, problems: Iterable[Problem], home: str) -> FilterIndex:
    """The problems must have been located. Those on the same pages, as in a footer, share a list."""
    lists: dict[frozenset[int | str], int] = {}  # A page is given by its document's id, and a source by its path.
    numbers = {}
    for problem in problems:
        sources = run.db.execute(SOURCES, (as_json(problem.refs),)) if run.info.source_folders else ()
        pages = frozenset([*problem.documents, *(file for (file,) in sources)])
        numbers[problem.refs[0]] = lists.setdefault(pages, len(lists))
    keys = frozenset().union(*lists)
    names: dict[int | str, str] = {key: key for key in keys if isinstance(key, str)}
    for id, url, file in run.db.execute(NAMES, (as_json([key for key in keys if key not in names]),)):
        names[id] = printable(short(url, home)) + (f"\n/{file}" if file else "")
    # Sorted names pack well, and so do the steps from each page of a list to its next.
    places = {key: place for place, key in enumerate(sorted(names, key=names.__getitem__))}
    steps = [[to - at for at, to in pairwise([0, *sorted(map(places.__getitem__, pages))])] for pages in lists]
    packed = zlib.compress(json.encode([[names[key] for key in places], steps]))
    return FilterIndex(b64encode(packed).decode(), numbers)
