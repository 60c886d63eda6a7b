"""The report's saved queries: the user's own, and those that every report has."""

from itertools import islice
from typing import NamedTuple

from linkdiver.query import Group, LinkRecord, Results, parse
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


DEFAULTS = {
    "Broken by page": SavedQuery("verdict:broken not:state:ignored,fixed { page sort:size-desc }", True),
    "Moved links": SavedQuery("reason:moved { url sort:size-desc }", True),
    "External hosts": SavedQuery("internal:false not:reason:scheme,invalid-url { host sort:size-desc }", True, True),
    "Content types": SavedQuery("{ content_type sort:size-desc }", True, True),
}


class QuerySection(NamedTuple):
    title: str
    results: Results
    groups: list[tuple[Group, list[LinkRecord]]]  # the first few, each with its first few links
    links: list[LinkRecord]  # the first few, if the query does not group
    pages: set[int] | None  # the documents where it matches, if it can limit the sitemap


def answers(run: Run) -> list[QuerySection]:
    """The user's queries come first, and replace defaults of the same title."""
    queries = {title: SavedQuery(text) for title, text in run.info.queries.items()}
    queries |= {title: saved for title, saved in DEFAULTS.items() if title not in queries}
    return [answer for title, saved in queries.items() if (answer := _answer(run, title, saved))]


def _answer(run: Run, title: str, saved: SavedQuery) -> QuerySection | None:
    results = Results(run, parse(saved.text), limit=MOST_LINKS)
    if not results.count:
        return None if saved.hide_if_empty else QuerySection(title, results, [], [], set())
    pages = None if saved.inventory else results.documents()
    if not results.group_count:
        return QuerySection(title, results, [], list(results), pages)
    if saved.inventory and run.info.links > LARGE_RUN:
        return QuerySection(title, results, [(group, []) for group in islice(results.groups(), MOST_GROUPS)], [], pages)
    each = min(MOST_LINKS // min(results.group_count, MOST_GROUPS), MOST_LINKS_OF_GROUP)
    return QuerySection(title, results, list(results.samples(MOST_GROUPS, each)), [], pages)
