"""Times what rendering costs: `--render auto` where it is not needed, an app's routes, and a dive of a long page.

python benchmarks/render.py [FOLDER...]   # folders are timed like the generated site, such as a built documentation
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROUNDS = 5
ROUTER = """const number = Number(location.pathname.slice(1) || 0);
document.body.innerHTML = !(number < COUNT) ? "Not found" :
  [1, 2, 3, 4].map(step => 4 * number + step).filter(next => next < COUNT).map(next => `<a href="/${next}">on</a>`)
  + `<h1>${number.toString(26).replace(/[0-9]/g, digit => "qrstuvwxyz"[digit])}</h1><a href="/">home</a>`"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def timed(*arguments: object) -> tuple[float, float, str]:
    """Wall seconds, CPU seconds and the output of one command."""
    with tempfile.TemporaryDirectory() as out:
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [sys.executable, "-m", "linkdiver", *map(str, arguments), "--no-external", "--out", out]
        result = subprocess.run(command, capture_output=True, text=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result.stdout


def write_site(folder: Path, pages: int) -> None:
    """Every page has a script, and 40 anchors that other pages link to."""
    for number in range(pages):
        links = (f'<a id="s{step}" href="{(number + step) % pages}.html#s{step}">on</a>' for step in range(40))
        (folder / f"{number}.html").write_text("<script>0</script>" + "\n".join(links))
    (folder / "index.html").write_text('<a href="0.html">in</a>')


def compare(name: str, folder: Path) -> None:
    runs = [[timed("check", folder, "--render", mode)[:2] for mode in ("never", "auto")] for _ in range(ROUNDS)]
    for index, clock in enumerate(("wall", "CPU")):
        never, auto = (statistics.median(run[mode][index] for run in runs) for mode in (0, 1))
        print(f"{name}, {clock}: never {never:.2f} s, auto {auto:.2f} s ({auto / never - 1:+.1%})", flush=True)


def time_app(folder: Path, routes: int) -> None:
    (folder / "index.html").write_text('<body><script src="/app.js"></script>')
    (folder / "app.js").write_text(ROUTER.replace("COUNT", str(routes)))
    wall, _, output = timed("check", folder)
    print(f"app of {routes} routes: {wall:.1f} s; {output.splitlines()[-2]}", flush=True)


def time_dive(folder: Path, links: int) -> None:
    (folder / "index.html").write_text("\n".join(f'<p><a href="/{number}">on</a>' for number in range(links)))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        wall, _, output = timed("dive", f"http://127.0.0.1:{server.server_port}/", "--format", "json")
        server.shutdown()
    print(f"dive of {json.loads(output)['count']:,} links: {wall:.1f} s", flush=True)


def main() -> None:
    for given in sys.argv[1:]:
        compare(given, Path(given))
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as site, tempfile.TemporaryDirectory() as app:
            write_site(Path(site), 500 * size)
            compare(f"{500 * size:,} pages", Path(site))
            time_app(Path(app), 20 * size)
            time_dive(Path(app), 2000 * size)


if __name__ == "__main__":
    main()
