"""The step that keeps the links of a list's pages out of the check."""

from dataclasses import replace as changed

from msgspec.structs import replace
from scrapy.http import Response

from linkdiver.crawl.scope import Scope
from linkdiver.detect.successor import name_of
from linkdiver.model import Links, LinkType, Need, Reading, type_of_target
from linkdiver.options.check import Options


class ListedPageStep:
    """A page leads on only by its <meta refresh>, or to what could be the successor of an earlier run's address."""

    def __init__(self, options: Options, scope: Scope) -> None:
        self._scope, self._rewrites = scope, options.rewrites
        self._names = {name_of(row.url) for row in options.listed} if options.listed and options.listed.is_run else None

    async def __call__(self, reading: Reading, response: Response) -> Reading:
        if reading.unchanged or not (document := reading.document):
            return reading
        outlinks = {self._rewrites.target(document.refresh): Need.PAGE} if document.refresh else {}
        if self._names and reading.need & Need.PAGE:
            self._scope.learn(reading.url, document)  # It must see which links log out or change something.
            for url, need in document.outlinks.items():
                if self._scope.is_own(url) and not self._scope.reason_to_skip(url):
                    if need & Need.PAGE and type_of_target(url) is LinkType.PAGE:
                        outlinks[url] = Need.PAGE
                    elif name_of(url) in self._names:
                        outlinks[url] = Need.STATUS
        return replace(reading, document=changed(document, links=Links(), outlinks=outlinks))
