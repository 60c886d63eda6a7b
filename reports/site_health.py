"""The report's "Site health": what works, but could be better. Each part is the start of a query's answer."""

import json
from collections import Counter, defaultdict
from itertools import islice
from typing import NamedTuple

from linkdiver.model import counted
from linkdiver.model.source_files import REPOSITORY_URL
from linkdiver.query import LinkRecord
from linkdiver.query.fields import PAGE_ROWS
from linkdiver.query.health import LinkHealth, Page, PageCheckup, PageHealth, link_health
from linkdiver.query.pages import WITH_OUTCOMES
from linkdiver.query.problems import WITHOUT_FRAGMENT
from linkdiver.query.record import records
from linkdiver.store.batch import as_json
from linkdiver.store.run import Run

from .page_notes import size_of, time_of

MOST_ROWS = 20
MOST_RANKED = 10
MOST_WITH_ONE_TITLE = 5
REDIRECTED = f"""SELECT {WITHOUT_FRAGMENT}, chain, sum(uses), min((SELECT min(link) FROM flagged_links WHERE ref = id))
                 FROM judged_refs WHERE id IN (SELECT value FROM json_each(?)) GROUP BY 1 ORDER BY 3 DESC, 1"""

# Each part has a title, and says what to do.
WORDS: dict[str, tuple[str, str]] = {
    LinkHealth.CHAIN: ("Redirect chains", "Each hop costs a visitor time. Redirect straight to the last address."),
    LinkHealth.MOVED: ("Own links that redirect", "These addresses have moved for good. Link to the new ones."),
    LinkHealth.IN_SITEMAP: ("Sitemap entries that redirect", "List the address at which each one ends."),
    PageHealth.NOINDEX: (
        "Sitemap entries that are noindex",
        "The sitemap offers these to search engines, and the pages refuse. Remove the entry or the noindex.",
    ),
    PageHealth.CANONICAL: (
        "Sitemap entries that are canonical elsewhere",
        "These pages name another as the original. List that one instead.",
    ),
    PageHealth.HREFLANG: (
        "One-way hreflang",
        "Search engines ignore a translation that does not name the page in return. Add the link back.",
    ),
    PageHealth.TITLE: ("Duplicate titles", "Tabs and search results cannot tell these pages apart. Give each its own."),
    "time": ("Slowest pages", "How long the HTML took to download during the check."),
    "size": ("Largest pages", "The size of the HTML, without what it loads."),
}
BEFORE_DETAIL = {PageHealth.CANONICAL: "names", PageHealth.HREFLANG: "is not named by"}


class HealthRow(NamedTuple):
    urls: list[str]
    title: str = ""  # the title that the pages share
    onward: tuple[tuple[str, str], ...] = ()  # Each is a word or a status, and the address that follows it.
    aside: str = ""
    place: LinkRecord | None = None  # one of the links


class WholeList(NamedTuple):
    """The question that lists all of a part, and the number of links or pages in its answer."""

    name: str  # of the command
    query: str
    size: int
    sort: str = ""


class HealthPart(NamedTuple):
    title: str
    advice: str
    total: str  # empty for a ranking, which is no finding
    rows: list[HealthRow]
    more: int
    whole: WholeList


def site_health(run: Run) -> list[HealthPart]:
    if not run.info.pages or run.info.start[0].startswith(REPOSITORY_URL):
        return []
    refs = defaultdict(list)
    for ref, health in link_health(run.db).items():
        refs[health].append(ref)
    parts = [_of_links(run, health, refs[health]) for health in LinkHealth if health in refs]
    shown = {id for (id,) in run.db.execute("SELECT id FROM documents")}
    for name, found in PageCheckup((run.whole or run).db).findings().items():
        if pages := {page: detail for page, detail in found.items() if page.id in shown}:
            parts.append(_of_titles(pages) if name is PageHealth.TITLE else _of_pages(name, pages))
    return parts + [part for part in (_ranking(run, "time"), _ranking(run, "size")) if len(part.rows) > 1]


def _of_links(run: Run, health: LinkHealth, refs: list[int]) -> HealthPart:
    found = run.db.execute(REDIRECTED, (as_json(refs),)).fetchall()
    # Only a link that has moved for good can be found without a pass over all links.
    ids = sorted(link for *_, link in found[:MOST_ROWS] if link)
    places = dict(zip(ids, records(run.db, ((id, None) for id in ids)), strict=True))
    rows = [
        HealthRow(
            [url],
            "",
            tuple((f"→ {status}", to) for status, to in json.loads(chain)),
            counted(uses, "link"),
            places.get(link),
        )
        for url, chain, uses, link in found[:MOST_ROWS]
    ]
    whole = WholeList("query", f"health:{health} {{ url sort:size-desc }}", sum(uses for _, _, uses, _ in found))
    return HealthPart(*WORDS[health], counted(len(found), "URL"), rows, len(found) - len(rows), whole)


def _of_pages(health: PageHealth, pages: dict[Page, str]) -> HealthPart:
    rows = [
        HealthRow([page.url], onward=((BEFORE_DETAIL[health], detail),) if detail else ())
        for page, detail in islice(pages.items(), MOST_ROWS)
    ]
    whole = WholeList("pages", f"health:{health}", len(pages))
    return HealthPart(*WORDS[health], counted(len(pages), "page"), rows, len(pages) - len(rows), whole)


def _of_titles(pages: dict[Page, str]) -> HealthPart:
    uses, urls = Counter(pages.values()), defaultdict(list)
    for page, title in pages.items():
        urls[title].append(page.url)
    rows = [
        HealthRow(urls[title][:MOST_WITH_ONE_TITLE], title, aside=counted(count, "page"))
        for title, count in uses.most_common(MOST_ROWS)
    ]
    whole = WholeList("pages", f"health:{PageHealth.TITLE} {{ title sort:size-desc }}", len(pages))
    return HealthPart(*WORDS[PageHealth.TITLE], counted(len(uses), "title"), rows, len(uses) - len(rows), whole)


def _ranking(run: Run, measure: str) -> HealthPart:
    column = PAGE_ROWS.by_key[measure].column
    sql = f"SELECT url, {column} FROM {WITH_OUTCOMES} WHERE {column} NOT NULL ORDER BY 2 DESC, rank LIMIT ?"
    spelled = time_of if measure == "time" else size_of
    rows = [HealthRow([url], aside=spelled(amount)) for url, amount in run.db.execute(sql, (MOST_RANKED,))]
    return HealthPart(*WORDS[measure], "", rows, 0, WholeList("pages", "", run.info.pages, measure))
