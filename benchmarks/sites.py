"""Times `check --all` beside a separate check of each site. Usage: python -m benchmarks.sites [SITES [ROUNDS]]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import servers, tools
from benchmarks.measure import BIN, Measure, in_turn, measure
from linkdiver.query.standing import standings_in
from linkdiver.store.output_dir import OutputDir

PAGES = 20


def together(starts: list[str]) -> Measure:
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "linkdiver.toml")
        config.write_text("".join(f'[[site]]\nname = "{n}"\nstart = "{url}"\n' for n, url in enumerate(starts)))
        result = measure(BIN / "linkdiver", "check", "--all", "--config", config, "--out", scratch)
        whole = [site for site in standings_in(OutputDir(scratch)) if site.info and site.info.pages >= PAGES]
    if len(whole) < len(starts):
        raise SystemExit(f"only {len(whole)} of {len(starts)} sites were checked:\n{result.output[-2000:]}")
    return result


def apart(starts: list[str]) -> Measure:
    each = [tools.linkdiver(start, pages=PAGES) for start in starts]
    seconds, cpu = sum(one.seconds for one in each), sum(one.cpu for one in each)
    return Measure(seconds, cpu, max(one.megabytes for one in each), "")


def main(sites: int = 30, rounds: int = 3) -> bool:
    with servers.generated():
        hosts = (f"127.0.1.{number % servers.HOSTS + 1}:{servers.GENERATED_PORT}" for number in range(sites))
        starts = [f"http://{host}/{PAGES}/0/0.html" for host in hosts]
        ours, separate = in_turn(rounds, [partial(together, starts), partial(apart, starts)])
    share = ours.seconds / separate.seconds
    print(f"{sites} sites of {PAGES} pages: --all {ours.seconds:.1f} s, {ours.cpu:.1f} s CPU")
    print(f"One after another: {separate.seconds:.1f} s, {separate.cpu:.1f} s CPU. --all takes {share:.0%} of that.")
    return share >= 0.5


if __name__ == "__main__":
    servers.isolate()
    sys.exit(main(*map(int, sys.argv[1:3])))
