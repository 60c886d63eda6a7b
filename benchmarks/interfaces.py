"""Times each way of using linkdiver on a small and a large site, both apart from those that it was tuned on.

python -m benchmarks.interfaces
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

from benchmarks import servers
from benchmarks.measure import BIN
from linkdiver.cli.report import FORMATS
from linkdiver.query import formats
from linkdiver.store.output_dir import OutputDir
from tests.cluster.scrapyd import Scrapyd
from tests.command import ROOT

SITES = {"Git docs": Path("/usr/share/doc/git-doc"), "Linux docs": Path("/usr/share/doc/linux-doc-6.1/html")}
FIRST_PORT = 8011
OPTIONS = {"no_external": True, "render": "never", "concurrency": 32}
FLAGS = "--no-external", "--render", "never", "--concurrency", 32
LIBRARY = f"import linkdiver, sys; linkdiver.check(sys.argv[1], out=sys.argv[2], **{OPTIONS})"


def run(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:  # 1: the site has broken links
        raise SystemExit(f"failed: {command}\n{done.stderr.decode()}")


def through_web_app(url: str, out: Path) -> None:
    out.mkdir()
    with subprocess.Popen([BIN / "linkdiver", "serve", out, "--port", "0"], stdout=subprocess.PIPE, text=True) as app:
        try:
            assert app.stdout
            runs, order = app.stdout.readline().split()[-1] + "api/runs", json.dumps({"url": url, **OPTIONS})
            status = json.load(urlopen(Request(runs, order.encode(), {"Content-Type": "application/json"})))
            while status["stage"] in ("queued", "running"):
                time.sleep(0.1)
                status = json.load(urlopen(f"{runs}/{status['id']}"))
            if status["stage"] != "finished":
                raise SystemExit(f"the web app's check failed: {status}")
        finally:
            app.terminate()


def uses(url: str, scratch: Path, scrapyd: Scrapyd) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each `scratch / "out-…"` ends up with a run of the whole site."""
    linkdiver, out = partial(run, BIN / "linkdiver"), scratch / "out-check"
    yield "`check`", partial(linkdiver, "check", url, *FLAGS, "--out", out)
    yield "… its second run", partial(linkdiver, "check", url, *FLAGS, "--out", out)
    by_default = "--no-external", "--out", scratch / "out-default"
    yield "… with default settings", partial(linkdiver, "check", url, *by_default)
    arguments = [f"-a{name}={value}" for name, value in (OPTIONS | {"url": url, "out": scratch / "out-crawl"}).items()]
    yield "`scrapy crawl`", partial(run, BIN / "scrapy", "crawl", "site", *arguments, "-O", scratch / "report.html")
    yield "A scrapyd job", lambda: scrapyd.log_of(scrapyd.schedule("site", url=url, out=scratch / "out-job", **OPTIONS))
    yield "The library's `check`", partial(run, sys.executable, "-c", LIBRARY, url, scratch / "out-library")
    yield "A check in the web app, with its start", partial(through_web_app, url, scratch / "out-web")
    yield "`map`", partial(linkdiver, "map", "--site", url, "--workers", 32, "--file", scratch / "map.json")
    for name in FORMATS:
        yield f"`report`, {name}", partial(linkdiver, "report", out, "--format", name, "--output", scratch / name)
    for name in formats.NAMES:
        yield f"`query` of all links, {name}", partial(linkdiver, "query", out, "--format", name)
    yield "`dive` into the start page", partial(linkdiver, "dive", url, "--no-external")
    (scratch / "list").write_text(url)
    yield "`survey` of 20 pages", partial(linkdiver, "survey", scratch / "list", "--max-pages", 20, "--out", scratch)


def column(url: str, scrapyd: Scrapyd) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        cells = {}
        for name, use in uses(url, Path(scratch), scrapyd):
            began = time.perf_counter()
            use()
            cells[name] = f"{time.perf_counter() - began:.1f} s"
        infos = [OutputDir(runs.parent).open().info for runs in Path(scratch).glob("out-*/**/runs")]
    if len({info.pages for info in infos}) > 1 or any(info.gaps for info in infos):
        raise SystemExit(f"not every run reached every page: {infos}")
    return {"Pages, links": f"{infos[0].pages:,}, {infos[0].links:,}"} | cells


def main() -> None:
    servers.isolate()
    roots = dict(enumerate(SITES.values(), FIRST_PORT))
    with servers.nginx(roots), tempfile.TemporaryDirectory() as scratch:
        scrapyd = Scrapyd(Path(scratch))
        try:
            scrapyd.deploy()
            columns = [column(f"http://127.0.0.1:{port}/", scrapyd) for port in roots]
        finally:
            scrapyd.stop()
    print(f"| | {' | '.join(SITES)} |\n|---|{'--:|' * len(SITES)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(cells[name] for cells in columns)} |")


if __name__ == "__main__":
    main()
