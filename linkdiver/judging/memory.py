"""What a run leaves for the next one to compare with: its tables `history` and `holders`."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from linkdiver.model import Element, LinkType, Reason
from linkdiver.store.holding import pages_holding
from linkdiver.store.links import links_by_id
from linkdiver.store.run import Run

URLS_WHERE = "SELECT url FROM findings JOIN refs ON id = ref WHERE "


def address_of(url: str) -> str:
    return url.partition("#")[0]


def problem_url(url: str, reason: str) -> str:
    """A missing page is one problem, whatever fragments its links have.

    >>> problem_url("https://a.test/b#c", "not-found"), problem_url("https://a.test/b#c", "missing-anchor")
    ('https://a.test/b', 'https://a.test/b#c')
    """
    return url if reason == Reason.MISSING_ANCHOR else address_of(url)


@dataclass
class Record:
    """A row of `history`."""

    url: str
    first_seen: str | None = None
    troubled_since: str | None = None
    troubled_runs: int = 0


class Holder(NamedTuple):
    """A row of `holders`."""

    url: str
    page: str
    file: str | None
    tag: str
    attribute: str
    type: str | None
    link: int | None
    line: int | None = None
    href: str | None = None
    text: str | None = None

    @property
    def element(self) -> Element:
        return Element(self.tag, self.attribute, LinkType(self.type) if self.type else None)


@dataclass
class Memory:
    """The rows about one address: a record for the page itself, or for each of its missing anchors."""

    records: dict[str, Record] = field(default_factory=dict)
    holders: list[Holder] = field(default_factory=list)
    ignored: set[tuple[str, str]] = field(default_factory=set)  # the URL and the page of each link that was ignored

    def first_seen(self, url: str) -> str | None:
        """Since when a link with this URL has been broken, if it has."""
        record = self.records.get(self._record_url(url))
        return record.first_seen if record else None

    def holders_of(self, record_url: str) -> list[Holder]:
        return self._by_record.get(record_url, [])

    def was_told(self, holder: Holder) -> bool:
        """Nobody was told of an ignored link, so it is new once the ignore has ended."""
        return (holder.url, holder.page) not in self.ignored

    def pages_that_held(self, url: str, problem: str) -> set[str]:
        """The pages that were known to have a broken link with this URL, or another to the same missing page."""
        return self._known_pages.get(self._record_url(url) if url != problem else url, set())

    def _record_url(self, url: str) -> str:
        return url if url in self.records else address_of(url)

    @cached_property
    def _by_record(self) -> dict[str, list[Holder]]:
        holders = defaultdict(list)
        for holder in self.holders:
            holders[self._record_url(holder.url)].append(holder)
        return holders

    @cached_property
    def _known_pages(self) -> dict[str, set[str]]:
        pages = defaultdict(set)
        for holder in self.holders:
            if self.first_seen(holder.url) and self.was_told(holder):
                pages[holder.url].add(holder.page)
                pages[self._record_url(holder.url)].add(holder.page)
        return pages


def spelled_out(run: Run, holders: list[Holder]) -> list[Holder]:
    """A run's holders with what their links say, so that they can outlive that run."""
    links = {link.id: link for link in links_by_id(run.db, {each.link for each in holders if each.link})}
    return [
        each._replace(link=None, line=link.line, href=link.href, text=link.text)
        if (link := links.get(each.link or 0))
        else each
        for each in holders
    ]


def recall(run: Run) -> dict[str, Memory]:
    """What a run remembers of each address."""
    memories: dict[str, Memory] = defaultdict(Memory)
    # Runs of earlier versions have a record for each fragment of a missing page, and the oldest stands for them all.
    missing = {url for (url,) in run.db.execute(URLS_WHERE + "verdict = 'broken' AND reason != 'missing-anchor'")}
    for url, first_seen, *trouble in run.db.execute("SELECT * FROM history ORDER BY first_seen IS NULL, first_seen"):
        problem = url if first_seen and url not in missing else address_of(url)
        memories[address_of(url)].records.setdefault(problem, Record(problem, first_seen, *trouble))
    for holder in map(Holder._make, run.db.execute("SELECT * FROM holders")):
        memories[address_of(holder.url)].holders.append(holder)
    ignored = dict(run.db.execute("SELECT id, url FROM findings JOIN refs ON id = ref WHERE state = 'ignored'"))
    for ref, pages in pages_holding(run.db, [ref for ref in ignored if address_of(ignored[ref]) in memories]).items():
        memories[address_of(ignored[ref])].ignored.update((ignored[ref], page) for page in pages)
    return dict(memories)
