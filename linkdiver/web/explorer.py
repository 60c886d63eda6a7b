"""Answers the explorer's and the API's queries. They run in the QueryPool, since they hold the user's regexps."""

import csv
import json
from collections.abc import Iterator
from functools import partial
from io import StringIO
from itertools import accumulate, islice
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance.Levenshtein import distance

from linkdiver.model.urls import origin_of
from linkdiver.query import Results, parse
from linkdiver.query.placed import PlacedResults
from linkdiver.store.run import Run
from linkdiver.web.templating import environment, render, reports

ROWS, GROUPS = 100, 100  # in one page of the list
WHOLE = 500  # a list of up to so many links is sent whole, with its groups unfolded
COLUMNS = ("url", "visible", "tag", "status", "content_type")
ROWS_IN_A_PIECE = 1000


class Question(NamedTuple):
    file: Path
    query: str
    sort: str | None

    def results(self, offset: int, limit: int) -> Results:
        run = Run(self.file)
        return (PlacedResults if run.info.is_dive else Results)(run, parse(self.query), self.sort, limit, offset)


def links(question: Question, offset: int, limit: int) -> bytes:
    results = question.results(offset, limit)
    sections = [(group, list(records)) for group, records in results.sections()]
    answer = {
        "count": results.count,
        "group_count": results.group_count,
        "groups": [group._asdict() for group, _ in sections if group],
        "links": [record._asdict() for _, records in sections for record in records],
        "next_offset": offset + limit if limit and offset + limit < results.count else None,
        "warnings": [*map(str, results.query.doubts), *results.run.info.gaps],
    }
    return json.dumps(answer).encode()


def _part(results: Results, **content: Any) -> bytes:
    query, info = results.query, results.run.info
    values = {"groups": (), "sections": (), "more": None} | content
    to_approx = None if query.approx is None else partial(distance, query.approx)
    html = render("rows.html", results=results, info=info, home=origin_of(info.start[0]), distance=to_approx, **values)
    doubts = [{"error": doubt.cause, "position": doubt.position} for doubt in query.doubts]
    return json.dumps({"header": results.header, "html": html.decode(), "doubts": doubts}).encode()


def _rows(results: Results, end: int) -> bytes:
    after, end = results.offset + results.shown, min(end, results.count)
    more = {"query": f"offset={after}&end={end}", "left": end - after, "noun": "link"} if after < end else None
    return _part(results, sections=[(None, results)], more=more)


def listing(question: Question, first_group: int, offset: int, end: int) -> bytes:
    """The start of the list, its next page of groups or, with `end`, the next page of the links from `offset` to there.

    In a long list, a group's links come when it is unfolded.
    """
    if end:
        return _rows(question.results(offset, min(ROWS, max(end - offset, 0))), end)
    results = question.results(0, WHOLE)
    if results.count <= WHOLE:
        return _part(results, sections=results.sections())
    if not results.query.grouping:
        results.limit = ROWS
        return _rows(results, results.count)
    groups = list(islice(results.groups(), after := first_group + GROUPS))
    offsets = accumulate((group.count for group in groups), initial=0)
    left = results.group_count - after
    more = {"query": f"group={after}", "left": left, "noun": "group"} if left > 0 else None
    return _part(results, groups=list(zip(groups, offsets, strict=False))[first_group:], more=more)


def saved_links(file: Path) -> Iterator[str]:
    """Every link as CSV, in pieces."""
    cell = reports("csv").cell
    yield ",".join(COLUMNS) + "\r\n"
    with Run(file) as run:
        rows = map(attrgetter("url", "visible", "tag", "status_code", "content_type"), Results(run, parse("")))
        while piece := list(islice(rows, ROWS_IN_A_PIECE)):
            csv.writer(text := StringIO()).writerows(map(cell, row) for row in piece)
            yield text.getvalue()


def report(file: Path, frame: dict[str, Any]) -> bytes:
    with Run(file) as run:
        return render("run_report.html", **frame, **reports("html").contents(run))


def warm_up() -> None:
    """Has a process of the pool do its imports and compile its template before the first query comes."""
    environment().get_template("rows.html")
