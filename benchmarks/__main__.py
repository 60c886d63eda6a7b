"""Times linkdiver beside linkinator and lychee, and against its own goals. Prints a Markdown table."""

import argparse
import compileall
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import servers, tools
from benchmarks.measure import BIN, in_turn, measure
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


SITES = (
    Site("PostgreSQL docs", 8001, Path("/usr/share/doc/postgresql-doc-15/html"), 1160),
    Site("Python docs", 8002, Path("/usr/share/doc/python3.11/html"), 520),
    JDK := Site("JDK docs", 8003, Path("/usr/share/doc/openjdk-17-jre-headless/api"), 10_130),
)
LYCHEE_LIVE = "--include-fragments", "--include", tools.LOCAL, "--host-concurrency", 32, "--max-retries", 0


def real_sites(rounds: int) -> Iterator[Row]:
    ratios = []
    for site in SITES:
        pages = [site.url + str(file.relative_to(site.root)) for file in site.root.rglob("*.html")]
        ours, by_default, lychee = in_turn(
            rounds,
            [
                partial(tools.own_site, site.url, *tools.SAME_WORK, pages=site.linked_pages),
                partial(tools.own_site, site.url, pages=site.linked_pages),
                partial(tools.lychee, pages, *LYCHEE_LIVE, links=len(pages) * 10),
            ],
        )
        # On the JDK docs it takes minutes.
        [linkinator] = in_turn(1 if site is JDK else rounds, [partial(tools.linkinator, site.url, site.linked_pages)])
        ratios.append(linkinator.seconds / ours.seconds)
        yield site.name, f"{ours}; with default settings {by_default}", "", None
        yield "… beside linkinator", f"{ratios[-1]:.1f}x ({linkinator})", "2x", ratios[-1] >= 2
        ratio, share = lychee.seconds / ours.seconds, ours.megabytes / lychee.megabytes
        goal = ("2x, in half its memory", ratio >= 2 and share <= 0.5) if site is JDK else ("", None)
        yield "… beside lychee", f"{ratio:.1f}x, in {share:.0%} of its memory ({lychee})", *goal
    mean = statistics.geometric_mean(ratios)
    yield "Geometric mean beside linkinator", f"{mean:.1f}x", "4x", mean >= 4


def folder(rounds: int) -> Iterator[Row]:
    files = [str(file) for file in JDK.root.rglob("*.html")]
    ours, lychee = in_turn(
        rounds,
        [
            partial(tools.own_site, JDK.root, *tools.SAME_WORK, pages=len(files)),
            partial(
                tools.lychee, files, "--offline", "--include-fragments", "--root-dir", JDK.root, links=len(files) * 10
            ),
        ],
    )
    ratio = lychee.seconds / ours.seconds
    yield "JDK docs as a folder, beside lychee", f"{ratio:.1f}x ({ours}; lychee {lychee})", "2x", ratio >= 2


def second_night(log: Path, rounds: int) -> Iterator[Row]:
    def night(out: str, render: str) -> tuple[float, int]:
        start = log.stat().st_size
        cpu = tools.own_site(JDK.url, "--render", render, pages=JDK.linked_pages, out=Path(out)).cpu
        time.sleep(0.5)  # for the log
        return cpu, sum(map(int, log.read_bytes()[start:].split()))

    for render in ("never", "auto"):
        pairs = []
        for _ in range(rounds):
            with tempfile.TemporaryDirectory() as out:
                first, second = night(out, render), night(out, render)
            pairs.append((second[0] / first[0], second[1] / first[1], first[0], second[0]))
        cpu, sent, before, after = statistics.median_low(pairs)
        result = f"{sent:.2%} of the bytes, {cpu:.0%} of the CPU time ({after:.1f} s of {before:.1f} s)"
        yield f"Second run on the JDK docs, `--render {render}`", result, "1% and 50%", sent < 0.01 and cpu <= 0.5


def delayed(rounds: int) -> Iterator[Row]:
    with servers.generated() as origin:
        [ours] = in_turn(rounds, [partial(tools.own_site, f"{origin}/6400/100/0.html", *tools.SAME_WORK, pages=6400)])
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
                partial(tools.linkdiver, start, *tools.SAME_WORK, *alike, "--retries", 2, pages=1, out=Path(out)),
                partial(tools.lychee, [start], *alike, "--max-retries", 2, "--host-concurrency", 6, links=links),
            ],
        )
        with OutputDir(out).open() as run:
            working = run.info.verdicts["ok"]
    answering = links - len(servers.SILENT) * servers.LINKS_PER_HOST
    result = f"{ours.seconds:.1f} s, lychee {lychee.seconds:.1f} s; {working:,} of {answering:,} working links found ok"
    yield (
        "2,000 external links on 200 hosts",
        result,
        "no slower",
        ours.seconds <= lychee.seconds and working == answering,
    )


def scale(rounds: int) -> Iterator[Row]:
    with servers.generated() as origin, tempfile.TemporaryDirectory() as out:
        [small] = in_turn(rounds, [partial(tools.own_site, f"{origin}/10000/0/0.html", *tools.SAME_WORK, pages=10_000)])
        large = tools.own_site(f"{origin}/100000/0/0.html", *tools.SAME_WORK, pages=100_000, out=Path(out))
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
        ours = tools.own_site(f"{origin}/1000000/0/0.html", *tools.SAME_WORK, pages=1_000_000)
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
    usual = ["sites", "folder", "night", "delayed", "external", "scale", "start"]
    parser.add_argument("parts", nargs="*", default=usual, help=f"of {', '.join(usual)}, and million, which is slow")
    parser.add_argument("--rounds", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    servers.isolate()
    for source in ("linkdiver", "spiders", "pipelines", "reports"):
        compileall.compile_dir(source, quiet=1)
    print("| Measure | Result | Goal | Met |\n|---|---|---|---|")
    with servers.nginx({site.port: site.root for site in SITES}) as log:
        runs = real_sites, folder, partial(second_night, log), delayed, external, scale, start_up, million
        parts: dict[str, Callable[[int], Iterator[Row]]] = dict(zip([*usual, "million"], runs, strict=True))
        for part in arguments.parts:
            for name, result, goal, met in parts[part](arguments.rounds):
                print(
                    f"| {name} | {result} | {goal} | {'' if met is None else 'yes' if met else '**no**'} |", flush=True
                )


if __name__ == "__main__":
    main()
