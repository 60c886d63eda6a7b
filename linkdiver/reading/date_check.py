"""The step that finds out whether a host's dates follow its pages. Many follow the article, but not the menu."""

from collections import defaultdict

from msgspec import json
from scrapy.http import Response

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.previous_outcomes import PreviousOutcomes, has_only_a_date
from linkdiver.model import Document, Reading, urls
from linkdiver.net.times import http_time
from linkdiver.store.links import links_in
from linkdiver.store.writable_run import WritableRun

URL_OF_REF = "SELECT url FROM refs WHERE id = ?"


class DateCheckStep:
    """If a page of the sample has changed without a later date, all that its host called unchanged is downloaded."""

    def __init__(self, known: PreviousOutcomes, run: WritableRun, frontier: Frontier) -> None:
        self._known, self._writer, self._frontier = known, run.writer, frontier
        self._taken_on_trust: dict[str, set[str]] = defaultdict(set)  # The keys are origins.

    async def __call__(self, reading: Reading, response: Response) -> Reading:
        if not (self._known.sample and reading.document):
            return reading
        origin = urls.origin_of(reading.url)
        if reading.unchanged and has_only_a_date(reading):
            self._taken_on_trust[origin].add(reading.url)
        elif self._known.is_sampled(reading.url, reading.need) and self._belies_its_date(reading, reading.document):
            self._known.distrusted.add(origin)
        if origin in self._known.distrusted and origin in self._taken_on_trust:
            self._frontier.request_again(self._taken_on_trust.pop(origin))
        return reading

    def _belies_its_date(self, reading: Reading, document: Document) -> bool:
        before, now = (http_time(each.last_modified) for each in (self._known.previous[reading.url], reading))
        return bool(before and now and now <= before) and self._differs(reading.url, document)

    def _differs(self, url: str, document: Document) -> bool:
        """Only links and anchors count, so a time or a token elsewhere in the page changes nothing."""
        writer = self._writer
        writer.flush()
        row = writer.db.execute("SELECT names FROM anchors WHERE target = ?", (writer.targets[url],)).fetchone()
        if not (row and (stored := writer.documents.get(url))):
            return False
        links = links_in(writer.db, stored.id)
        linked = {writer.db.execute(URL_OF_REF, (link.ref,)).fetchone()[0] + link.fragment for link in links}
        return linked != {link.url for link in document.links} or set(json.decode(row[0])) != set(document.anchors)
