"""Times `linkdiver query` and `linkdiver pages` on stored runs, as whole processes.

    python benchmarks/queries.py SMALL_OUT LARGE_OUT

On the small run, a query should take at most half as long as importing Scrapy. On the large one, each filter and each
grouping should give its first 100 rows within that start-up plus a twentieth of the crawl's time; the rows are read
as `| head` reads them. Times are the least of three. The exit status is 1 if a goal is missed.
"""

import os
import subprocess
import sys
import time
from collections import deque
from itertools import islice
from typing import NamedTuple

from linkdiver.reports.site_health import site_health

from linkdiver.query import formats
from linkdiver.query.fields import BY_KEY, MEASURES, PAGE_ROWS
from linkdiver.store.output_dir import OutputDir

ROWS = 100
QUERIES = (
    *("", "String", "nowhere", "not:regexp:lang", "host:oracle", "page:/util/", "text:map", "text:nowhere", "tag:a"),
    *("tag:img", "type:script", "visible:false", "internal:false", "depth:>1", "status_code:4xx", "status_ok:true"),
    *("content_type:image", "verdict:broken", "reason:moved", "state:new", "owner:web", "approx:/java/util/List.html"),
    *(f"{{ {key} }}" for key in BY_KEY),
    *(f"{{ {key} sort:{sort} }}" for key in ("url", "page", "text") for sort in ("size", "size-desc", "lex-desc")),
    "{ regexp:/java/([a-z]+)/ rewrite:$1 }",
    "verdict:broken { page sort:size-desc }",
    *("url:/index.html", "final_url:util", "redirects:>0", "health:own-redirect", "{ url min:1000 }"),
)
PAGE_QUERIES = (
    *("", "String", "url:/index.html", "title:map", "depth:>1", "inlinks:<2", "outlinks:>100", "broken:>0"),
    *("orphan:true", "noindex:true", "canonical:.", "size:>100kB", "time:>10ms", "health:duplicate-title"),
    *("approx:/java/util/List.html", "{ title min:2 }", "{ regexp:/java/([a-z]+)/ rewrite:$1 }"),
    *(f"{{ {key} sort:size-desc }}" for key in PAGE_ROWS.by_key),
    *(f"--sort={key}" for key in MEASURES),
)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:6.2f} s {self.cpu:6.2f} s CPU {self.megabytes:5.0f} MB"


def cost_of(*arguments: str, rows: int | None = None) -> Cost:
    """Of a Python process whose output is read up to so many rows. The wall time ends when they have come."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        deque(islice(process.stdout, rows), maxlen=0)
        wall = time.perf_counter() - start
        process.stdout.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(arguments)}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def best(*arguments: str, rows: int | None = None) -> Cost:
    return min(cost_of(*arguments, rows=rows) for _ in range(3))


def first_rows(out: str, text: str, rounds: int = 3, command: str = "query") -> Cost:
    return min(cost_of("-m", "linkdiver", command, out, text, rows=ROWS) for _ in range(rounds))


def main(small: str, large: str) -> bool:
    query = ("-m", "linkdiver", "query")
    scrapy, start_up = best("-c", "import scrapy.crawler"), best(*query, small, "verdict:broken")
    print(f"{scrapy}  import scrapy.crawler\n{start_up}  a query on the small run")
    missed = start_up.wall > scrapy.wall / 2

    with OutputDir(large).open() as run:
        goal = start_up.wall + run.info.seconds / 20
        print(f"\nThe first {ROWS} rows of {run.info.links:,} links; the goal is {goal:.2f} s")
    for command, texts in ("query", QUERIES), ("pages", PAGE_QUERIES):
        for text in texts:
            cost = first_rows(large, text, command=command)
            missed |= cost.wall > goal
            print(f"{cost}  {command} {text}{'  MISSED' * (cost.wall > goal)}")

    for out in (small, large):
        with OutputDir(out).open() as run:
            start = time.process_time()
            site_health(run)
            print(f"\n{time.process_time() - start:6.3f} s CPU  Site health of {run.info.pages:,} pages")

    print("\nAll links")
    for name in formats.NAMES:
        print(f"{cost_of(*query, large, '--format', name)}  {name}")
    print("\nAll pages")
    for name in formats.PLAIN:
        print(f"{cost_of('-m', 'linkdiver', 'pages', large, '--format', name)}  {name}")
    return missed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) == 3 else __doc__)
