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
from linkdiver.query import PageResults, Results, Rows, parse
from linkdiver.query.addresses import page_filter
from linkdiver.query.hints import NOT_FETCHED, hints_for, needs_fetching, read_pasted
from linkdiver.query.placed import PlacedResults
from linkdiver.store.run import Run
from linkdiver.web.explorer.capture import is_on_page
from linkdiver.web.explorer.controls import next_queries
from linkdiver.web.explorer.saved_queries import SavedQueries, Subject
from linkdiver.web.templating import environment, render, reports

ROWS, GROUPS = 100, 100  # in one page of the list
WHOLE = 500  # a list of up to so many rows is sent whole, with its groups unfolded
COLUMNS = ("url", "visible", "tag", "status", "content_type")
ROWS_IN_A_PIECE = 1000


class Question(NamedTuple):
    file: Path
    query: str
    sort: str | None
    rows: Subject = Subject.LINKS

    def results(self, offset: int, limit: int, placed: bool = False) -> Rows[Any]:
        run = Run(self.file)
        of_links = PlacedResults if placed or run.info.is_dive else Results
        rows: type[Rows[Any]] = PageResults if self.rows is Subject.PAGES else of_links
        return rows(run, parse(self.query, rows.kind), self.sort, limit, offset)


def links(question: Question, offset: int, limit: int) -> bytes:
    """The API's answer, which has `pages` in place of `links` if those are asked for."""
    results = question.results(offset, limit)
    sections = [(group, list(records)) for group, records in results.sections()]
    unfetched = [NOT_FETCHED] * needs_fetching(results.query, results.run.info)
    answer = {
        "count": results.count,
        "group_count": results.group_count,
        "groups": [group._asdict() for group, _ in sections if group],
        question.rows: [record._asdict() for _, records in sections for record in records],
        "next_offset": offset + limit if limit and offset + limit < results.count else None,
        "warnings": [*map(str, results.query.doubts), *unfetched, *results.run.info.gaps],
    }
    return json.dumps(answer).encode()


def try_out(question: Question) -> int:
    """Raises QueryError also for a value that no link can have."""
    results = question.results(0, 0)
    if results.query.doubts:
        raise results.query.doubts[0]
    return results.count


def _html(results: Rows[Any], **content: Any) -> str:
    query, info = results.query, results.run.info
    values = {
        "groups": (),
        "sections": (),
        "more": None,
        "home": origin_of(info.start[0]),
        "is_on_page": partial(is_on_page, results.run),
        "page_filter": page_filter,
        "distance": None if query.approx is None else partial(distance, query.approx),
        "is_repository": info.is_of_sources,
        "is_unknown": needs_fetching(query, info),
    }
    return render("rows.html", results=results, info=info, **values | content).decode()


def _rows(results: Rows[Any], end: int) -> str:
    after, end = results.offset + results.shown, min(end, results.count)
    more = {"query": f"offset={after}&end={end}", "left": end - after, "noun": results.kind.noun}
    return _html(results, sections=[(None, results)], more=more if after < end else None)


def _top(results: Rows[Any], first_group: int) -> str:
    """In a long list, a group's rows come when it is unfolded."""
    if results.count <= WHOLE:
        return _html(results, sections=results.sections())
    if not results.query.grouping:
        results.limit = ROWS
        return _rows(results, results.count)
    groups = list(islice(results.groups(), after := first_group + GROUPS))
    offsets = accumulate((group.count for group in groups), initial=0)
    left = results.group_count - after
    more = {"query": f"group={after}", "left": left, "noun": "group"} if left > 0 else None
    return _html(results, groups=list(zip(groups, offsets, strict=False))[first_group:], more=more)


def listing(question: Question, first_group: int, offset: int, end: int) -> bytes:
    """The start of the list, its next page of groups or, with `end`, the next page of the rows from `offset` to there.

    The start comes with the `query` that the box's text stands for, by which the rest is asked for.
    """
    if end:
        html = _rows(question.results(offset, min(ROWS, max(end - offset, 0)), placed=True), end)
        return json.dumps({"html": html}).encode()
    with Run(question.file) as run:
        text, hints = read_pasted(question.query, run, question.rows.kind)
    results = question._replace(query=text).results(0, WHOLE, placed=True)
    unfetched = needs_fetching(results.query, run.info)
    answer = {
        "query": text,
        "header": "Not known yet" if unfetched and not results.count else results.header,
        "html": _top(results, first_group),
        "doubts": [{"error": doubt.cause, "position": doubt.position} for doubt in results.query.doubts],
        "hints": [hint._asdict() for hint in (*hints, *hints_for(results))],
        "unfetched": unfetched,
    }
    return json.dumps(answer | next_queries(results.query, run.info)).encode()


def saved_links(file: Path) -> Iterator[str]:
    """Every link as CSV, in pieces."""
    cell = reports("csv").cell
    yield ",".join(COLUMNS) + "\r\n"
    with Run(file) as run:
        rows = map(attrgetter("url", "visible", "tag", "status_code", "content_type"), Results(run, parse("")))
        while piece := list(islice(rows, ROWS_IN_A_PIECE)):
            csv.writer(text := StringIO()).writerows(map(cell, row) for row in piece)
            yield text.getvalue()


def report(file: Path, out: Path, frame: dict[str, Any]) -> bytes:
    with Run(file) as run:
        saved = SavedQueries(out, run.info)
        run.info.queries, run.info.page_queries = saved.titled(Subject.LINKS), saved.titled(Subject.PAGES)
        return render("run_report.html", **frame, **reports("html").contents(run))


def warm_up() -> None:
    """Has a process of the pool do its imports and compile its template before the first query comes."""
    environment(None).get_template("rows.html")
