"""Times the web app and `linkdiver map` on the JDK docs, against their goals.

    python -m benchmarks.web

The exit status is 1 if a goal is missed.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from playwright.sync_api import sync_playwright

from benchmarks import servers
from benchmarks.measure import BIN, Measure, in_turn, measure
from benchmarks.queries import QUERIES
from linkdiver.browser.finder import find_browser
from linkdiver.store.output_dir import OutputDir

ROOTS = {  # by port
    8001: Path("/usr/share/doc/postgresql-doc-15/html"),
    8003: Path("/usr/share/doc/openjdk-17-jre-headless/api"),
}
URLS = {"PostgreSQL docs": "http://127.0.0.1:8001/", "JDK docs": "http://127.0.0.1:8003/"}
ROUNDS, WORKERS = 3, 32
FRAME_SECONDS = 1 / 30
# Pans, zooms or hovers once a frame, and gives the time between frames.
FRAMES = """async gesture => {
  const { drawing } = await import("/static/graph.js"), times = [];
  for (let step = 0, last = await new Promise(requestAnimationFrame); step < 120; step++) {
    if (gesture === "pan") drawing.pan(Math.sin(step / 9) * 9, 1);
    if (gesture === "zoom") drawing.zoom(step < 60 ? 1.02 : 1 / 1.02);
    if (gesture === "hover") drawing.pointed = drawing.nodes[step * 7 % drawing.nodes.length], drawing.update();
    const now = await new Promise(requestAnimationFrame);
    times.push((now - last) / 1000);
    last = now;
  }
  return times;
}"""

Goal = tuple[str, bool]


def check(url: str, out: str) -> Measure:
    flags = "--no-external", "--fresh", "--concurrency", WORKERS, "--out", out
    return measure(BIN / "linkdiver", "check", url, *flags)


def maps(out: str) -> Iterator[Goal]:
    for name, site in URLS.items():

        def first_check(url: str = site) -> Measure:
            with tempfile.TemporaryDirectory() as empty:
                return check(url, empty)

        def map_(url: str = site) -> Measure:
            return measure(BIN / "linkdiver", "map", "--site", url, "--workers", WORKERS, "--file", f"{out}/map.json")

        checked, mapped = in_turn(ROUNDS, [first_check, map_])
        figures = f"map {mapped}, {mapped.cpu:.2f} s CPU; check {checked}, {checked.cpu:.2f} s CPU"
        yield f"{name}: {figures}", "Wrote" in mapped.output and mapped.seconds <= checked.seconds


def seconds_for(url: str) -> float:
    began = time.perf_counter()
    with urlopen(url) as reply:
        reply.read()
    return time.perf_counter() - began


def queries(run: str, crawl_seconds: float) -> Iterator[Goal]:
    times = {
        query: min(seconds_for(f"{run}/rows?{urlencode({'q': query})}") for _ in range(ROUNDS)) for query in QUERIES
    }
    slowest, allowed = max(times, key=times.__getitem__), crawl_seconds / 20
    figures = f"median {statistics.median(times.values()):.3f} s, slowest {times[slowest]:.3f} s ({slowest})"
    late = [query for query in times if times[query] > allowed]
    yield f"{len(times)} queries: {figures}; over {allowed:.3f} s: {late or 'none'}", not late


def graph(run: str) -> Iterator[Goal]:
    found = find_browser("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=found and found.path).new_page()
        began = time.perf_counter()
        page.goto(f"{run}/graph")
        page.locator(".spinner").wait_for(state="hidden", timeout=0)
        print(f"      Graph: {page.inner_text('#count')}, drawn after {time.perf_counter() - began:.1f} s")
        for gesture in ("pan", "zoom", "hover"):
            times = page.evaluate(FRAMES, gesture)
            usual, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
            yield (
                f"Graph, {gesture}: {usual * 1000:.0f} ms a frame, 95% within {slow * 1000:.0f} ms",
                usual <= FRAME_SECONDS,
            )


def goals(out: str) -> Iterator[Goal]:
    with servers.nginx(ROOTS):
        yield from maps(out)
        crawl_seconds = check(URLS["JDK docs"], out).seconds
    with subprocess.Popen([BIN / "linkdiver", "serve", out, "--port", "0"], stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout
            run = f"{app.stdout.readline().split()[-1]}runs/{OutputDir(out).files()[0].stem}"
            yield from queries(run, crawl_seconds)
            yield from graph(run)
        finally:
            app.terminate()


def main() -> None:
    servers.isolate()
    missed = False
    with tempfile.TemporaryDirectory() as out:
        for text, met in goals(out):
            print("met  " if met else "MISS ", text, flush=True)
            missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
