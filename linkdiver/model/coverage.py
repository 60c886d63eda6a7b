"""The coverage record: what a run did not read, and why."""

from enum import Enum, auto
from typing import Self

from linkdiver.model.plural import counted


class Weight(Enum):
    """What a cause means for the run."""

    ASKED_FOR = auto()  # The user chose to leave these pages out.
    MINOR = auto()  # It is worth a note, but hides no page that we know of.
    GAP = auto()  # The run is partial, so it cannot be green.
    NO_START = auto()  # A start page gave nothing to crawl, so the run says nothing about the site.


ASKED_FOR, MINOR, GAP, NO_START = Weight

_SEE = " See {example}"
_SHELL = "The links of {pages} that only scripts fill were not seen: {why}." + _SEE
_LOOKALIKE = (
    "The HTML of {pages} is that of a made-up address, and no browser told whether it is missing: {why}." + _SEE
)
_HTML_ONLY = "Only the HTML of {pages} was read: {why}." + _SEE
_TRAP = "A trap: {pattern}. Pages checked but not crawled: {count:,}. Pass {cure}"
_SITEMAP = "The sitemap {url} could not be read ({why})."
_LOG_IN = "Pass -H or --cookies, or skip them with --exclude."
_WALL = "A bot wall kept us from {urls}, such as {url}. " + _LOG_IN
_FOR_MEMBERS = "A login kept us from {urls}, such as {url}. " + _LOG_IN
_LOGIN = "{urls}, such as {url}, led to a login despite your credentials. Renew them, or skip those with --exclude."
_ROBOTS = "robots.txt forbids {urls}, such as {url}. Pass --ignore-robots to check them, or --exclude to skip them."
_IF_TRUE = "If that is right, pass --min-pages {count}, which replaces this test."
_OTHER_BASE = (
    "{urls}, such as {url}, would name files of this folder if it lay at {base}. If it will, pass --base-url {quoted}"
)


class Cause(Enum):
    """Why something was not read, with its weight and the sentence that tells the user."""

    weight: Weight
    sentence: str

    def __new__(cls, weight: Weight, sentence: str = "") -> Self:
        cause = object.__new__(cls)
        cause._value_, cause.weight, cause.sentence = len(cls.__members__), weight, sentence
        return cause

    OWN_LIMIT = ASKED_FOR, "Pages beyond your limit were checked, but not crawled: {count:,}."

    EMPTY_FOLDER = NO_START, "{folder} holds no HTML page to check."
    START_FAILED = NO_START, "The start page {start} could not be crawled ({facts}). {advice}"
    START_NOT_HTML = NO_START, "The start page {start} is not HTML but {media_type}."
    START_AT_LOGIN = NO_START, "The start page {start} leads to a login at {login}. {advice}"
    START_IS_SHELL = NO_START, "The start page is an empty script shell, and its links were not seen: {why}." + _SEE
    START_SCRIPT_LOGIN = (
        NO_START,
        "The scripts of the start page lead to a login, and the site behind it was not seen: {why}." + _SEE,
    )

    INTERRUPTED = GAP, "The run was interrupted. Finish it with --resume."
    OUT_OF_TIME = GAP, "The run reached --max-time. Allow it more, or finish it with --resume."
    DEFAULT_LIMIT = (
        GAP,
        "The crawl reached a default limit (--max-depth {depth} or --max-pages {most}) and left pages out. "
        "Raise it, or, if they are an endless series, pass {cure}",
    )
    TRAP = GAP, _TRAP + ", or set --max-pages to crawl them all the same"
    SITEMAP = GAP, _SITEMAP
    ROBOTS_UNREADABLE = (
        GAP,
        "{origin}/robots.txt could not be read ({why}), which forbids all requests there. "
        "Mend it, or pass --ignore-robots.",
    )
    THROTTLED = GAP, "The site throttled the crawl: {count:,} of its URLs went unchecked. Try a lower --concurrency."
    OUTAGE = GAP, "The site stopped answering: {count:,} of its URLs went unchecked."
    WORKERS_DIED = GAP, "Workers kept dying on {count:,} of the site's URLs, which went unchecked."
    SHUT_OUT = GAP, "A bot wall or a login kept us from {count:,} own URLs, once even working ones met it. " + _LOG_IN
    WALL = GAP, _WALL
    FOR_MEMBERS = GAP, _FOR_MEMBERS
    LOGIN = GAP, _LOGIN
    ROBOTS = GAP, _ROBOTS
    UNREAD = GAP, "The links of {pages} could not be read: {why}." + _SEE
    NO_LINKS = GAP, "The site has {crawled} and not one link, so it may be a holding page. " + _IF_TRUE
    HALVED = GAP, "The site has {crawled}, and had {before:,} in its last complete run. " + _IF_TRUE
    TOO_FEW_PAGES = GAP, "The site has {crawled}, and --min-pages asks for {least:,}."
    MACHINE_TROUBLE = GAP, "Trouble on this machine kept {count:,} URLs from being checked: {why}."
    OFFLINE = GAP, "No external host name could be looked up, so this machine seems to be offline."
    UNKNOWN_AUTHORITY = (
        GAP,
        "The certificates of all external sites come from one authority that this machine does not know, as behind "
        "a company's proxy: {authority}. Set SSL_CERT_FILE to a file that holds its certificate.",
    )
    HTTP2_ONLY = GAP, "{count:,} of the site's URLs went unchecked, since they need HTTP/2. Allow HTTP/1.1 there."
    OTHER_BASE = GAP, _OTHER_BASE
    OTHER_ORIGIN = (
        GAP,
        "The site says that it lives at {there}, and many of its links lead there. "
        "To check them here, pass --remap {remap}",
    )
    ROWS_UNCHECKED = GAP, "{rows}, such as {url}, went unchecked ({why}). {advice}"
    SHELL_FAILED = GAP, _SHELL
    LOOKALIKE_FAILED = GAP, _LOOKALIKE
    RENDERING_FAILED = GAP, _HTML_ONLY
    ROUTES_LEFT = GAP, "Not all #/ routes of {pages} were opened: {why}." + _SEE

    ROWS_LEFT_OUT = MINOR, "Words or a pattern stand for an address in {rows}, and were not checked. See {first}"
    PARTIAL_LIST = MINOR, "The run in {name} was partial, so the old site may have more pages than were asked for."
    SUCCESSORS = MINOR, "Lost addresses with a likely successor: {count}. They are in {file}, as a redirect map."
    TRAP_OF_COPIES = MINOR, _TRAP
    NO_SITEMAP_FOUND = MINOR, _SITEMAP
    SOME_WALLED = MINOR, _WALL
    SOME_FOR_MEMBERS = MINOR, _FOR_MEMBERS
    SOME_LOGINS = MINOR, _LOGIN
    SOME_FORBIDDEN = MINOR, _ROBOTS
    ACTIONS = MINOR, "{links} looked like an action, which a run with credentials does not request. See reason:action"
    PERHAPS_OTHER_BASE = MINOR, _OTHER_BASE
    CANONICAL_BASE = MINOR, "The canonical links of {count} put this folder at {base}. If so, pass --base-url {quoted}"
    BAD_RULES = MINOR, "Of the host's redirects and rewrites, {rules} could not be used. See {first}"
    RULED_OUT = MINOR, "The host's rules send the visitors of {pages} elsewhere, so their links were not read." + _SEE
    SHELL = MINOR, _SHELL
    LOOKALIKE = MINOR, _LOOKALIKE
    HTML_ONLY = MINOR, _HTML_ONLY
    ANCHORS = (
        MINOR,
        "Anchors are missing from the HTML of {pages} with scripts, and no browser confirmed that: {why}." + _SEE,
    )
    ANCHORS_BY_HTML = MINOR, "The anchors of {pages} were judged by their HTML: scripts made none on {count}." + _SEE
    UNSETTLED = MINOR, "Links of {pages} may have been missed: {why}." + _SEE


class Coverage:
    """The exit status, the summary, the report's banner and `fixed` all follow from this record.

    >>> coverage = Coverage()
    >>> for page in "/b", "/a":
    ...     coverage.add(Cause.RENDERING_FAILED, page, why="the tab crashed")
    >>> coverage.sentences(GAP), coverage.is_complete
    (['Only the HTML of 2 pages was read: the tab crashed. See /a and others'], False)
    """

    def __init__(self) -> None:
        self._pages: dict[tuple[Cause, frozenset[tuple[str, object]]], set[str]] = {}

    def add(self, cause: Cause, *pages: str, **facts: object) -> None:
        """`facts` fill the cause's sentence. Pages with the same cause and facts share one sentence."""
        self._pages.setdefault((cause, frozenset(facts.items())), set()).update(pages)

    def pages_with(self, cause: Cause) -> set[str]:
        return {page for (each, _), pages in self._pages.items() if each is cause for page in pages}

    def change(self, old: Cause, new: Cause) -> None:
        """Gives a cause another weight, once the end of the crawl has shown how much it hid."""
        self._pages = {(new if each is old else each, facts): pages for (each, facts), pages in self._pages.items()}

    @property
    def causes(self) -> set[Cause]:
        return {cause for cause, _ in self._pages}

    @property
    def start_failed(self) -> bool:
        return any(cause.weight is NO_START for cause in self.causes)

    @property
    def is_complete(self) -> bool:
        """Whether no page was left out, by the user's choice or otherwise."""
        return all(cause.weight is MINOR for cause in self.causes)

    @property
    def is_resumable(self) -> bool:
        return not self.causes.isdisjoint((Cause.INTERRUPTED, Cause.OUT_OF_TIME))

    @property
    def doubts_the_site(self) -> bool:
        """Whether something else may have stood in for the site, so that no link can be called fixed."""
        return self.start_failed or not self.causes.isdisjoint((Cause.NO_LINKS, Cause.HALVED, Cause.TOO_FEW_PAGES))

    def sentences(self, *weights: Weight) -> list[str]:
        """In the order of `weights`, so that the first cause stands first."""
        return [
            cause.sentence.format(
                pages=counted(len(pages), "page"),
                example=min(pages, default="") + " and others" * (len(pages) > 1),
                **dict(facts),
            )
            for weight in weights
            for (cause, facts), pages in self._pages.items()
            if cause.weight is weight
        ]
