"""What a browser made of a page, and the document that follows from it."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain
from typing import TYPE_CHECKING, Self

from linkdiver.detect.few_words import WORDS_IN_A_SHELL, WORDS_WHILE_LOADING
from linkdiver.detect.login import is_wall
from linkdiver.detect.writing import Intent
from linkdiver.model import Capture, Document, LinkType, PlacedLink, Reason, Role
from linkdiver.model.sought_link import SoughtLink
from linkdiver.model.version import Version

if TYPE_CHECKING:
    from linkdiver.browser.render.hash_routes import HashRouteCrawl
    from linkdiver.browser.render.snapshot import Snapshot

# How a rendered link is recognised in the HTML, best first.
LIKENESSES: tuple[Callable[[PlacedLink], Hashable], ...] = (
    lambda link: (link.href, link.element.tag, link.element.attribute, link.text),
    lambda link: (link.href, link.element.tag.partition("/")[0], link.element.attribute),
    lambda link: (link.url, link.element.tag.partition("/")[0], link.element.attribute),  # a script made it absolute
)
NEEDED_TO_DRAW = (LinkType.SCRIPT, LinkType.OTHER)
DIGITS = re.compile(r"[0-9]+")  # clocks and counters differ from one visit to the next


class Extra(Enum):
    """What is wanted of a page besides its links and anchors."""

    DETAIL = auto()  # each element's source, and a screenshot
    HASH_ROUTES = auto()


Wanted = Extra | SoughtLink | None  # A sought link asks for DETAIL, with a screenshot that shows that link.


class NotRendered(Exception):
    """The browser could not show a page. The message says why, and nothing about the page's links follows from it."""


class NoBrowser(NotRendered):
    """There is no browser, or it does not start, so no other page will be shown either."""


@dataclass
class View:
    snapshot: "Snapshot | None" = None  # None if the page sent its visitor on
    departure: PlacedLink | None = None  # where to; with a snapshot: a download, or a way round and back
    failed: list[PlacedLink] = field(default_factory=list)  # the page's requests that got no answer, or an error
    errors: set[str] = field(default_factory=set)  # those that no script caught
    is_settled: bool = True
    # Data that we refused it or could not get, with the reason; None where the browser blocked the request.
    unanswered: dict[str, Reason | None] = field(default_factory=dict)
    refused_posts: dict[str, Intent] = field(default_factory=dict)  # by address, if a script waits for the reply
    screenshot: bytes | None = None
    routes: "HashRouteCrawl | None" = None  # of its hash routes
    inputs: dict[str, Version] | None = None  # the scripts and data that it loaded, if each can be asked for again

    @classmethod
    def of(cls, capture: Capture) -> Self:
        from linkdiver.browser.render.snapshot import Snapshot

        snapshot = Snapshot(capture.url, capture.url, capture.document, capture.links, [], None)  # type: ignore[arg-type]
        return cls(snapshot, screenshot=capture.screenshot)

    @property
    def leads_on(self) -> str | None:
        """Where the page sent its visitor, if the crawl can follow with a plain request."""
        departure = None if self.snapshot else self.departure
        return departure.url if departure and departure.element.role is Role.PLAIN else None

    @property
    def pieces(self) -> list[str]:
        """What a visitor sees, and can click."""
        if not (snapshot := self.snapshot):
            return [self.leads_on or ""]
        hrefs = (link.href for link in snapshot.links if link.element.visible)
        return [DIGITS.sub("", piece) for piece in (snapshot.document.title or "", *snapshot.texts, *hrefs)]

    @property
    def is_sparse(self) -> bool:
        """Whether it shows next to nothing besides its menus."""
        if not (shown := self.snapshot):
            return True
        in_links = sum(len(link.text.split()) for link in shown.links if link.element.visible)
        return shown.document.is_shell or sum(len(text.split()) for text in shown.texts) - in_links < WORDS_IN_A_SHELL

    @property
    def is_placeholder(self) -> bool:
        shown = self.snapshot
        return not shown or (shown.document.is_shell and len(" ".join(shown.texts).split()) <= WORDS_WHILE_LOADING)

    def is_login(self, has_credentials: bool) -> bool:
        if not (shown := self.snapshot):
            return False
        onward = (link.url.partition("#")[0] for link in shown.links if link.element.navigates)
        return is_wall(shown.url, shown.document.is_login, onward, has_credentials)

    @property
    def lacks(self) -> list[str]:
        """The scripts and the data that it asked for in vain."""
        needed = (link for link in self.failed if link.element.type in NEEDED_TO_DRAW)
        return [link.url for link in needed if link.element.role is not Role.GUESS]

    @property
    def troubles(self) -> set[str]:
        return {*self.lacks, *self.errors}

    @property
    def is_blank(self) -> bool:
        shown = self.snapshot
        return bool(shown and not any(shown.texts) and not any(link.element.visible for link in shown.links))

    @property
    def is_empty(self) -> bool:
        """Whether the scripts seem to have failed: it is still a shell, and they met trouble or drew nothing."""
        is_shell = (
            self.snapshot and self.snapshot.document.is_shell and not (self.routes and self.routes.saw_other_views)
        )
        return bool(is_shell and (self.is_blank or self.troubles or not self.is_settled))

    def links(self, written: list[PlacedLink], keep_removed: bool, is_shell: bool) -> list[PlacedLink]:
        """The page's links, with the lines of those that are in the HTML; then its failed requests."""
        further, failed = (self.routes.links, self.routes.failed) if self.routes else ([], [])
        if self.snapshot:
            links, removed = with_lines(self.snapshot.links + further, written)
            links = list(map(self.routes.marked, links)) if self.routes else links
            links += (link for link in removed if _is_header(link))
            if keep_removed:
                removed = [link for link in removed if not _is_header(link)]
                links += map(_as_guess, removed)  # a visitor with scripts never meets them
        else:
            links = written
        known = {link.url.partition("#")[0] for link in links if link.element.role is not Role.GUESS}
        # A page that has its content without scripts can do without their data.
        failed = [
            link if is_shell or link.element.type is not LinkType.OTHER else _as_guess(link)
            for link in failed or self.failed
        ]
        requests = filter(None, [*failed, self.departure])
        return links + [link for link in requests if link.url.partition("#")[0] not in known]

    def describe(self, static: Document) -> Document:
        """All of the document but its links."""
        if not self.snapshot:
            return replace(static, refresh=static.refresh or self.leads_on)
        shown = self.snapshot.document
        of_views, logins = (
            (self.routes.anchors.values(), self.routes.logins) if self.routes else ([shown.anchors], shown.logins)
        )
        anchors = list(dict.fromkeys(chain(static.anchors, *of_views)))
        logins, noindex = static.logins | logins, static.noindex or shown.noindex
        shown = shown if shown.policy.upgrades else replace(shown, policy=static.policy)  # It saw no headers.
        shown.referrer_policies = static.referrer_policies | shown.referrer_policies
        return replace(shown, anchors=anchors, logins=logins, noindex=noindex, has_scripts=static.has_scripts)


def with_lines(rendered: list[PlacedLink], written: list[PlacedLink]) -> tuple[list[PlacedLink], list[PlacedLink]]:
    """The rendered links, each with the line of its like among the written ones; and the written ones left over."""
    lined, left = list(rendered), dict(enumerate(written))
    for likeness in LIKENESSES:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for index, link in left.items():
            waiting[likeness(link)].append(index)
        for index, link in enumerate(lined):
            if link.line is None and (alike := waiting.get(likeness(link))):
                lined[index] = link._replace(line=left.pop(alike.popleft()).line)
    return lined, list(left.values())


def _is_header(link: PlacedLink) -> bool:
    return link.element.tag.startswith("header/")


def _as_guess(link: PlacedLink) -> PlacedLink:
    """The same link, made hidden and at worst a warning."""
    role = Role.GUESS if link.element.role is Role.PLAIN else link.element.role
    return link._replace(element=link.element._replace(role=role, visible=False))
