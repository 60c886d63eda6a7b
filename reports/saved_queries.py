"""The report's saved queries: the user's own, and those that every report has."""

from collections.abc import Iterator
from typing import NamedTuple

from linkdiver.query import Group, LinkRecord, Results, parse
from linkdiver.store.run import Run

DEFAULTS = {
    "Broken by page": "verdict:broken not:state:ignored,fixed { page sort:size-desc }",
    "Moved links": "reason:moved { url sort:size-desc }",
    "External hosts": "internal:false ^https?: { host sort:size-desc }",
    "Content types": "{ content_type sort:size-desc }",
}
MOST_GROUPS = 50
MOST_LINKS = 250  # of one query, shared among its groups
MOST_LINKS_OF_GROUP = 20


class Answer(NamedTuple):
    title: str
    results: Results
    groups: list[tuple[Group, list[LinkRecord]]]  # the first few, each with its first few links
    links: list[LinkRecord]  # the first few, if the query does not group


def answers(run: Run) -> Iterator[Answer]:
    """The user's queries come first, and replace defaults of the same title. A default shows only if it matches."""
    defaults = {title: text for title, text in DEFAULTS.items() if title not in run.info.queries}
    for title, text in (run.info.queries | defaults).items():
        results = Results(run, parse(text), limit=MOST_LINKS)
        if title in defaults and not results.count:
            continue
        if results.group_count:
            each = min(MOST_LINKS // min(results.group_count, MOST_GROUPS), MOST_LINKS_OF_GROUP)
            yield Answer(title, results, list(results.samples(MOST_GROUPS, each)), [])
        else:
            yield Answer(title, results, [], list(results))
