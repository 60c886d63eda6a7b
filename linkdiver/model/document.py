"""A parsed page, stylesheet, sitemap, feed, manifest or PDF, and the links in it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple, Self, TypeVar

from linkdiver.model.columns import NO_COLUMNS, Columns, unpack, whole_urls
from linkdiver.model.link_type import LinkType, type_of_target
from linkdiver.model.policy import Policy

Likeness = tuple[int, int]  # see `detect.soft_404.likeness`
Key = TypeVar("Key", bound=Hashable)


class Kind(StrEnum):
    # These choose a source's reader. What it reads is a page.
    MARKDOWN = auto()
    MKDOCS = auto()
    MDX = auto()
    NOTEBOOK = auto()
    RST = auto()
    ASCIIDOC = auto()
    PLAIN_TEXT = auto()
    HTML_TEMPLATE = auto()

    PAGE = auto()
    STYLESHEET = auto()
    SITEMAP = auto()
    FEED = auto()
    MANIFEST = auto()
    PDF = auto()
    LIST = auto()


class Role(StrEnum):
    """How far a link's fate follows its target's."""

    PLAIN = auto()
    GUESS = auto()  # no browser requests it of its own accord, so it is at worst a warning
    NOT_A_GET = auto()
    UNREADABLE = auto()  # it stands for data in the page, such as JSON-LD, that could not be read
    MIXED = auto()  # an http resource that browsers block on an https page
    IGNORED = auto()  # its markup asks link checkers to leave it alone
    EMPTY = auto()  # its attribute holds nothing
    NO_MAP = auto()  # a `usemap` that names no map
    EXAMPLE = auto()  # a hyperlink to localhost whose text says so
    ACTION = auto()  # its markup shows that following it may change something
    CONFIRMED = auto()  # it asks "Are you sure?", so the request for its target is itself the action
    NO_ROUTE = auto()  # it names a hash route for which the app shows its "not found" view


class Need:
    """What is wanted of a target's body, as bits. Plain ints, because enum flags are too slow to use per link."""

    STATUS = 0
    ANCHORS = 1
    STYLESHEET = 2
    PAGE = 4
    SITEMAP = 8
    RENDERED = 16  # as a browser shows it, once its scripts have run
    BODY = 32  # whatever it is, for one of our own components
    LIKENESS = 64  # to compare it with the page that its host gives for a missing one, or with others in a trap
    ANEW = 128  # downloaded, whatever an earlier run has of it
    LOOKALIKE = 256  # its view, to tell whether it is missing, since its HTML is that of every path
    LOADED = 512  # as a page asks for an image or a script, since a host may give other requests a viewer
    HASHES = 1024  # for a link with `integrity`
    IDS = 2048  # of an SVG file, for a <use>
    USABILITY = LOADED | HASHES | IDS
    MANIFEST = 4096
    FILE_LINKS = 8192  # its links, if it is a feed or a PDF; unlike PAGE, this counts against no limit
    FILE_ANCHORS = 16384  # its pages and named destinations, if it is a PDF
    UPGRADED = 32768  # of a stylesheet: a page with upgrade-insecure-requests uses it


class Element(NamedTuple):
    """What the markup says about a link. Thousands of links share one."""

    tag: str
    attribute: str
    type: LinkType | None = None  # None where only the target can tell
    role: Role = Role.PLAIN
    visible: bool = True
    expects: str = ""  # words of `content.Expects`, and the hashes of its `integrity`

    @property
    def navigates(self) -> bool:
        """Whether the target is shown as a page, so that a fragment names a place in it."""
        return self.type in (None, LinkType.PAGE, LinkType.FRAME) and self.role is not Role.IGNORED

    @property
    def may_act(self) -> bool:
        """Whether the markup suggests that a request for the target changes something."""
        is_control = self.type is LinkType.FORM or self.attribute == "onclick"
        return is_control or self.role in (Role.ACTION, Role.CONFIRMED)


@lru_cache(1024)
def shared_element(
    tag: str, attribute: str, type: LinkType | None, role: Role, visible: bool, expects: str = ""
) -> Element:
    """One object for equal elements, which makes them cheap to keep and to compare."""
    return Element(tag, attribute, type, role, visible, expects)


Row = tuple[str, str, Element, int | None, str]  # of a link: its href, URL, element, line and text


class PageLink(NamedTuple):
    """One occurrence of a URL on a page."""

    href: str  # as written
    url: str  # absolute, with its fragment; as written if it cannot be parsed
    tag: str  # `a`, `link/stylesheet`, `css`, …
    attribute: str
    type: LinkType  # from the element, else from the extension
    line: int | None
    text: str
    visible: bool  # false where the markup itself hides the element


def numbered(values: Iterable[Key]) -> tuple[list[Key], list[int]]:
    """The different values, and the place of each value among them.

    >>> numbered("abba")
    (['a', 'b'], [0, 1, 1, 0])
    """
    places: dict[Key, int] = defaultdict(count().__next__)
    numbers = list(map(places.__getitem__, values))
    return list(places), numbers


@dataclass(slots=True, frozen=True)
class Links:
    """A document's links. An object for each of a million links would cost more than the crawl, so there is none."""

    # The first two have one value for each different ref, and `elements` has each different element.
    ref_urls: Sequence[str] = ()
    ref_elements: Sequence[int] = ()
    elements: Sequence[Element] = ()
    refs: Sequence[int] = ()  # This has each link's place in the first two.
    columns: Columns = NO_COLUMNS

    @classmethod
    def of(cls, rows: Iterable[Row]) -> Self:
        """Each ref has its whole URL."""
        if not (columns := list(zip(*rows, strict=True))):
            return cls()
        hrefs, urls, elements, lines, texts = columns
        return cls.of_refs(*numbered(zip(urls, elements, strict=True)), Columns.of((), lines, texts, hrefs))

    @classmethod
    def of_refs(cls, refs: Sequence[tuple[Any, ...]], numbers: Sequence[int], columns: Columns) -> Self:
        """Each ref begins with its URL and its element."""
        elements, ref_elements = numbered(map(itemgetter(1), refs))
        return cls(list(map(itemgetter(0), refs)), ref_elements, elements, numbers, columns)

    def __len__(self) -> int:
        return len(self.refs)

    def different_refs(self) -> Iterator[tuple[str, Element]]:
        """A URL here may end at its "#"."""
        return zip(self.ref_urls, map(self.elements.__getitem__, self.ref_elements), strict=True)

    def rows(self) -> Iterator[Row]:
        fragments, lines, texts, hrefs = self.columns
        urls = whole_urls(map(self.ref_urls.__getitem__, self.refs), fragments)
        elements = (self.elements[self.ref_elements[ref]] for ref in self.refs)
        return zip(unpack(hrefs), urls, elements, unpack(lines), unpack(texts), strict=True)

    def __iter__(self) -> Iterator[PageLink]:
        for href, url, (tag, attribute, link_type, _, visible, _), line, text in self.rows():
            link_type = link_type or type_of_target(url.partition("#")[0])
            yield PageLink(href, url, tag, attribute, link_type, line, text, visible)


@dataclass(slots=True)
class Document:
    kind: Kind
    links: Links = field(default_factory=Links)
    outlinks: dict[str, int] = field(default_factory=dict)  # each target to request, with the Need that its links have
    logins: dict[str, str] = field(default_factory=dict)  # Authorization headers, from links that hold a password
    title: str | None = None
    encoding: str = "UTF-8"
    policy: Policy = Policy()  # noqa: RUF009
    anchors: list[str] = field(default_factory=list)
    refresh: str | None = None  # where an instant <meta refresh> sends the visitor
    canonical: str | None = None
    noindex: bool = False
    referrer_policies: dict[str, str] = field(default_factory=dict)  # see `model.referrer_policy`
    has_scripts: bool = False
    likeness: Likeness | None = None
    is_shell: bool = False  # it has scripts, and next to nothing without them
    is_login: bool = False  # it asks for a password, and is there for little else
