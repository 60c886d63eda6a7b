import json
import subprocess

import pytest

from linkdiver.browser.finder import find_browser
from tests.cluster.processes import eventually
from tests.cluster.scrapyd import Scrapyd
from tests.cluster.sites import Gate, page, result
from tests.command import Checked, environment, query
from tests.server import Reply, links
from tests.sites.config import check_all, configure, findings

needs_chromium = pytest.mark.skipif(not find_browser("chromium", None), reason="needs chromium")
SCRIPTED = "<body><script>document.body.innerHTML = '<a href=made>Made</a><iframe src=/inner></iframe>'</script>"


@pytest.fixture(scope="module")
def scrapyd(tmp_path_factory):
    daemon = Scrapyd(tmp_path_factory.mktemp("scrapyd"))
    try:
        daemon.deploy()
        yield daemon
    finally:
        daemon.stop()


def summary(log):
    """The fields of a job's last line."""
    return dict(field.split("=") for field in log.splitlines()[-1].partition("INFO: ")[2].split())


def left_by(log):
    fields = summary(log)
    return Checked(int(fields["exit_status"]), "", log, fields["out"])


def test_the_egg_is_all_that_the_daemon_knows_of_linkdiver(scrapyd):
    command, env = [scrapyd.python, "-c", "import scrapy, linkdiver"], environment(PYTHONPATH="")
    tried = subprocess.run(command, cwd=scrapyd.folder, env=env, capture_output=True, text=True)
    assert "No module named 'linkdiver'" in tried.stderr
    assert scrapyd.get("listspiders")["spiders"] == ["page", "site", "survey", "worker"]


def test_a_job_leaves_the_run_and_history_of_a_check(scrapyd, serve, check, tmp_path):
    site, hook = serve({"*": page}), serve({"*": "ok"})
    for state in ("new", "still"):
        checked = check(site.url + "0", "--max-pages", 30, "--exclude", "gone-1", "--exclude", "gone-2")
        arguments = {"max_pages": 30, "exclude": '["gone-1", "gone-2"]', "out": tmp_path / "job"}
        arguments["notify"] = hook.url.replace("http", "json")
        log = scrapyd.log_of(scrapyd.schedule("site", url=site.url + "0", **arguments))
        assert result(left_by(log)) == result(checked)
        assert left_by(log).link("gone-3")["state"] == state
    broken = len(query(checked.out, "verdict:broken"))
    assert summary(log).items() >= {"pages": "30", "links": str(len(checked.links)), "broken": str(broken)}.items()
    assert f"'linkdiver/broken': {broken}," in log
    assert "gone-3" in (tmp_path / "job/report.html").read_text()
    assert [b"gone-" in request.body for request in hook.requests] == [True]


def test_jobs_without_out_get_a_folder_for_each_site(scrapyd, serve):
    site = serve({"/a/": links("gone"), "/a-/": links("lost")})
    jobs = [scrapyd.schedule("site", url=site.url + folder) for folder in ("a/", "a-/")]
    first, other = (left_by(scrapyd.log_of(job)) for job in jobs)
    again = left_by(scrapyd.log_of(scrapyd.schedule("site", url=site.url + "a/")))
    assert first.out == again.out != other.out
    assert first.out.startswith(f"{scrapyd.folder}/linkdiver-out/127.0.0.1-{site.port}-a-")
    assert (again.link("gone")["state"], other.link("lost")["state"]) == ("still", "new")


def test_a_cancelled_job_leaves_a_partial_report(scrapyd, serve, tmp_path):
    site = serve({"/": links("a"), "/a": links("stall"), "/stall": (gate := Gate())})
    job = scrapyd.schedule("site", url=site.url, out=tmp_path, timeout=100)
    eventually(lambda: gate.waiting)
    scrapyd.post("cancel", job=job)
    partial = left_by(scrapyd.log_of(job))
    gate.opened.set()
    assert (partial.status, partial.findings) == (3, {"a": "ok ok", "stall": "skipped limit"})
    assert "interrupted" in (tmp_path / "report.html").read_text()


def test_a_bad_argument_is_told_in_the_jobs_log(scrapyd, serve):
    log = scrapyd.log_of(scrapyd.schedule("site", url=serve({}).url, max_page=3))
    assert log.rstrip().endswith("unknown option 'max_page'; did you mean 'max_pages'?")


def test_a_worker_and_its_coordinator_can_be_jobs(scrapyd, serve, check, cluster):
    site = serve({"*": page})
    worker = scrapyd.schedule("worker", redis=cluster.url, concurrency=4)
    log = scrapyd.log_of(scrapyd.schedule("site", url=site.url + "0", redis=cluster.url))
    requests = len(site.requests)
    scrapyd.post("cancel", job=worker)
    assert f"'linkdiver/targets': {requests}" in scrapyd.log_of(worker)
    assert result(left_by(log)) == result(check(site.url + "0"))
    assert cluster.PASSWORD not in log + scrapyd.log_of(worker)


@needs_chromium
def test_a_page_job_renders(scrapyd, serve, tmp_path):
    job = scrapyd.schedule("page", url=serve({"/": SCRIPTED}).url, fetch="true", out=tmp_path)
    assert left_by(scrapyd.log_of(job)).findings["made"] == "broken not-found"


@needs_chromium
def test_a_survey_job_writes_its_results(scrapyd, serve, tmp_path):
    site = serve({"/": SCRIPTED, "/inner": "Inside"})
    (sites := tmp_path / "sites.txt").write_text(site.url)
    scrapyd.log_of(job := scrapyd.schedule("survey", list=sites, format="json", max_pages=1))
    (results,) = (scrapyd.folder / "output" / job).glob("*.json")
    assert site.url + "inner" in json.dumps(json.loads(results.read_text()))


def test_all_sites_of_a_file_become_jobs_that_share_a_night_and_an_overview(scrapyd, serve, tmp_path):
    other = serve({"/": "<p>Fine"})
    faulty, sound = serve({"/": links("/gone", "/skip", other.url)}), serve({"/": links(other.url)})
    configure(tmp_path, faulty=faulty, sound=sound, unbuilt={"start": "public"})
    done = check_all(tmp_path, "--scrapyd", scrapyd.url, "--exclude", "skip", "--exclude", "none")
    assert done.returncode == 0, done.stderr
    for line in done.stdout.splitlines()[:3]:
        scrapyd.log_of(line.split()[-1])
    assert findings(tmp_path, "faulty") == {
        "/gone": "broken not-found",
        "/skip": "skipped excluded",
        other.url: "ok ok",
    }
    assert (findings(tmp_path, "sound"), other.hits) == ({other.url: "ok ok"}, {"/": 1})
    overview = (tmp_path / "out/overview.html").read_text()
    assert "2 of 3 sites need attention" in overview and "there is no folder" in overview


def test_a_daemon_that_takes_no_job_is_named_with_the_cause(serve, tmp_path):
    configure(tmp_path, a="https://a.test/", b="https://b.test/")
    answers = {
        "project 'linkdiver' not found": '{"status": "error", "message": "project \'linkdiver\' not found"}',
        "status 401": Reply(status=401),
        "not the answer of a scrapyd": "<h1>Welcome",
    }
    for cause, answer in answers.items():
        daemon = serve({"/schedule.json": answer})
        done = check_all(tmp_path, "--scrapyd", daemon.url.replace("//", "//ann:${PASS}@"), env={"PASS": "salt"})
        assert (done.returncode, daemon.requests[0].headers["authorization"]) == (3, "Basic YW5uOnNhbHQ=")
        assert "2 sites could not be scheduled" in done.stderr and cause in done.stderr and "salt" not in done.stderr
