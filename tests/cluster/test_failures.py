import signal
import sys

import pytest

from linkdiver.version import VERSION
from tests.cluster.processes import eventually, free_port
from tests.cluster.sites import Gate, page, result
from tests.command import linkdiver
from tests.server import links

QUICK = "--redis-timeout", 9


@pytest.fixture
def stalled(serve, check, cluster):
    """A shared crawl that is stuck on some pages, and the result that it should come to."""

    class Stalled:
        site, gate = serve({"*": page}), Gate()
        arguments = site.url + "0", *QUICK
        expected = result(check(site.url + "0"))
        site.routes |= dict.fromkeys(("/10", "/11", "/12"), gate)
        worker = cluster.worker()
        coordinator = cluster.coordinator(*arguments)

    eventually(lambda: len(Stalled.gate.waiting) == 3)
    yield Stalled
    Stalled.gate.opened.set()


def test_a_killed_workers_targets_go_to_one_that_joins(stalled, cluster, finish):
    stalled.worker.kill()
    stalled.gate.opened.set()
    stalled.coordinator.says("waiting for a worker")
    cluster.worker()
    assert result(finish(stalled.coordinator)) == stalled.expected
    assert cluster.client.keys() == []


def test_workers_that_leave_hand_their_targets_back_unblamed(stalled, cluster, finish):
    worker = stalled.worker
    for count in (6, 9, 12):
        assert worker.stop() == 0
        worker = cluster.worker()
        eventually(lambda count=count: len(stalled.gate.waiting) >= count)
    stalled.gate.opened.set()
    assert result(finish(stalled.coordinator)) == stalled.expected


def test_a_slow_target_stays_with_its_worker(serve, cluster, finish):
    site = serve({"/": (gate := Gate(lambda request: "Fine"))})
    cluster.workers(2)
    coordinator = cluster.coordinator(site.url, "--min-pages", "1", *QUICK)
    eventually(lambda: gate.waiting)
    gate.opened.wait(4.5)  # a lease and a half
    gate.opened.set()
    assert (finish(coordinator).status, site.hits["/"]) == (0, 1)


@pytest.mark.parametrize("saved", [False, True])
def test_a_restart_of_redis_loses_nothing(stalled, cluster, finish, saved):
    if saved:
        cluster.client.save()
    cluster.server.kill()
    stalled.coordinator.says("waiting for Redis")
    cluster.start_redis()
    stalled.gate.opened.set()
    assert result(finish(stalled.coordinator)) == stalled.expected
    assert cluster.client.keys() == []


def test_a_flush_of_redis_loses_nothing(stalled, cluster, finish):
    cluster.client.flushall()
    stalled.gate.opened.set()
    assert result(finish(stalled.coordinator)) == stalled.expected


def test_a_redis_that_freezes_for_a_while_loses_nothing(stalled, cluster, finish):
    cluster.server.popen.send_signal(signal.SIGSTOP)
    try:
        stalled.coordinator.says("waiting for Redis")
    finally:
        cluster.server.popen.send_signal(signal.SIGCONT)
    stalled.gate.opened.set()
    assert result(finish(stalled.coordinator)) == stalled.expected


def test_without_redis_it_exits_3_and_resume_finishes(stalled, cluster, finish):
    cluster.server.kill()
    partial = finish(stalled.coordinator)
    assert (partial.status, "could not be used for 9 s; finish the run with --resume" in partial.stderr) == (3, True)
    assert cluster.PASSWORD not in partial.stderr + stalled.worker.said
    cluster.start_redis()
    stalled.gate.opened.set()
    assert result(finish(cluster.coordinator(*stalled.arguments, "--resume"))) == stalled.expected


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_an_ended_coordinator_leaves_nothing_in_redis_and_resume_finishes(stalled, cluster, finish, end):
    getattr(stalled.coordinator, end)()
    eventually(lambda: not cluster.client.keys())
    stalled.gate.opened.set()
    assert result(finish(cluster.coordinator(*stalled.arguments, "--resume"))) == stalled.expected


def test_a_target_that_kills_three_workers_is_reported_and_its_neighbours_are_not(serve, cluster, finish):
    workers = [cluster.worker()]

    def fatal(request):
        eventually(lambda: len(gate.waiting) >= 3 * min(request.count, 2))  # they share its first two deaths
        workers[-1].kill()
        if request.count == 2:
            gate.opened.set()
        workers.append(cluster.worker())

    gate = Gate(lambda request: "Fine")
    site = serve({"/": links("fatal", *"abc"), "/fatal": fatal, "/a": gate, "/b": gate, "/c": gate})
    shared = finish(cluster.coordinator(site.url, *QUICK))
    assert shared.findings == {"fatal": "unverified workers-died", **dict.fromkeys("abc", "ok ok")}
    assert (shared.status, site.hits["/fatal"]) == (3, 3)


def test_a_worker_of_another_version_is_refused(serve, cluster):
    site = serve({"/": "Fine"})
    older = "import linkdiver.version as v; v.VERSION = '0.0.1'; from linkdiver.cli import main; main()"
    worker = cluster.worker(command=[sys.executable, "-c", older])
    coordinator = cluster.coordinator(site.url)
    assert worker.says(f"the worker has linkdiver 0.0.1, and the coordinator {VERSION}")
    assert coordinator.says(f"it has linkdiver 0.0.1, not {VERSION}")
    assert coordinator.says("waiting for a worker")
    assert (site.requests, coordinator.stop(), cluster.client.keys()) == ([], 3, [])


def test_a_redis_that_never_comes_up_exits_3(serve, check):
    checked = check(serve({}).url, "--redis", f"redis://127.0.0.1:{free_port()}", "--redis-timeout", 1)
    assert (checked.status, "could not be used" in checked.stderr) == (3, True)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("redis://:salt@127.0.0.1:{port}", "another user name or password"),
        ("redis://127.0.0.1:{port}", "another user name or password"),
        ("redis://:{password}@127.0.0.1:{port}/99", "out of range"),
        ("redis://:salt@127.0.0.1:{port}?colour=red", "cannot be used"),
        ("redis://:salt@127.0.0.1:99999", "cannot be used"),
        ("redis://:salt/salt@127.0.0.1:{port}", "expected redis://"),
        ("127.0.0.1:{port}", "expected redis://"),
        ("redis://:${{NO_SUCH_VARIABLE}}@127.0.0.1:{port}", "NO_SUCH_VARIABLE is not set"),
    ],
)
def test_a_bad_redis_url_gets_one_line_without_its_password(serve, cluster, tmp_path, url, message):
    for command in (["worker"], ["check", serve({}).url]):
        said = linkdiver(*command, "--redis", url.format(port=cluster.port, password=cluster.PASSWORD), cwd=tmp_path)
        assert (said.returncode, said.stderr.count("\n"), message in said.stderr) == (2, 1, True), said.stderr
        assert "salt" not in said.stderr
    assert not (tmp_path / "linkdiver-out").exists()


def test_a_folder_is_not_shared(check, tmp_path):
    checked = check(tmp_path, "--redis", f"redis://127.0.0.1:{free_port()}")
    assert (checked.status, "live sites" in checked.stderr) == (2, True)
