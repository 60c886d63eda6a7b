"""A run as nodes with places, and edges. It runs in a process of the QueryPool."""

import json
import unicodedata
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query.addresses import page_filter
from linkdiver.store.run import Run
from linkdiver.web.graph.folding import fold_by_health
from linkdiver.web.graph.layout import places
from linkdiver.web.graph.site_links import SiteLinks, site_links
from linkdiver.web.templating import reports

MOST_NODES = 1000


@lru_cache(1)  # unfolding a folder and searching both ask for the same run again
def _site(file: Path) -> SiteLinks:
    with Run(file) as run:
        return site_links(run)


def _plain(text: str) -> str:
    """graph.js does the same to what is typed."""
    return unicodedata.normalize("NFC", unquote(text)).lower()


def spellings(url: str) -> str:
    r"""All that a search may match, one spelling a line.

    >>> spellings("http://xn--bcher-kva.test/Caf%C3%A9").split("\n")
    ['http://xn--bcher-kva.test/caf%c3%a9', 'http://xn--bcher-kva.test/café', 'http://bücher.test/café']
    """
    in_unicode = reports("wording").spelled(url, url) if "xn--" in url else url
    return "\n".join(dict.fromkeys((url.lower(), _plain(url), _plain(in_unicode))))


def _described(site: SiteLinks, folder: str | None, urls: list[str]) -> dict[str, Any]:
    url, is_broken = urls[0] if folder is None else folder, urls[0] in site.broken
    if folder is not None:
        below = reports("wording").url_filter(folder).removesuffix("(#|$)")
        inside = below if folder else "" if is_broken else "internal:false"
        query = links_to = f"verdict:broken {inside}".strip() if is_broken else inside
    else:
        links_to = reports("commands").links_to(url) + " { page }"
        query = page_filter(url) if url in site.crawled and not is_broken else links_to
    return {
        "url": url,
        "readable": printable(with_file_names(reports("wording").spelled(url, site.start[0]))),
        "spellings": spellings(url),
        "kind": Counter(map(site.kinds.get, urls)).most_common(1)[0][0],
        "folder": folder is not None,
        "size": len(urls),
        "broken": len(urls) if is_broken else 0,
        "fault": site.broken.get(url, "") if folder is None else "",
        "query": query,
        "links_to": links_to,
    }


def graph(file: Path, focus: str, find: str) -> bytes:
    site = _site(file)
    urls, wanted = list(site.kinds), {find.strip().lower(), _plain(find.strip())} - {""}
    found = [index for index, url in enumerate(urls) if any(text in spellings(url) for text in wanted)]
    broken = {index for index, url in enumerate(urls) if url in site.broken}
    folded = fold_by_health(urls, broken, MOST_NODES, focus, apart=[0, *found])
    node_of = {urls[member]: index for index, (_, members) in enumerate(folded) for member in members}
    pairs = {(node_of[page], node_of[outlink]) for page, outlinks in site.outlinks.items() for outlink in outlinks}
    edges = sorted((source, target) for source, target in pairs if source != target)
    nodes = [_described(site, folder, [urls[member] for member in members]) for folder, members in folded]
    red = {index for index, node in enumerate(nodes) if node["broken"]}
    for node, place in zip(nodes, places([node["url"] for node in nodes], edges, red) if nodes else [], strict=True):
        node |= {"x": round(place.real, 4), "y": round(place.imag, 4)}
    return json.dumps({"urls": len(urls), "found": len(found), "nodes": nodes, "edges": edges}).encode()
