"""What the graph shows of a run: its site map, and each broken target with a way that leads to it."""

from collections import defaultdict
from dataclasses import dataclass, field

from linkdiver.model import Verdict
from linkdiver.query.pages import PAGES
from linkdiver.query.problems import with_verdict
from linkdiver.store.outcomes import stored_hops
from linkdiver.store.run import Run
from linkdiver.web.templating import reports

# A page that only lacks an anchor is not a broken target.
IS_BROKEN = f"{with_verdict(Verdict.BROKEN)} AND reason != 'missing-anchor'"
BROKEN = f"""SELECT targets.url, status_code, reason, type = 'page', internal FROM judged_refs
             JOIN targets ON targets.id = target WHERE {IS_BROKEN} ORDER BY internal DESC, uses DESC, targets.url"""
FAILED = "SELECT status, reason FROM outcomes JOIN targets ON id = target WHERE url = ? AND verdict = 'broken'"
DOCUMENTS = "SELECT documents.id, url, kind = 'page' FROM documents JOIN targets ON targets.id = target WHERE NOT gone"
HOLDERS = f"""SELECT DISTINCT document, targets.url FROM findings CROSS JOIN flagged_links USING (ref)
              JOIN refs ON refs.id = ref JOIN targets ON targets.id = refs.target WHERE {IS_BROKEN}"""
REDIRECTS = """SELECT named.url, ending.url FROM destinations JOIN targets AS named ON named.id = target
               JOIN targets AS ending ON ending.id = final WHERE final != target"""
# For each document, the first one that led the crawl to it.
REFERRERS = """SELECT documents.id, min(leads.document) FROM leads, json_each(leads.targets)
               CROSS JOIN destinations ON destinations.target = value JOIN documents ON documents.target = final
               WHERE documents.id != leads.document GROUP BY documents.id"""


@dataclass
class SiteLinks:
    kinds: dict[str, str]  # by URL; the pages of the site come first, breadth-first
    outlinks: defaultdict[str, list[str]]
    crawled: set[str]
    start: list[str]
    broken: dict[str, str] = field(default_factory=dict)  # what is wrong with each, such as "404 not-found"


def site_links(run: Run) -> SiteLinks:
    entries = list(reports("sitemap_json").entries(run))
    kinds = {entry["url"]: "page" for entry in entries}
    for key, kind in ("links", "outside"), ("assets", "asset"):
        kinds |= {url: kind for entry in entries for url in entry[key] if url not in kinds}
    outlinks = defaultdict(list, {entry["url"]: entry["links"] + entry["assets"] for entry in entries})
    crawled = {url for (url,) in run.db.execute(f"SELECT url FROM {PAGES}")}
    crawled.update(run.info.start[-1:] if "list" in run.info.crawl else ())  # A list's rows are its own links.
    site = SiteLinks(kinds, outlinks, crawled, run.info.start)
    for url in kinds.keys() & run.info.start:
        if failure := run.db.execute(FAILED, (url,)).fetchone():
            site.broken[url] = _fault(*failure)
    for url, status, reason, is_page, internal in run.db.execute(BROKEN):
        site.broken.setdefault(url, _fault(status, reason))
        kinds.setdefault(url, "asset" if not is_page else "page" if internal else "outside")
    if site.broken:
        _add_ways_to_broken(run, site)
    return site


def _fault(status: int | None, reason: str) -> str:
    return f"{status} {reason}" if status else reason


def _add_ways_to_broken(run: Run, site: SiteLinks) -> None:
    """The site map has only some kinds of link, and only those of pages."""
    documents = {document: (url, is_page) for document, url, is_page in run.db.execute(DOCUMENTS)}
    redirects = [(url, stored_hops(run.db, url)[-1][0]) for url in site.start] + run.db.execute(REDIRECTS).fetchall()
    mapped_as = {final: url for url, final in reversed(redirects) if url in site.kinds and final not in site.kinds}
    waiting = run.db.execute(HOLDERS).fetchall()
    referrers = None  # It takes a pass over the run to know them, and most runs need none.
    for document, target in waiting:
        if document not in documents:
            continue
        url, is_page = documents[document]
        site.outlinks[mapped_as.get(url, url)].append(target)
        if url not in site.kinds and url not in mapped_as:
            site.kinds[url] = "page" if is_page else "asset"
            referrers = dict(run.db.execute(REFERRERS)) if referrers is None else referrers
            waiting.append((referrers.get(document), url))
