"""Times `extract_urls` against surflink and Scrapy's LinkExtractor, on real documentation pages.

    pip install surflink
    python benchmarks/library.py [PAGE.html ...]

The default pages come from Debian's postgresql-doc-15, python3.11-doc and openjdk-17-doc. Each figure is the least
CPU time of several calls, from the page's bytes to a list. The exit status is 1 if a goal is missed on any page, or
if linkdiver and surflink find different URLs.
"""

import sys
import time
from collections.abc import Callable, Sized
from pathlib import Path
from timeit import Timer

import surflink
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

import linkdiver

PAGES = [
    Path("/usr/share/doc", name)
    for name in (
        "postgresql-doc-15/html/sql-abort.html",
        "postgresql-doc-15/html/bookindex.html",
        "python3.11/html/library/bisect.html",
        "python3.11/html/library/stdtypes.html",
        "python3.11/html/genindex-all.html",
        "openjdk-17-jre-headless/api/java.base/java/lang/Runnable.html",
        "openjdk-17-jre-headless/api/java.base/java/lang/String.html",
        "openjdk-17-jre-headless/api/java.base/java/lang/class-use/String.html",
    )
]
URL = "https://docs.test/guide/page.html"
# With its defaults it reads only <a> and <area>, which is less work than the others do.
SCRAPY = LinkExtractor()

Tool = Callable[[bytes], Sized]
PEERS: dict[str, tuple[Tool, int]] = {  # each with how many times faster `extract_urls` must be
    "surflink": (surflink.extract_urls, 10),
    "LinkExtractor": (lambda page: SCRAPY.extract_links(HtmlResponse(URL, body=page, encoding="utf-8")), 5),
}
OWN: dict[str, Tool] = {
    "make_absolute": lambda page: linkdiver.extract_urls(page, base_url=URL, make_absolute=True),
    "extract_image_urls": linkdiver.extract_image_urls,
    "extract_links": lambda page: linkdiver.extract_links(page, URL),
}


def milliseconds(tool: Tool, page: bytes) -> float:
    calls = max(1, 100_000 // len(page))
    return min(Timer(lambda: tool(page), timer=time.process_time).repeat(5, calls)) / calls * 1000


def main(paths: list[Path]) -> int:
    if missing := [path for path in paths if not path.is_file()]:
        sys.exit(f"no such page: {missing[0]}")
    columns = ["page", "kB", "URLs", "extract_urls, ms", *PEERS, *OWN]
    print("|", " | ".join(columns), "|\n|---|" + "--:|" * (len(columns) - 1))
    failures = []
    for path in paths:
        page = path.read_bytes()
        found, ours = linkdiver.extract_urls(page), milliseconds(linkdiver.extract_urls, page)
        if found != surflink.extract_urls(page):
            failures.append(f"{path}: surflink finds other URLs")
        cells = ["/".join(path.parts[-2:]), f"{len(page) / 1000:,.0f}", f"{len(found):,}", f"{ours:.2f}"]
        for name, (tool, goal) in PEERS.items():
            theirs = milliseconds(tool, page)
            cells.append(f"{theirs:.2f} ({theirs / ours:.1f}x)")
            if theirs < ours * goal:
                failures.append(f"{path}: less than {goal}x faster than {name}")
        cells += [f"{milliseconds(tool, page):.2f}" for tool in OWN.values()]
        print("|", " | ".join(cells), "|", flush=True)
    for failure in failures:
        print(failure, file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]] or PAGES))
