"""Times `linkdiver survey` on generated loopback sites, and watches its memory.

python -m benchmarks.survey speed    50 sites with replies delayed by 100 ms, against one page at a time
python -m benchmarks.survey memory   1,000 pages, with the memory of all processes by tenths of the run
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from linkdiver.survey.results import read_results
from tests.command import LINKDIVER, environment
from tests.server import Server, links


def make_sites(count, pages, delay):
    """Each page has a frame and an image."""

    def reply(request):
        time.sleep(delay)
        if request.target == "/" or request.target.startswith("/page"):
            parts = f'<iframe src="/frame{request.target}"></iframe><img src="/image{request.target}">'
            return parts + links(*(f"/page{number}" for number in range(1, pages)))
        return "part"

    return [Server({"*": reply}) for _ in range(count)]


def megabytes(process):
    """Anonymous memory, which unlike PSS does not change when another browser runs on the machine."""
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = each.memory_info()
            total += memory.rss - memory.shared
    return total / 2**20


def survey(sites, pages, options, watch_memory=False):
    """Returns the seconds taken and, if asked, the memory at each second."""
    samples = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "list").write_text("\n".join(site.url for site in sites))
        began, before = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [*LINKDIVER, "survey", "list", "--max-pages", str(pages), *options]
        run = psutil.Popen(command, cwd=folder, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        while watch_memory and run.poll() is None:
            samples.append(megabytes(run))
            time.sleep(1)
        results = Path(folder, run.communicate()[0].decode().strip())
        seconds, cpu = time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        found = sum(len(page.subdocuments) for site in read_results(results) for page in site.pages)
    assert found == len(sites) * pages, f"only {found} pages were inventoried"
    print(f"{found} pages, {' '.join(options)}: {seconds:.1f} s, {cpu:.1f} s of CPU", flush=True)
    return seconds, samples


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["speed", "memory"])
    parser.add_argument("--browser", default="chromium")
    parser.add_argument("--sites", type=int, default=50)
    parser.add_argument("--pages", type=int, help="of each site; 10 for speed and 20 for memory")
    arguments = parser.parse_args()
    browser = ["--browser", arguments.browser]
    if arguments.measure == "speed":
        pages = arguments.pages or 10
        sites = make_sites(arguments.sites, pages, delay=0.1)
        together, alone = (survey(sites, pages, browser + more)[0] for more in ([], ["--concurrency", "1"]))
        print(f"{alone / together:.1f} times as fast as one page at a time")
    else:
        pages = arguments.pages or 20
        _, samples = survey(make_sites(arguments.sites, pages, delay=0), pages, browser, watch_memory=True)
        tenths = (samples[len(samples) * part // 10 : len(samples) * (part + 1) // 10 + 1] for part in range(10))
        print("Median MB:", *(round(statistics.median(tenth)) for tenth in tenths))


if __name__ == "__main__":
    main()
