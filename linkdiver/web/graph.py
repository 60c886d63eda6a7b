"""The site map as nodes with places, and edges. It runs in a process of the QueryPool."""

import json
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run
from linkdiver.web.folding import GraphNode, fold
from linkdiver.web.layout import places
from linkdiver.web.templating import reports

MOST_NODES = 1000
BROKEN = """SELECT targets.url FROM findings JOIN refs ON refs.id = ref JOIN targets ON targets.id = target
            WHERE verdict = 'broken' AND reason != 'missing-anchor'"""


class SiteLinks(NamedTuple):
    urls: list[str]  # the pages of the site first, breadth-first
    kinds: list[str]
    outlinks: list[list[int]]  # of each page
    broken: set[str]
    crawled: set[str]


@lru_cache(1)  # unfolding a folder and searching both ask for the same run again
def _site(file: Path) -> SiteLinks:
    with Run(file) as run:
        entries = list(reports("sitemap_json").entries(run))
        broken, crawled = ({url for (url,) in run.db.execute(sql)} for sql in (BROKEN, f"SELECT url FROM {PAGES}"))
    kinds = {entry["url"]: "page" for entry in entries}
    for key, kind in ("links", "outside"), ("assets", "asset"):
        kinds |= {url: kind for entry in entries for url in entry[key] if url not in kinds}
    indexes = {url: index for index, url in enumerate(kinds)}
    outlinks = [[indexes[url] for url in entry["links"] + entry["assets"]] for entry in entries]
    return SiteLinks(list(kinds), list(kinds.values()), outlinks, broken, crawled)


def _described(site: SiteLinks, node: GraphNode) -> dict[str, Any]:
    folder, members = node
    url = site.urls[members[0]] if folder is None else folder
    exactly = reports("wording").url_filter(url)
    if folder is not None:
        query = exactly.removesuffix("(#|$)") if folder else "internal:false"
    elif url in site.crawled and url not in site.broken:
        query = exactly.replace("regexp:", "page:", 1)  # its own links
    else:
        query = exactly  # the links to it
    return {
        "url": url,
        "kind": Counter(site.kinds[member] for member in members).most_common(1)[0][0],
        "folder": folder is not None,
        "size": len(members),
        "broken": sum(site.urls[member] in site.broken for member in members),
        "query": query,
    }


def graph(file: Path, focus: str, find: str) -> bytes:
    site, find = _site(file), find.casefold()
    found = [index for index, url in enumerate(site.urls) if find in url.casefold()] if find else []
    nodes = fold(site.urls, MOST_NODES, focus, apart=[0, *found])
    node_of = {member: index for index, (_, members) in enumerate(nodes) for member in members}
    pairs = {(node_of[page], node_of[outlink]) for page, outlinks in enumerate(site.outlinks) for outlink in outlinks}
    edges = sorted((source, target) for source, target in pairs if source != target)
    described = [_described(site, node) for node in nodes]
    for node, place in zip(described, places([node["url"] for node in described], edges), strict=True):
        node |= {"x": round(place.real, 4), "y": round(place.imag, 4)}
    return json.dumps({"urls": len(site.urls), "found": len(found), "nodes": described, "edges": edges}).encode()
