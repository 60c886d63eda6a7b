"""What differs between two runs of a site, path by path."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from linkdiver.model import HTML_TYPES, Reason
from linkdiver.model.urls import origin_of
from linkdiver.query.change_record import Change, ChangeRecord
from linkdiver.query.site_paths import loosely, matching_bases
from linkdiver.query.snapshot import Entry, Snapshot
from linkdiver.store.run import Run


class Side(NamedTuple):
    snapshot: Snapshot
    entries: dict[str, Entry]  # by path


class Comparison:
    """`changes` is sorted by path."""

    def __init__(self, old: Run, new: Run) -> None:
        self.old, self.new = before, after = Snapshot(old), Snapshot(new)
        before.base, after.base = matching_bases((before.start, after.start), before.whole_paths(), after.whole_paths())
        self._old, self._new = Side(before, before.by_path()), Side(after, after.by_path())
        # Only a host decides whether about.html is served as /about, so that is no change from a folder to a live site.
        self._is_loose = bool(old.info.folder) != bool(new.info.folder)
        if self._is_loose:
            _respell(*((self._old, self._new) if old.info.folder else (self._new, self._old)))
        self._unreached = _unreached(self._new, self._old), _unreached(self._old, self._new)
        paths = sorted(self._old.entries.keys() | self._new.entries.keys())
        self.changes = [record for path in paths for record in self._changes_at(path)]
        self.unreached = sum(record.change is Change.UNREACHED for record in self.changes)

    @property
    def gaps(self) -> list[str]:
        """Why either run is partial, as sentences."""
        return [f"{name} run: {gap}" for name, each in (("Old", self.old), ("New", self.new)) for gap in each.info.gaps]

    @property
    def notes(self) -> list[str]:
        if self.old.base == self.new.base:
            return []
        return [f"Paths begin at {self.old.base} in the old run, and at {self.new.base} in the new one."]

    def _changes_at(self, path: str) -> Iterator[ChangeRecord]:
        old, new = self._old.entries.get(path), self._new.entries.get(path)
        for change, before, after in self._differences(path, old, new):
            yield ChangeRecord(path, change, before, after, old and old.url, new and new.url)

    def _differences(
        self, path: str, old: Entry | None, new: Entry | None
    ) -> Iterator[tuple[Change, str | bool | None, str | bool | None]]:
        if old and (why := self._unreached[1].get(path)):
            yield Change.UNREACHED, old.title, f"not read: {why}"
        elif new and (why := self._unreached[0].get(path)):
            yield Change.UNREACHED, f"not read: {why}", new.title
        elif old and new:
            if old.is_answered and new.is_answered and not self._is_same_answer(old, new):
                yield Change.STATUS, _answer(old, new, self.old), _answer(new, old, self.new)
            elif old.is_page and new.is_page:
                if old.noindex != new.noindex:
                    yield Change.NOINDEX, bool(old.noindex), bool(new.noindex)
                if not self._is_same_place(old.canonical, new.canonical):
                    yield Change.CANONICAL, old.canonical, new.canonical
                if (old.title or "") != (new.title or ""):
                    yield Change.TITLE, old.title, new.title
        elif old and old.is_page:
            yield Change.REMOVED, old.title, None
        elif new and new.is_page:
            yield Change.ADDED, None, new.title

    def _is_same_answer(self, old: Entry, new: Entry) -> bool:
        if old.succeeded and new.succeeded:
            return _sort_of(old) == _sort_of(new)
        if self._is_loose and _is_served(old, self.old) and _is_served(new, self.new):
            return True
        if not (old.status or new.status):
            return old.reason == new.reason
        return old.status == new.status and self._is_same_place(old.redirect, new.redirect)

    def _is_same_place(self, old: str | None, new: str | None) -> bool:
        """Whether both name one address, or each names the same path of its own site."""
        if old == new or not (old and new):
            return old == new
        if self.old.origin == self.new.origin and origin_of(old) != origin_of(new):
            return False  # The site has not moved, so nothing explains another scheme or a www.
        before, after = self.old.path_of(old), self.new.path_of(new)
        return before == after or (self._is_loose and loosely(before) == loosely(after))


def _is_served(entry: Entry, snapshot: Snapshot) -> bool:
    """Whether it works, or only redirects to the host's own spelling of the same file."""
    if not entry.redirect:
        return entry.succeeded
    return loosely(snapshot.path_of(entry.url)) == loosely(snapshot.path_of(entry.redirect))


def _sort_of(entry: Entry) -> str:
    """What a successful reply is."""
    if entry.reason == Reason.SOFT_404:
        return entry.reason
    return "page" if entry.is_page or entry.content_type in HTML_TYPES else "file"


def _answer(entry: Entry, other: Entry, snapshot: Snapshot) -> str:
    """As in `404`, `301 to /new` or `timeout`. Two successes are told apart by what they are."""
    if entry.redirect:
        rest = entry.redirect.removeprefix(snapshot.origin + snapshot.base)
        return f"{entry.status} to {rest if rest == entry.redirect else f'/{rest}'}"
    if entry.succeeded and (other.succeeded or entry.reason == Reason.SOFT_404):
        return f"{entry.status} {entry.reason if entry.reason == Reason.SOFT_404 else entry.content_type}"
    return str(entry.status or entry.reason)


def _respell(folder: Side, live: Side) -> None:
    """Gives a folder's page the live site's spelling of its path, where only one page of each could be meant."""
    lone = [
        [path for path, entry in one.items() if entry.is_page and not (path in other and other[path].is_page)]
        for one, other in ((folder.entries, live.entries), (live.entries, folder.entries))
    ]
    counts = Counter(map(loosely, lone[0])), Counter(map(loosely, lone[1]))
    served_as = {loosely(path): path for path in lone[1]}
    for path in lone[0]:
        if counts[0][name := loosely(path)] == counts[1][name] == 1:
            folder.entries[served_as[name]] = folder.entries.pop(path)


def _unreached(has: Side, lacks: Side) -> dict[str, str]:
    """The paths of one run's pages of which the other run cannot tell whether they exist, or what they hold."""
    why: dict[str, str] = {}
    absent: dict[int, str] = {}
    hiding: list[Entry] = []
    for path, page in has.entries.items():
        if not page.is_page:
            continue
        if entry := lacks.entries.get(path):
            if not entry.is_answered:
                why[path] = entry.reason
            elif lacks.snapshot.is_of_sources and entry.succeeded and not entry.is_page:
                why[path] = "it exists, but is not among the files that were checked"
            elif entry.is_unread_page and entry.reason != Reason.SOFT_404:
                why[path] = "it works, but was not crawled"
            if entry.may_hide_links:
                hiding.append(page)
        elif reason := lacks.snapshot.why_unreached(path, is_orphan=page.depth is None):
            why[path] = reason
        else:
            absent[page.target] = path
    # A folder's pages are found without links. On a live site, a page that failed hides those that it leads to.
    while hiding and absent and not lacks.snapshot.info.folder:
        for page in has.snapshot.linked_from(hiding.pop()):
            if hidden := absent.pop(page.target, None):
                why[hidden] = "a page that led here was not read"
                hiding.append(page)
    return why
