import fcntl
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
import termios
import threading
import time
from contextlib import closing

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.command import LINKDIVER, ROOT, environment, linkdiver
from tests.server import Reply, links
from tests.tangle import tangle

PAGES = 120
page = tangle(PAGES)


def result(checked):
    return checked.status, [link | {"first_seen": None} for link in checked.links]


def heed_hang_up():
    """The tests themselves may run under nohup."""
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def start(tmp_path):
    def popen(*arguments, out="out", **options):
        command = [*LINKDIVER, "check", *map(str, arguments), "--out", out]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"preexec_fn": heed_hang_up, **pipes, **options}
        return subprocess.Popen(command, cwd=tmp_path, env=environment(), text=True, **options)

    return popen


@pytest.fixture
def stalling(serve):
    """A site whose page /stall does not answer until it is released."""
    reached, released = threading.Event(), threading.Event()

    def stall(request):
        reached.set()
        released.wait(60)
        return links("gone")

    site = serve({"/": links("a"), "/a": links("stall"), "/stall": stall})
    site.reached, site.release = reached, released.set
    yield site
    released.set()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_gives_a_partial_report_and_resume_finishes_it(stalling, start, check, tmp_path, stop):
    process = start(stalling.url, "--timeout", 100)
    assert stalling.reached.wait(60)
    process.send_signal(stop)
    _, said = process.communicate(timeout=30)
    assert (process.returncode, said) == (
        3,
        "linkdiver: not fully checked: The run was interrupted. Finish it with --resume.\n",
    )
    assert "interrupted" in (tmp_path / "out/report.html").read_text()
    assert "other" in check(stalling.url, "--resume", "--no-external").stderr
    stalling.release()
    resumed = check(stalling.url, "--resume")
    assert (stalling.hits["/"], stalling.hits["/a"], len(OutputDir(resumed.out).files())) == (1, 1, 1)
    assert result(resumed) == result(check(stalling.url, out="unbroken"))


def test_a_terminal_that_closes_leaves_a_partial_run(stalling, start, tmp_path):
    def adopt_the_terminal():
        heed_hang_up()
        fcntl.ioctl(1, termios.TIOCSCTTY, 0)

    window, terminal = os.openpty()
    streams = {"stdout": terminal, "stderr": terminal, "start_new_session": True, "preexec_fn": adopt_the_terminal}
    process = start(stalling.url, "--timeout", 100, **streams)
    os.close(terminal)
    assert stalling.reached.wait(60)
    os.close(window)
    assert process.wait(60) == 3
    with OutputDir(tmp_path / "out").open() as run:
        assert run.info.resumable


def test_under_nohup_a_hang_up_changes_nothing(stalling, start):
    process = start(stalling.url, "--timeout", 100, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    assert stalling.reached.wait(60)
    process.send_signal(signal.SIGHUP)
    stalling.release()
    _, said = process.communicate(timeout=60)
    assert (process.returncode, said) == (1, "")


@pytest.mark.parametrize("name", ["crawl", "dive", "map", "serve"])
def test_a_hang_up_ends_each_command_tidily(stalling, tmp_path, name):
    command, status = {
        "crawl": ([sys.executable, "-m", "scrapy", "crawl", "site", "-a", f"url={stalling.url}", "-a", "out=out"], 3),
        "dive": ([*LINKDIVER, "dive", stalling.url + "stall", "--render", "never"], 3),
        "map": ([*LINKDIVER, "map", "--site", stalling.url], 3),
        "serve": ([*LINKDIVER, "serve", "--port", "0"], 0),
    }[name]
    (temporary := tmp_path / "tmp").mkdir()
    env = environment(TMPDIR=str(temporary), SCRAPY_SETTINGS_MODULE="linkdiver.settings", PYTHONPATH=str(ROOT))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=tmp_path, env=env, text=True, preexec_fn=heed_hang_up, **pipes)
    assert process.stdout.readline() if name == "serve" else stalling.reached.wait(60)
    process.send_signal(signal.SIGHUP)
    _, said = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in said, list(temporary.iterdir())) == (status, False, []), said


def test_a_busy_out_is_refused(stalling, start, check):
    process = start(stalling.url)
    assert stalling.reached.wait(60)
    second = check(stalling.url)
    stalling.release()
    process.communicate(timeout=60)
    assert (second.status, "another run is writing" in second.stderr, process.returncode) == (2, True, 1)


@pytest.mark.parametrize("seed", range(20))
def test_a_run_killed_at_any_moment_resumes_to_the_unbroken_result(serve, start, check, seed):
    dice, due = random.Random(seed), threading.Event()
    site = serve({"*": page})
    options = site.url + "0", "--concurrency", 2, *(("--max-pages", 90) if seed % 2 else ())
    unbroken = result(check(*options, out="unbroken"))
    fatal = len(site.requests) + dice.randrange(1, len(site.requests))

    def slowly(request):  # so that the run lasts through a few commits
        time.sleep(0.04)
        if len(site.requests) >= fatal:
            due.set()
        return page(request)

    site.routes["*"] = slowly
    process = start(*options)
    assert due.wait(60)
    process.kill()
    process.communicate()
    site.routes["*"] = page
    assert result(check(*options, "--resume")) == unbroken


def test_a_full_disk_harms_nothing_and_resume_finishes_the_run(serve, start, check):
    site = serve({"/": "Fine", "*": lambda request: Reply(status=404)})
    earlier = check(site.url)
    kept = {file: file.read_bytes() for file in earlier.out.rglob("*.*")}
    site.routes |= {"/": links(*range(40)), **{f"/{n}": links(*(f"/#{n}-{m}" for m in range(600))) for n in range(40)}}
    process = start(site.url, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)))
    _, said = process.communicate(timeout=60)
    assert (process.returncode, said.count("\n"), "--resume" in said) == (3, 1, True), said
    assert {file: file.read_bytes() for file in kept} == kept
    assert result(check(site.url, "--resume")) == result(check(site.url, out="unbroken"))


def newer(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "newer linkdiver"),
        (lambda file: file.write_bytes(b"not a run" * 100), "damaged"),
        (lambda file: file.write_bytes(b""), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:20_000]), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:12_288].ljust(file.stat().st_size, b"\xff")), "damaged"),
    ],
)
def test_a_spoilt_run_gets_a_clear_message_and_is_left_untouched(serve, check, spoil, message):
    site = serve({"/": links("gone")})
    out = check(site.url).out
    spoil(file := OutputDir(out).files()[0])
    before = file.read_bytes()
    for command in (("check", site.url, "--keep", 1, "--out", out), ("query", out), ("report", out)):
        said = linkdiver(*command)
        assert (said.returncode, message in said.stderr, said.stderr.count("\n")) == (2, True, 1), said.stderr
    assert file.read_bytes() == before
