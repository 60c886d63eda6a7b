"""Brings a list into a crawl: as documents whose links are its addresses, and as targets of the frontier."""

from collections import defaultdict

from linkdiver.crawl.frontier import Frontier
from linkdiver.crawl.scope import Scope
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.model import Document, Element, Kind, Links, LinkType, Need, Rewrites, type_of_target, urls
from linkdiver.model.document import Row
from linkdiver.options.lists.url_list import Listed, UrlList, document_url
from linkdiver.store.writer import Writer

TAG = "list"
ADDRESS, REDIRECT, ANY_REDIRECT = "address", "redirect", "any-redirect"  # A map may allow a temporary one.
PLAIN = Element(TAG, ADDRESS)


def _link(row: Listed) -> Row:
    """What a row expects is part of its element, so two rows with one address can have different findings."""
    if not row.expected:
        return row.href, row.url, PLAIN, row.line, row.title
    element = Element(TAG, ANY_REDIRECT if row.may_be_temporary else REDIRECT, expects=row.expected)
    return row.href, row.url, element, row.line, row.expected


def add_list(
    listed: UrlList, rewrites: Rewrites, writer: Writer, scope: Scope, frontier: Frontier, missing: MissingPages
) -> None:
    for url in [url for url, stored in writer.documents.items() if stored.kind is Kind.LIST]:
        writer.forget(url)
    for file, rows in listed.files.items():
        url, document = document_url(file), Document(Kind.LIST, Links.of(map(_link, rows)))
        writer.documents[url] = writer.add_document(url, document, listed.path_of(file))
    writer.commit()
    missing.homes = {urls.origin_of(root): root for root in listed.own_roots}
    scope.logins.update((rewrites.target(url), login) for url, login in listed.logins.items())

    def need_of(target: str) -> int:
        """An own page is read, since only its body shows a login form, a <meta refresh> or that it is missing."""
        is_own_page = scope.is_own(target) and type_of_target(target) is LinkType.PAGE
        return Need.PAGE if is_own_page else Need.STATUS

    by_need = defaultdict(list)
    for row in listed:
        target = rewrites.target(row.url)
        # Any host may redirect with a <meta refresh>, which is read along with the anchors.
        may_refresh = bool(row.expected) and not scope.is_own(target)
        by_need[need_of(target) | Need.ANCHORS * ("#" in row.url or may_refresh)].append(target)
        if row.expected and scope.is_own(target := rewrites.target(row.expected)):  # It may have another spelling.
            by_need[need_of(target)].append(target)
    for need in sorted(by_need, reverse=True):
        frontier.add_unlinked(by_need[need], need)
    # The successors of an earlier run's pages can be found only by looking through the new site.
    frontier.starts = frontier.starts[:1] if listed.is_run else []
