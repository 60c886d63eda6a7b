"""Notes the sources whose links were not read, so that such a run is not green."""

from collections.abc import Collection, Mapping

from linkdiver.crawl.repository import Repository
from linkdiver.model import HTML_TYPES, Cause, Coverage, Outcome, Reason


def note_unread_sources(
    coverage: Coverage, repository: Repository, outcomes: Mapping[str, Outcome], read: Collection[str]
) -> None:
    """An image among other files does no harm. An HTML page that could not be parsed is noted as on any site."""
    for url, file in repository.source_urls.items():
        if url in read or not (outcome := outcomes.get(url)):
            continue
        if outcome.reason is Reason.FINE:
            if not read:
                coverage.add(Cause.UNREAD, repository.name_of(file), why="it is not a text file")
        elif not (outcome.succeeded and outcome.content_type in HTML_TYPES):
            why = outcome.detail or ("it is over a size limit" if outcome.succeeded else outcome.reason)
            coverage.add(Cause.UNREAD, repository.name_of(file), why=why)
