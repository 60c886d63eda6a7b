"""Runs linkdiver with its default settings, and its peers with 32 connections. All of them check anchors."""

import re
import tempfile
from pathlib import Path

from benchmarks.measure import BIN, Measure, measure
from linkdiver.store.output_dir import OutputDir

LOCAL = "^http://127"


def linkdiver(start: object, *options: object, pages: int, out: Path | None = None) -> Measure:
    """A time counts only if the crawl reached every page."""
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(BIN / "linkdiver", "check", start, "--out", out or scratch, *options)
        with OutputDir(out or scratch).open() as run:
            if run.info.pages < pages or run.info.gaps:
                raise SystemExit(f"linkdiver reached {run.info.pages} of {pages} pages:\n{result.output[-2000:]}")
    return result


def own_site(start: object, *options: object, pages: int, out: Path | None = None, fresh: bool = True) -> Measure:
    return linkdiver(start, "--no-external", *(["--fresh"] if fresh else []), *options, pages=pages, out=out)


def linkinator(start: str, pages: int) -> Measure:
    program = BIN.parent / "peers/node_modules/.bin/linkinator"
    options = "-r", "--check-fragments", "--check-css", "--concurrency", 32, "--skip", f"^(?!{LOCAL[1:]})"
    result = measure(program, start, *options)
    if len(set(re.findall(r"\[200\] (\S+\.html)", result.output))) < pages - 1:  # the start page has no .html
        raise SystemExit(f"linkinator did not reach all {pages} pages:\n{result.output[-2000:]}")
    return result


def lychee(inputs: list[str], *options: object, links: int) -> Measure:
    """It cannot crawl, so it is handed the pages."""
    with tempfile.NamedTemporaryFile("w") as listed:
        listed.write("\n".join(inputs))
        listed.flush()
        pace = "--host-request-interval", "0ms"
        result = measure(BIN / "lychee", "--files-from", listed.name, "--no-progress", *pace, *options)
    total = re.search(r"([0-9]+) Total", result.output)
    if not total or int(total[1]) < links:
        raise SystemExit(f"lychee did not see {links} links:\n{result.output[-2000:]}")
    return result
