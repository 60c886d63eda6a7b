"""Breadth-first order: which target to request next, and what is wanted of it."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from linkdiver.crawl.page_limits import PageLimits
from linkdiver.crawl.scope import Scope
from linkdiver.crawl.target import UNLINKED, UNREACHED, Target
from linkdiver.detect.login import leads_to_login
from linkdiver.detect.traps import Traps
from linkdiver.detect.traps.trap import Trap
from linkdiver.extract.read import needs_met
from linkdiver.model import Document, Kind, Links, Need, Outcome, limits, urls
from linkdiver.options.check import Options

CRAWLING = Need.PAGE | Need.STYLESHEET | Need.SITEMAP
EVERYTHING = CRAWLING | Need.ANCHORS | Need.RENDERED
UNCRAWLED = EVERYTHING & ~Need.PAGE & ~Need.STYLESHEET
VISITS_IN_A_LOOP = 3


class Reach(NamedTuple):
    """How far a crawl got."""

    depths: dict[str, int | None]  # of each crawled document
    left_out: list[str]  # the pages that a limit kept from being crawled
    trapped: dict[str, Trap]
    sitemaps: list[str]
    pages: int
    finished: bool


class Frontier:
    """Calls `send` for each target to request, and is told each outcome through `record`.

    A depth is corrected when a shorter way turns up, so the order of the replies does not matter.
    """

    def __init__(self, options: Options, scope: Scope, send: Callable[[str], None]) -> None:
        self._options, self._scope, self._send = options, scope, send
        self._limits = PageLimits(options.max_pages, options.max_depth)
        self._traps = Traps.of(bounded=options.max_pages is not None or options.max_depth is not None)
        self._nodes: dict[str, Target] = {}
        self._steps: deque[tuple[Target, int, int, int]] = deque()
        self._start_pages: list[tuple[Target, Document]] | None = []  # Their links wait until the scope is known.
        self._external: set[Target] = set()
        self._unlinked: list[tuple[str, int]] = []
        self._to_repeat: list[str] = []
        self._sitemaps: list[str] = []
        # Whenever all else is done, this is asked which targets are needed once more, and for what.
        self.last_call: Callable[[], Iterable[tuple[str, int]]] | None = None
        self._done_at_last_call = 0
        self._begun = False
        self.starts = options.start_urls  # In a repository, the sources take their place.
        self.busy = self.done = self.pages = 0

    def adopt(self, url: str) -> bool:
        """Before `begin`: takes on a page that someone else has fetched, unless it is known. `record` it next."""
        if self._begun or url in self._nodes:
            return False
        self._nodes[url] = Target(url, EVERYTHING, Need.PAGE, hops=0, busy=True, admitted=True)
        self.busy += 1
        return True

    def begin(self) -> None:
        self._begun, sitemap, start = True, self._options.sitemap, self._options.start_urls[0]
        if sitemap == "auto":  # On a live site, robots.txt names the sitemaps.
            sitemap = start + "sitemap.xml" if self._options.folder and not self._options.sources else None
        if sitemap:
            self.add_sitemaps([urls.join(start, sitemap) or sitemap])
        for url in self.starts:
            self._start_at(url, 0)
        self._advance()

    def add_unlinked(self, targets: Iterable[str], need: int) -> None:
        """Targets that no page need link to. They wait until the links have been followed."""
        self._unlinked += [(url, need) for url in targets]

    def add_sitemaps(self, addresses: list[str]) -> None:
        self._sitemaps += (targets := list(map(self._options.rewrites.target, addresses)))
        self.add_unlinked(targets, Need.SITEMAP)

    @property
    def awaits_last_call(self) -> bool:
        return bool(self.last_call) and not self.busy and self._done_at_last_call != self.done

    def make_last_call(self) -> None:
        for url, need in self.last_call() if self.last_call else ():
            if need & ~(node := self._node(url)).wanted:
                self._steps.append((node, need, node.depth, node.hops))
        if not self._steps:
            self._done_at_last_call = self.done
        self._advance()

    def request_again(self, targets: Iterable[str]) -> None:
        """For targets whose outcomes turned out to be stale or a maintenance page's. Some may not be recorded yet."""
        self._to_repeat += targets
        self._advance()

    def need_of(self, url: str) -> int:
        """What is wanted of a target. It is asked as late as possible, when most is known of links and traps."""
        node = self._nodes[url]
        if node.need & Need.PAGE and not (node.vouched_for or node.is_start):
            node.vouched_for = self._traps.admits(url)
            self._limits.extra_depth = len(self._traps.suspects)
            if not node.vouched_for:
                node.allowed = UNCRAWLED
                self._limits.revoke(node)
        return node.need | self._traps.need_for(url) if node.need & Need.PAGE else node.need

    def record(self, outcome: Outcome, document: Document | None) -> None:
        node = self._nodes[outcome.url]
        node.busy, node.visits, node.location = False, node.visits + 1, None
        self.busy, self.done = self.busy - 1, self.done + 1
        has_body = outcome.succeeded and not outcome.location
        node.met = needs_met(outcome.need, outcome.content_type or "") if has_body else EVERYTHING
        if outcome.leads_on:
            self._redirect(node, outcome.leads_on)
        elif document:
            self._read(node, document, crawled=document.kind is not Kind.PAGE or bool(outcome.need & Need.PAGE))
        if node.admitted and node.kind is not Kind.PAGE and node.has_met_page:
            self._limits.revoke(node)
        self._consider(node)
        self._advance()

    def close(self) -> Reach:
        """Lets go of the nodes, whose memory the judging of a large site needs."""
        nodes, self._nodes = self._nodes, {}
        depths = {url: node.depth if node.depth < UNLINKED else None for url, node in nodes.items() if node.kind}
        for node in nodes.values():
            node.pages = node.imports = ()
        finished = self._start_pages is None and not self.busy and not self.awaits_last_call
        return Reach(depths, self._limits.left_out(), self._traps.caught, self._sitemaps, self.pages, finished)

    def _node(self, url: str) -> Target:
        node = self._nodes.get(url)
        if not node:
            node = self._nodes[url] = Target(url, self._allowed(url))
        return node

    def _allowed(self, url: str) -> int | None:
        if self._scope.reason_to_skip(url):
            return None
        return EVERYTHING if self._scope.crawls(url) else UNCRAWLED

    def _start_at(self, url: str, hops: int) -> None:
        node = self._node(url)
        if not node.is_start and node.allowed is not None:
            node.is_start, node.allowed = True, EVERYTHING
            self._steps.append((node, Need.PAGE, 0, hops))

    def _redirect(self, node: Target, location: str) -> None:
        url = self._options.rewrites.hop(location)
        if node.is_start and not leads_to_login(node.url, url):
            self._scope.move_start(node.url, url)
            self._start_at(url, node.hops + 1)
        node.location = following = self._node(url)
        self._steps.append((following, node.wanted, node.depth, node.hops + 1))
        for _ in range(limits.REDIRECTS):
            if following is node:
                # What looks like a loop may only be waiting for a cookie that one of its hops has just set.
                if node.location.visits < VISITS_IN_A_LOOP and not node.location.busy:
                    self._request(node.location)
                break
            following = following.location or following

    def _read(self, node: Target, document: Document, crawled: bool) -> None:
        if crawled:
            self.pages += document.kind is Kind.PAGE and not node.kind
            node.kind = document.kind
        if self._start_pages is not None:
            if node.is_start and document.refresh and document.refresh.startswith(urls.origin_of(node.url) + "/"):
                self._scope.move_start(None, document.refresh.partition("#")[0])
            self._start_pages.append((node, replace(document, links=Links(), anchors=[])))
        else:
            self._follow(node, document)

    def _follow(self, node: Target, document: Document) -> None:
        nodes, pages, imports = self._nodes, [], []
        if node.kind is Kind.PAGE and not self._options.folder:
            self._traps.learn(node.url, document, nodes.__contains__)
        for url, need in document.outlinks.items():
            outlink = nodes.get(url) or self._node(url)
            if need & Need.PAGE:
                pages.append(outlink)
                depth, hops = node.depth + 1, 0
            elif need & CRAWLING:
                imports.append(outlink)
                depth, hops = node.depth, 0 if node.kind is Kind.PAGE else node.hops + 1
            else:
                depth, hops = UNREACHED, 0
            if depth < outlink.depth or need & ~outlink.wanted or hops < outlink.hops:
                self._steps.append((outlink, need, depth, hops))
        node.pages, node.imports = tuple(pages), tuple(imports)
        if document.refresh:
            node.refresh = self._node(self._options.rewrites.target(document.refresh))
            self._pass_on_anchors(node)

    def _pass_on_anchors(self, node: Target) -> None:
        if node.refresh and node.wanted & Need.ANCHORS:
            self._steps.append((node.refresh, Need.ANCHORS, UNREACHED, node.hops + 1))

    def _reach(self, node: Target, need: int, depth: int, hops: int) -> None:
        """Notes one more way to a target, and passes on whatever that improves."""
        if depth >= node.depth and not need & ~node.wanted and hops >= node.hops:
            return
        node.wanted, node.hops = node.wanted | need, min(node.hops, hops)
        if depth < node.depth:
            node.depth = depth
            self._steps.extend((page, Need.STATUS, depth + 1, page.hops) for page in node.pages)
            self._steps.extend((imported, Need.STATUS, depth, imported.hops) for imported in node.imports)
        if node.location:
            self._steps.append((node.location, node.wanted, node.depth, node.hops + 1))
        self._pass_on_anchors(node)
        self._consider(node)

    def _consider(self, node: Target) -> None:
        if node.allowed is None or node.hops > limits.REDIRECTS:
            return
        applies = node.wanted & node.allowed & Need.PAGE and not node.admitted and not node.has_met_page
        if applies and self._limits.holds_back(node):
            return
        if self._limits.in_rounds and not node.visits and not self._scope.is_own(node.url):
            self._external.add(node)  # External targets come last, where they cannot hold up a round.
        else:
            self._request_if_needed(node)

    def _request_if_needed(self, node: Target) -> None:
        if not node.busy and (node.met is None or node.need & ~node.met):
            self._request(node)

    def _request(self, node: Target) -> None:
        node.busy, self.busy = True, self.busy + 1
        if node.admitted and not node.vouched_for:
            self._traps.foresee(node.url)
        self._send(node.url)

    def _advance(self) -> None:
        while True:
            while self._steps:
                self._reach(*self._steps.popleft())
            if self.busy or not self._begun or not self._next_round():
                return

    def _next_round(self) -> bool:
        """With nothing in flight, starts what has been waiting for that. False if nothing has."""
        if self._to_repeat:
            while self._to_repeat:
                node = self._nodes[self._to_repeat.pop()]
                node.met = None
                self._consider(node)
        elif self._start_pages is not None:
            start_pages, self._start_pages = self._start_pages, None
            for node, document in start_pages:
                self._follow(node, document)
        elif level := self._limits.admit_next_level():
            for node in level:
                self._request_if_needed(node)
        elif self._unlinked:
            for url, need in self._unlinked:
                node = self._node(url)
                if node.allowed is not None:
                    node.vouched_for = True  # A file is a page even if its path looks like a trap.
                    node.allowed |= need
                    self._steps.append((node, need, UNLINKED, 0))
            self._unlinked.clear()
        elif suspects := self._traps.release():
            for node in map(self._nodes.__getitem__, suspects):
                node.allowed = EVERYTHING
                self._consider(node)
        elif rest := self._limits.turn_away_waiting() | self._external:  # These are checked, but not crawled.
            self._external = set()
            for node in sorted(rest, key=lambda node: node.url):
                self._request_if_needed(node)
        else:
            return False
        return True
