"""Times a shared crawl on a generated site, with Redis and all workers on this machine.

python -m benchmarks.cluster scaling   1, 2 and 4 workers of 8 connections each, against replies delayed by 200 ms
python -m benchmarks.cluster cost      the CPU time and memory of each process, at 5,000 and 50,000 pages
"""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import servers
from benchmarks.measure import Measure, in_turn, measure
from linkdiver.store.output_dir import OutputDir
from tests.cluster.processes import Cluster
from tests.command import LINKDIVER


class Shared(NamedTuple):
    coordinator: Measure
    workers_cpu: float
    redis_cpu: float
    redis_megabytes: float


def _cpu(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in [process, *process.children(recursive=True)])


def crawl(site: str, pages: int, delay_ms: int, workers: int, connections: int) -> Shared:
    with tempfile.TemporaryDirectory() as folder:
        cluster, out = Cluster(Path(folder)), Path(folder, "out")
        try:
            pids = [worker.popen.pid for worker in cluster.workers(workers, "--concurrency", connections)]
            idle = sum(map(_cpu, pids))
            options = "--redis", cluster.url, "--concurrency", 64, "--out", out
            coordinator = measure(*LINKDIVER, "check", f"{site}/{pages}/{delay_ms}/0.html", *options)
            assert OutputDir(out).open().info.pages == pages, coordinator.output
            peak = cluster.client.info("memory")["used_memory_peak"] / 2**20
            return Shared(coordinator, sum(map(_cpu, pids)) - idle, _cpu(cluster.server.popen.pid), peak)
        finally:
            cluster.close()


def scaling(site: str) -> None:
    counts = 1, 2, 4
    times = in_turn(3, [lambda count=count: crawl(site, 3000, 200, count, 8).coordinator for count in counts])
    for count, each in zip(counts, times, strict=True):
        print(f"{count} workers: {each.seconds:.1f} s, {times[0].seconds / each.seconds:.2f} times as fast as one")


def cost(site: str) -> None:
    for pages in (5_000, 50_000):
        coordinator, *cpu, redis_megabytes = crawl(site, pages, 0, 2, 32)
        ours, workers, redis = (f"{1000 * seconds / pages:.2f} ms" for seconds in (coordinator.cpu, *cpu))
        print(f"{pages:,} pages, CPU a page: coordinator {ours}, workers {workers}, Redis {redis}")
        print(f"  coordinator {coordinator}; Redis at most {redis_megabytes:.1f} MB")


if __name__ == "__main__":
    parts = {"scaling": scaling, "cost": cost}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    part = parts[parser.parse_args().part]
    servers.isolate()
    with servers.generated() as site:
        part(site)
