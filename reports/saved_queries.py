"""The report's saved queries: the user's own, and those that every report has."""

from itertools import islice
from typing import Any, NamedTuple

from linkdiver.query import Group, PageResults, Results, Rows, parse
from linkdiver.store.run import Run

MOST_GROUPS = 50
MOST_LINKS = 250  # of one query, shared among its groups
MOST_LINKS_OF_GROUP = 20
LARGE_RUN = 250_000  # links


class SavedQuery(NamedTuple):
    text: str
    hide_if_empty: bool = False
    # An inventory matters for its counts. Example links take a few more passes, so a large run leaves them out.
    inventory: bool = False
    rows: type[Rows[Any]] = Results


DEFAULTS = {
    "Broken by page": SavedQuery("verdict:broken not:state:ignored,fixed { page sort:size-desc }", True),
    "Moved links": SavedQuery("reason:moved { url sort:size-desc }", True),
    "External hosts": SavedQuery("internal:false not:reason:scheme,invalid-url { host sort:size-desc }", True, True),
    "Content types": SavedQuery("{ content_type sort:size-desc }", True, True),
}


class QuerySection(NamedTuple):
    title: str
    results: Rows[Any]
    groups: list[tuple[Group, list[Any]]]  # the first few, each with its first few rows
    links: list[Any]  # the first few, if the query does not group
    pages: set[int] | None  # the documents where it matches, if it can limit the sitemap


def answers(run: Run) -> list[QuerySection]:
    """The user's queries come first, and replace defaults of the same title."""
    queries = {title: SavedQuery(text) for title, text in run.info.queries.items()}
    of_pages = {title: SavedQuery(text, rows=PageResults) for title, text in run.info.page_queries.items()}
    defaults = {title: saved for title, saved in DEFAULTS.items() if title not in queries | of_pages}
    every = *queries.items(), *of_pages.items(), *defaults.items()
    return [answer for title, saved in every if (answer := _answer(run, title, saved))]


def _answer(run: Run, title: str, saved: SavedQuery) -> QuerySection | None:
    results = saved.rows(run, parse(saved.text, saved.rows.kind), limit=MOST_LINKS)
    if not results.count:
        return None if saved.hide_if_empty else QuerySection(title, results, [], [], set())
    pages = None if saved.inventory else results.documents()
    if not results.group_count:
        return QuerySection(title, results, [], list(results), pages)
    if saved.inventory and run.info.links > LARGE_RUN:
        return QuerySection(title, results, [(group, []) for group in islice(results.groups(), MOST_GROUPS)], [], pages)
    each = min(MOST_LINKS // min(results.group_count, MOST_GROUPS), MOST_LINKS_OF_GROUP)
    return QuerySection(title, results, list(results.samples(MOST_GROUPS, each)), [], pages)
