"""Times linkdiver beside linkinator and lychee, and against its own goals. Prints a Markdown table."""

import argparse
import compileall
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import queries, servers, tools
from benchmarks.measure import BIN, Measure, in_turn, measure
from linkdiver.query import Results, parse
from linkdiver.store.output_dir import OutputDir

Row = tuple[str, str, str, bool | None]  # what, the result, the goal, and whether it is met


class Site(NamedTuple):
    name: str
    port: int
    root: Path
    linked_pages: int

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/"


SITES = {
    "postgresql": Site("PostgreSQL docs", 8001, Path("/usr/share/doc/postgresql-doc-15/html"), 1160),
    "python": Site("Python docs", 8002, Path("/usr/share/doc/python3.11/html"), 520),
    "git": Site("Git docs", 8004, Path("/usr/share/doc/git-doc"), 210),
    # Nothing may be tuned on these two, so that they show what a user's own site gets.
    "sqlite": Site("SQLite docs", 8005, Path("/usr/share/doc/sqlite3"), 700),
    "eigen": Site("Eigen docs", 8006, Path("/usr/share/doc/libeigen3-dev/html"), 1000),
    "jdk": (JDK := Site("JDK docs", 8003, Path("/usr/share/doc/openjdk-17-jre-headless/api"), 10_130)),
}
LYCHEE_LIVE = "--include-fragments", "--include", tools.LOCAL, "--host-concurrency", 32, "--max-retries", 0


def real_sites(sites: list[Site], rounds: int) -> Iterator[Row]:
    """linkinator takes minutes on the JDK docs, so lychee is the peer there."""
    for site in sites:
        pages = [site.url + str(file.relative_to(site.root)) for file in site.root.rglob("*.html")]
        if site is JDK:
            name, peer = "lychee", partial(tools.lychee, pages, *LYCHEE_LIVE, links=len(pages) * 10)
        else:
            name, peer = "linkinator", partial(tools.linkinator, site.url, site.linked_pages)
        ours, theirs = in_turn(rounds, [partial(tools.own_site, site.url, pages=site.linked_pages), peer])
        ratio = theirs.seconds / ours.seconds
        goal = ("2.2x, in 400 MB", ratio >= 2.2 and ours.megabytes <= 400) if site is JDK else ("2x", ratio >= 2)
        yield f"{site.name}, beside {name}", f"{ratio:.1f}x ({ours}; {name} {theirs})", *goal


def folder(site: Site, rounds: int) -> Iterator[Row]:
    files = [str(file) for file in site.root.rglob("*.html")]
    offline = "--offline", "--include-fragments", "--root-dir", site.root
    ours, lychee = in_turn(
        rounds,
        [
            partial(tools.own_site, site.root, pages=site.linked_pages),
            partial(tools.lychee, files, *offline, links=len(files) * 10),
        ],
    )
    ratio = lychee.seconds / ours.seconds
    yield f"{site.name} as a folder, beside lychee", f"{ratio:.1f}x ({ours}; lychee {lychee})", "3x", ratio >= 3


def edited_folder(site: Site, rounds: int) -> Iterator[Row]:
    pairs = []
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(site.root, Path(scratch, "site"), copy_function=shutil.copyfile)
            check = partial(tools.own_site, copy, pages=site.linked_pages, out=Path(scratch, "out"))
            first = check()
            with (copy / "index.html").open("a") as page:
                page.write('<a href="added-since.html">New</a>')
            for file in copy.rglob("*"):  # A checkout in CI gives every file a new date.
                os.utime(file)
            again = check(fresh=False)
        if "added-since.html" not in again.output:
            raise SystemExit(f"linkdiver missed the edit:\n{again.output[-2000:]}")
        pairs.append((again.seconds / first.seconds, again, first))
    share, again, first = statistics.median_low(pairs)
    result = f"{share:.0%} of the first time ({again}; first {first})"
    yield f"{site.name} as a folder, again after one edit", result, "33%", share <= 1 / 3


def second_night(site: Site, log: Path, rounds: int) -> Iterator[Row]:
    def night(out: str, fresh: bool) -> tuple[Measure, int]:
        start = log.stat().st_size
        result = tools.own_site(site.url, pages=site.linked_pages, out=Path(out), fresh=fresh)
        time.sleep(0.5)  # for the log
        return result, sum(map(int, log.read_bytes()[start:].split()))

    pairs, browser = [], False
    for _ in range(rounds):
        with tempfile.TemporaryDirectory() as out:
            (first, first_bytes), (second, second_bytes) = night(out, fresh=True), night(out, fresh=False)
        pairs.append((second.cpu / first.cpu, second_bytes / first_bytes, first.cpu, second.cpu))
        browser |= second.started_a_browser
    cpu, sent, before, after = statistics.median_low(pairs)
    result = f"{sent:.2%} of the bytes, {cpu:.0%} of the CPU time ({after:.1f} s of {before:.1f} s)"
    result += ", with a browser" if browser else ", no browser"
    yield f"Second night on the {site.name}", result, "1%, 40%, no browser", sent <= 0.01 and cpu <= 0.4 and not browser


def delayed(rounds: int) -> Iterator[Row]:
    with servers.generated() as origin:
        [ours] = in_turn(
            rounds, [partial(tools.own_site, f"{origin}/6400/100/0.html", "--concurrency", 32, pages=6400)]
        )
    share = 6400 * 0.1 / 32 / ours.seconds
    yield (
        "6,400 pages delayed by 100 ms, 32 connections",
        f"{share:.0%} of the rate allowed ({ours})",
        "90%",
        share >= 0.9,
    )


def external(rounds: int) -> Iterator[Row]:
    links = servers.HOSTS * servers.LINKS_PER_HOST
    with servers.generated() as origin, tempfile.TemporaryDirectory() as out:
        start, alike = f"{origin}/hosts", ("--timeout", 3)
        ours, lychee = in_turn(
            rounds,
            [
                partial(tools.linkdiver, start, "--fresh", *alike, "--retries", 2, pages=1, out=Path(out)),
                partial(tools.lychee, [start], *alike, "--max-retries", 2, "--host-concurrency", 6, links=links),
            ],
        )
        with OutputDir(out).open() as run:
            working = run.info.verdicts["ok"]
    answering = links - len(servers.SILENT) * servers.LINKS_PER_HOST
    ratio = lychee.seconds / ours.seconds
    result = f"{ratio:.1f}x ({ours}; lychee {lychee}); {working:,} of {answering:,} working links found ok"
    yield "2,000 external links on 200 hosts, beside lychee", result, "1.5x", ratio >= 1.5 and working == answering


def stored_queries(site: Site, rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as out:
        tools.own_site(site.url, pages=site.linked_pages, out=Path(out))
        times = {text: queries.first_rows(out, text, rounds).wall for text in queries.QUERIES}
    by_text = max(seconds for text, seconds in times.items() if text.startswith("{ text"))
    others = [seconds for text, seconds in times.items() if not text.startswith("{ text")]
    result = f"median {statistics.median(others):.2f} s, slowest {max(others):.2f} s"
    yield f"The first {queries.ROWS} rows of a query on the {site.name}", result, "", None
    yield "… grouped by `text`", f"slowest {by_text:.2f} s", "as the others", by_text <= max(others)


def scale(rounds: int) -> Iterator[Row]:
    with servers.generated() as origin, tempfile.TemporaryDirectory() as out:
        [small] = in_turn(rounds, [partial(tools.own_site, f"{origin}/10000/0/0.html", pages=10_000)])
        large = tools.own_site(f"{origin}/100000/0/0.html", pages=100_000, out=Path(out))
        began = time.perf_counter()
        with OutputDir(out).open() as run:
            rows = sum(1 for _ in Results(run, parse("verdict:broken { page }")))
        query = time.perf_counter() - began
    growth = large.seconds / small.seconds
    result = f"{growth:.1f}x the time of 10,000 pages ({large}; {small})"
    yield "100,000 pages, 5 million links", result, "12x and 400 MB", growth <= 12 and large.megabytes <= 400
    result = f"1/{large.seconds / query:.0f} of the crawl ({query:.2f} s, {rows:,} rows)"
    yield "… its broken links by page", result, "1/100", query <= large.seconds / 100


def million(rounds: int) -> Iterator[Row]:
    with servers.generated() as origin:
        ours = tools.own_site(f"{origin}/1000000/0/0.html", pages=1_000_000)
    yield "1,000,000 pages, 50 million links", str(ours), "2 GB", ours.megabytes <= 2048


def start_up(rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as out:
        tools.own_site(Path("examples/site").absolute(), pages=1, out=Path(out))
        commands = {
            "import scrapy.crawler": (sys.executable, "-c", "import scrapy.crawler"),
            "linkdiver --help": (BIN / "linkdiver", "--help"),
            "import linkdiver": (sys.executable, "-c", "import linkdiver"),
            "linkdiver query": (BIN / "linkdiver", "query", out, "verdict:broken"),
        }
        scrapy, *others = in_turn(rounds * 3, [partial(measure, *command) for command in commands.values()])
    for name, ours in zip(list(commands)[1:], others, strict=True):
        share = ours.seconds / scrapy.seconds
        yield f"`{name}`", f"{share:.0%} of importing Scrapy ({ours.seconds:.2f} s)", "50%", share <= 0.5


def main() -> None:
    parser = argparse.ArgumentParser("make benchmark ARGS=", description=__doc__)
    usual = ["sites", "folder", "edited", "night", "delayed", "external", "queries", "scale", "start"]
    parser.add_argument("parts", nargs="*", default=usual, help=f"of {', '.join(usual)}, and million, which is slow")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    parser.add_argument("--site", choices=SITES, help="use only this real site, also in place of the JDK docs")
    arguments = parser.parse_args()
    sites, large = ([SITES[arguments.site]], SITES[arguments.site]) if arguments.site else (list(SITES.values()), JDK)
    servers.isolate()
    for source in ("linkdiver", "spiders", "pipelines", "reports"):
        compileall.compile_dir(source, quiet=1)
    print("| Measure | Result | Goal | Met |\n|---|---|---|---|")
    with servers.nginx({site.port: site.root for site in sites}) as log:
        runs: tuple[Callable[[int], Iterator[Row]], ...] = (
            *(partial(real_sites, sites), partial(folder, large), partial(edited_folder, large)),
            *(partial(second_night, large, log), delayed, external, partial(stored_queries, large)),
            *(scale, start_up, million),
        )
        parts = dict(zip([*usual, "million"], runs, strict=True))
        for part in arguments.parts:
            for name, result, goal, met in parts[part](arguments.rounds):
                print(
                    f"| {name} | {result} | {goal} | {'' if met is None else 'yes' if met else '**no**'} |", flush=True
                )


if __name__ == "__main__":
    main()
