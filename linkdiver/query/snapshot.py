"""What one run knows of each address of its site, by path, and why it may know nothing of one."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from linkdiver.model import HTML_TYPES, Cause, Reason, Verdict
from linkdiver.model.coverage import MINOR
from linkdiver.model.patterns import Patterns
from linkdiver.model.urls import folder_of, origin_of
from linkdiver.query.pages import PAGES
from linkdiver.query.site_paths import split
from linkdiver.store.links import decode_ids
from linkdiver.store.run import Run

# A target without an outcome was skipped, and then the findings of its links say why.
ENTRIES = f"""
    WITH skipped AS (SELECT target, min(reason) AS why FROM findings CROSS JOIN refs ON id = ref
                     WHERE verdict = 'skipped' AND NOT gone GROUP BY target),
         pages AS MATERIALIZED (SELECT * FROM {PAGES})
    SELECT targets.id, targets.url, status, coalesce(reason, why), verdict, outcomes.content_type, location, final,
           pages.id, depth, title, canonical, noindex
    FROM targets LEFT JOIN destinations ON destinations.target = targets.id
    LEFT JOIN outcomes ON outcomes.target = targets.id LEFT JOIN pages ON pages.target = targets.id
    LEFT JOIN skipped ON skipped.target = targets.id
    WHERE pages.id NOT NULL OR (internal IS NOT 0 AND coalesce(reason, why) NOT NULL)"""
END_OF_START = "SELECT final_url FROM targets CROSS JOIN destinations ON target = id WHERE url = ?"
# With these causes the crawl has still followed every link of the site.
HIDE_NO_PAGE = {
    *(cause.name for cause in Cause if cause.weight is MINOR),
    *(cause.name for cause in (Cause.HALVED, Cause.TOO_FEW_PAGES, Cause.OFFLINE, Cause.UNKNOWN_AUTHORITY)),
}


class Entry(NamedTuple):
    target: int
    url: str
    status: int | None
    reason: str
    verdict: str | None
    content_type: str | None
    location: str | None
    final: int | None
    document: int | None  # This and the rest are None unless it is a crawled page.
    depth: int | None
    title: str | None
    canonical: str | None
    noindex: int | None

    @property
    def is_page(self) -> bool:
        return self.document is not None

    @property
    def is_answered(self) -> bool:
        """Whether the run knows what a visitor gets."""
        return self.is_page or self.verdict not in (None, Verdict.SKIPPED, Verdict.UNVERIFIED)

    @property
    def succeeded(self) -> bool:
        return self.is_page or 200 <= (self.status or 0) < 300

    @property
    def redirect(self) -> str | None:
        return self.location if 300 <= (self.status or 0) < 400 else None

    @property
    def is_unread_page(self) -> bool:
        """A success with a location is another address of a file, which was read under its main one."""
        return self.succeeded and self.content_type in HTML_TYPES and not (self.is_page or self.location)

    @property
    def may_hide_links(self) -> bool:
        """Whether a page may be here, although the run has not seen its links."""
        is_settled = self.is_page or self.redirect or self.reason == Reason.NOT_FOUND
        return not self.is_answered or self.is_unread_page or not (is_settled or self.succeeded)


class Snapshot:
    def __init__(self, run: Run) -> None:
        self.run, self.info = run, run.info
        self.start = start = run.info.start[0]
        (end,) = run.db_without_links.execute(END_OF_START, (start,)).fetchone() or (None,)
        self._ends = [*run.info.start, *filter(None, [end])]
        self.origin = origin_of(end or start)
        self._hosts = {split(url)[0] for url in (start, end or start)}
        self.entries = list(map(Entry._make, run.db_without_links.execute(ENTRIES)))
        self.base = "/"
        # A run of source files reads those that were named, and does not record whether they were all.
        self.is_of_sources = run.info.is_of_sources

    def whole_paths(self) -> list[str]:
        """Of the pages on the start URL's host."""
        pages = (split(entry.url) for entry in self.entries if entry.is_page)
        return [path for host, path in pages if host in self._hosts]

    def path_of(self, url: str) -> str:
        """The path from the base on. What lies elsewhere keeps its host, as in `//blog.a.test/news`."""
        host, path = split(url)
        if host in self._hosts and f"{path}/".startswith(self.base):
            return path[len(self.base) - 1 :] or "/"
        return f"//{host}{path}" if host else path

    def url_of(self, path: str) -> str:
        """Where this run would have found a page."""
        return self.origin.partition("//")[0] + path if path.startswith("//") else self.origin + self.base + path[1:]

    def by_path(self) -> dict[str, Entry]:
        """Of several addresses with one path, such as / and /index.html, the one that tells most stands for all."""
        ranked = sorted(self.entries, key=lambda each: (each.is_page, each.succeeded, each.is_answered, -len(each.url)))
        return {self.path_of(entry.url): entry for entry in ranked}

    @cached_property
    def _by_target(self) -> dict[int, Entry]:
        return {entry.target: entry for entry in self.entries}

    def linked_from(self, page: Entry) -> Iterator[Entry]:
        """What a page's links end at, on the own site."""
        for (listed,) in self.run.db_without_links.execute(
            "SELECT targets FROM leads WHERE document = ?", (page.document,)
        ):
            for entry in filter(None, map(self._by_target.get, decode_ids(listed))):
                yield self._by_target.get(entry.final or entry.target, entry)

    @cached_property
    def is_cut_short(self) -> bool:
        """Whether a limit or a failure has ended the crawl before it had followed every link."""
        return self.info.is_dive or "list" in self.info.crawl or not HIDE_NO_PAGE.issuperset(self.info.causes)

    @cached_property
    def _folders(self) -> tuple[str, ...]:
        return tuple({"".join(split(folder_of(url))) for url in self._ends})

    @cached_property
    def _filters(self) -> list[Patterns]:
        return [Patterns(map(re.compile, self.info.crawl.get(name, ()))) for name in ("include", "exclude")]

    def why_unreached(self, path: str, is_orphan: bool) -> str | None:
        """Why the run would not have come to a page at this path, even if the site had it."""
        url, crawl, (included, excluded) = self.url_of(path), self.info.crawl, self._filters
        host, whole_path = split(url)
        if crawl.get("scope", "path") == "path":
            is_in_scope = f"{host}{whole_path}/".startswith(self._folders)
        else:
            is_in_scope = crawl["scope"] == "domain" or host in self._hosts
        is_left_out = excluded.first(url) or (crawl.get("include") and not included.first(url))
        reasons = {
            "it is not among the files that were checked": self.is_of_sources,
            "outside the crawl's scope": not is_in_scope,
            "left out by --exclude or --include": is_left_out,
            "the run is partial" if self.info.gaps else "the crawl was limited": self.is_cut_short,
            "no link leads here, and no sitemap was read": is_orphan and not (self.info.folder or self.info.sitemap),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)
