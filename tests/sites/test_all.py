"""`linkdiver check --all`"""

import json
import os
import resource
import signal
import subprocess
import time
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Barrier, Event

import psutil
import pytest

from linkdiver.query.standing import standings_in
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.unfinished import Unfinished
from tests.cluster.processes import Process, eventually, free_port
from tests.command import LINKDIVER, environment, linkdiver, scrapy
from tests.server import Reply, links
from tests.sites.config import check_all, configure, findings

SOUND = {"/": links("/")}


def standings(folder):
    return {site.title: site for site in standings_in(OutputDir(folder / "out"))}


def test_each_site_gets_its_own_run_and_the_gravest_status_counts(serve, tmp_path):
    sites = {"sound": serve(SOUND), "down": f"http://127.0.0.1:{free_port()}/", "faulty": serve({"/": links("/gone")})}
    sites["unbuilt"] = {"start": "public"}
    for status, gone in (1, "faulty"), (2, "unbuilt"), (3, "down"), (0, "sound"):
        configure(tmp_path, "retries = 0", **sites)
        done = check_all(tmp_path)
        assert done.returncode == status, done.stderr
        assert {line.split()[0] for line in done.stdout.split("\n\n")[0].splitlines()} == set(sites)
        del sites[gone]
        if status == 1:
            assert "4 sites: 1 failed, 1 could not start, 1 not fully checked, 1 passed\nOverview: out/" in done.stdout
            assert "linkdiver.toml: the site unbuilt: start: there is no folder public" in done.stderr
    assert findings(tmp_path, "faulty") == {"/gone": "broken not-found"}
    assert list(standings(tmp_path)) == ["down", "unbuilt", "faulty", "sound"]


def test_no_more_than_jobs_run_at_a_time_and_no_two_runs_share_an_id(serve, tmp_path):
    both, under_way, most = Barrier(2, timeout=60), set(), []

    def start_page(request):
        under_way.add(host := request.headers["host"])
        most.append(len(under_way))
        both.wait()
        under_way.remove(host)
        return links("/")

    configure(tmp_path, **{name: serve({"/": start_page}) for name in "abcd"})
    assert check_all(tmp_path, "--jobs", 2).returncode == 0
    assert max(most) == 2
    assert len({site.info.id for site in standings(tmp_path).values()}) == 4


def test_credentials_reach_only_their_own_site(serve, tmp_path):
    a, b = serve({}), serve({})
    a.routes["/"], b.routes["/"] = links(b.url), links(a.url)
    configure(tmp_path, a={"start": a.url, "header": "X-Key: ${A}"}, b=b.url.replace("//", "//ann:rye-and-salt@"))
    assert check_all(tmp_path, env={"A": "caraway-7-seeds"}).returncode == 0
    seen = [{("x-key" in each.headers, "authorization" in each.headers) for each in site.requests} for site in (a, b)]
    assert seen == [{(True, False), (False, False)}, {(False, True), (False, False)}]


def test_a_login_in_the_file_is_read_from_the_environment_and_one_that_is_passed_is_not(serve, tmp_path):
    site, env = serve(SOUND), {"USER_A": "ann@a.test", "PASSWORD": "12/rye?#salt%41"}
    start = site.url.replace("//", "//${USER_A}:${PASSWORD}@")
    configure(tmp_path, a=start)
    assert "the site a: start: the environment variable USER_A is not set" in check_all(tmp_path).stderr
    assert check_all(tmp_path, env=env).returncode == 0
    assert linkdiver("check", start, "--no-store", cwd=tmp_path, env=env).returncode == 0
    logins = [b64decode(each.headers["authorization"].split()[1]) for each in site.requests if each.target == "/"]
    assert list(dict.fromkeys(logins)) == [b"ann@a.test:12/rye?#salt%41", b"${USER_A}:${PASSWORD}"]
    assert not any(b"rye" in file.read_bytes() for file in (tmp_path / "out").rglob("*.json"))


def test_an_ignore_for_all_sites_need_not_match_in_each(serve, tmp_path):
    configure(tmp_path, '[[ignore]]\nurl = "gone"\nreason = "known"', a=serve({"/": links("/gone")}), b=serve(SOUND))
    assert check_all(tmp_path).returncode == 0
    assert [site.info.stale_ignores for site in standings(tmp_path).values()] == [[], []]


def test_one_site_is_checked_by_name_from_each_way_in(serve, tmp_path):
    sites = {name: serve(SOUND) for name in "abcde"}
    configure(tmp_path, 'out = "out"', **sites)
    assert "Report: out/sites/a/report.html" in linkdiver("check", "--site", "a", cwd=tmp_path).stdout
    assert "2 sites: 2 passed" in linkdiver("check", "--site", "b", "--site", "c", cwd=tmp_path).stdout
    project = {"SCRAPY_SETTINGS_MODULE": "linkdiver.settings"}
    assert scrapy("crawl", "site", "-a", "site=d", cwd=tmp_path, env=project).returncode == 0
    assert [bool(site.requests) for site in sites.values()] == [True, True, True, True, False]
    assert "No broken links found on 4 sites" in (tmp_path / "out/overview.html").read_text()


def test_a_site_that_can_no_longer_start_does_not_stay_green(serve, tmp_path):
    configure(tmp_path, a={"start": serve(SOUND).url, "header": "X-Key: ${KEY}"})
    for env, status in ({"KEY": "k"}, 0), ({}, 2), ({"KEY": "k"}, 0):
        assert linkdiver("check", "--site", "a", "--out", "out", cwd=tmp_path, env=env).returncode == status
        assert ("KEY is not set" in (tmp_path / "out/overview.html").read_text()) == bool(status)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--all", "https://a.test/"], "each [[site]] says what it checks"),
        (["--all", "--site", "a"], "not both"),
        (["--all", "--format", "json"], "linkdiver query OUT/sites/NAME"),
        (["--all", "--no-store"], "--no-store"),
        (["--all", "--timeout", "soon"], "--timeout: expected a time"),
        (["--site", "a", "--site", "z"], "has no site 'z'"),
        (["--scrapyd", "http://127.0.0.1:1"], "pass --all"),
        (["--all", "--scrapyd", "http://127.0.0.1:1", "-H", "X-Key: secret"], "scrapyd shows each job's arguments"),
        (["--all", "--scrapyd", "http://127.0.0.1:1", "--base-url", "https://ann:salt@a.test/"], "has a password"),
        (["--all", "--baseline", "typo"], "baseline: there is no folder typo"),
        (["--all", "--template", "typo.html"], "template: there is no file typo.html"),
        (["--site", "a", "--cookies", "typo.txt"], "cookies: there is no file typo.txt"),
        (["--site", "a", "--timeout", "soon"], "--timeout: expected a time"),
    ],
)
def test_a_command_that_makes_no_sense_checks_nothing(serve, tmp_path, arguments, cause):
    configure(tmp_path, a=(site := serve(SOUND)))
    done = linkdiver("check", *arguments, cwd=tmp_path)
    assert (done.returncode, site.requests, (tmp_path / "linkdiver-out").exists()) == (2, [], False)
    assert cause in done.stderr


@pytest.fixture
def under_way(serve, tmp_path):
    """A check of `held`, which waits for a page, and then of `next`."""
    reached, released = Event(), Event()
    held = serve({"/": links("/slow"), "/slow": lambda _: (reached.set(), released.wait(90), "<p>Late")[-1]})
    configure(tmp_path, 'out = "out"\njobs = 1', held=held, next=serve(SOUND))
    process = Process([*LINKDIVER, "check", "--all"], tmp_path / "log")
    assert reached.wait(90)
    yield process
    released.set()
    process.kill()


def test_a_site_whose_process_is_killed_stops_no_other(under_way, tmp_path):
    psutil.Process(under_way.popen.pid).children()[0].kill()
    assert under_way.wait() == 3
    sites = standings(tmp_path)
    assert (sites["held"].error, sites["next"].is_sound) == ("the check stored no run: it was ended by signal 9", True)


def test_a_second_command_leaves_the_sites_to_the_first_and_marks_none_as_failed(under_way, serve, tmp_path):
    file = tmp_path / "linkdiver.toml"
    file.write_text(f'{file.read_text()}[[site]]\nname = "added"\nstart = "{serve(SOUND).url}"')
    for status, arguments in (2, ["--all"]), (2, ["--site", "held"]), (3, ["--site", "held", "--site", "added"]):
        done = linkdiver("check", *arguments, cwd=tmp_path)
        assert (done.returncode, "another run is writing" in done.stderr) == (status, True)
    assert {name: site.error for name, site in standings(tmp_path).items()} == {"added": None, "held": None}


def test_ctrl_c_stores_what_is_under_way_and_begins_nothing_more(under_way, tmp_path):
    os.kill(under_way.popen.pid, signal.SIGINT)
    assert under_way.wait() == 3
    assert "interrupted before 1 site began" in under_way.said
    assert {name: site.info.resumable for name, site in standings(tmp_path).items()} == {"held": True}


def test_no_check_outlives_a_command_that_is_killed(under_way, tmp_path):
    under_way.kill()
    assert eventually(lambda: (held := standings(tmp_path).get("held")) and held.info).resumable


def test_resume_finishes_the_night_and_keeps_the_news_of_the_sites_that_were_done(serve, tmp_path):
    def interrupt(_):
        os.kill(process.popen.pid, signal.SIGINT)
        process.wait()

    done, cut = serve({"/": links("/gone")}), serve({"/": links("/slow"), "/slow": interrupt})
    configure(tmp_path, 'out = "out"\njobs = 1\nfail-on = "state:new"', done=done, cut=cut, last=serve(SOUND))
    process = Process([*LINKDIVER, "check", "--all"], tmp_path / "log")
    process.wait()
    cut.routes["/slow"], requests = "<p>Quick", len(done.requests)
    resumed = check_all(tmp_path, "--resume")
    assert (resumed.returncode, len(done.requests)) == (1, requests)
    assert "done  1 new" in resumed.stdout and "3 sites: 1 failed, 2 passed" in resumed.stdout
    assert "3 sites: 3 passed" in check_all(tmp_path, "--resume").stdout  # Nothing is left, so this is a new night.


def test_resume_keeps_the_results_of_tonight_alone(serve, tmp_path):
    done, slow = serve(dict(SOUND)), serve({"/": links("/late"), "/late": lambda _: time.sleep(30)})
    configure(tmp_path, done=done, slow={"start": slow.url, "max_time": 1})
    assert check_all(tmp_path).returncode == 3
    done.routes["/"] = links("/gone")
    assert check_all(tmp_path, "--resume").returncode == 3
    Unfinished(OutputDir(tmp_path / "out")).begin(datetime.now(UTC) - timedelta(days=1))
    assert check_all(tmp_path, "--resume").returncode == 1


def test_a_site_that_an_interrupted_night_never_began_keeps_its_history(serve, tmp_path):
    first = serve(dict(SOUND))
    configure(tmp_path, "jobs = 1", first=first, last=serve({"/": links("/gone")}))
    linkdiver("check", "--all", "--out", 1, cwd=tmp_path)
    first.routes["/"] = lambda _: (os.kill(process.popen.pid, signal.SIGINT), process.wait())[0]
    process = Process([*LINKDIVER, "check", "--all", "--out", "2", "--baseline", "1"], tmp_path / "log")
    process.wait()
    first.routes |= SOUND
    assert "0 new, 1 still broken" in linkdiver("check", "--all", "--out", 3, "--baseline", 2, cwd=tmp_path).stdout


def test_a_night_on_which_a_site_cannot_start_breaks_no_chain_of_baselines(serve, tmp_path):
    configure(tmp_path, 'fail-on = "state:new"', a={"start": serve({"/": links("/gone")}).url, "header": "X-Key: ${K}"})
    (tmp_path / "0").mkdir()
    for night, (env, status) in enumerate([({"K": "k"}, 1), ({}, 2), ({"K": "k"}, 0)]):
        done = linkdiver("check", "--all", "--out", night + 1, "--baseline", night, cwd=tmp_path, env=env)
        assert done.returncode == status, done.stderr
    assert "0 new, 1 still broken" in done.stdout


def test_a_site_that_cannot_start_is_announced_once_and_so_is_its_return(serve, tmp_path):
    hook = serve({"*": "ok"})
    configure(tmp_path, f'webhook = "{hook.url}"', a={"start": serve(SOUND).url, "header": "X-Key: ${KEY}"})
    for env in {"KEY": "k"}, {}, {}, {"KEY": "k"}:
        check_all(tmp_path, env=env)
    lost, back = (json.loads(request.body)["text"] for request in hook.requests)
    assert lost.startswith("linkdiver: a could not be checked") and "KEY is not set" in lost
    assert "fully checked again" in back


def test_a_site_whose_start_is_corrected_is_announced_as_checked_again(serve, tmp_path):
    hook, site = serve({"*": "ok"}), serve({"/new/": links("/new/")})
    for path in "old/", "new/":
        configure(tmp_path, f'webhook = "{hook.url}"', a=site.url + path)
        check_all(tmp_path)
    assert ["fully checked again" in json.loads(request.body)["text"] for request in hook.requests] == [False, True]


def test_a_site_whose_folder_cannot_be_written_is_announced_and_does_not_stay_green(serve, tmp_path):
    hook = serve({"*": "ok"})
    configure(tmp_path, f'webhook = "{hook.url}"', a=serve(SOUND), b=serve(SOUND))
    check_all(tmp_path)
    # Permissions would not stop the root user, but a folder in the place of a file does.
    in_the_way = [tmp_path / "out/sites/a" / name for name in ("runs/lock", ".last-check.json.new")]
    for path in in_the_way:
        path.unlink(missing_ok=True)
        path.mkdir()
    assert check_all(tmp_path).returncode == 2
    [text] = (json.loads(request.body)["text"] for request in hook.requests)
    assert "a could not be checked" in text and "cannot write to out/sites/a: Is a directory" in text
    assert "1 of 2 sites needs attention" in (tmp_path / "out/overview.html").read_text()
    for path in in_the_way:
        path.rmdir()
    assert check_all(tmp_path).returncode == 0 and standings(tmp_path)["a"].is_sound


def test_on_a_disk_without_any_room_each_site_is_announced_once(serve, tmp_path):
    hook = serve({"*": "ok"})
    configure(tmp_path, f'webhook = "{hook.url}"', a=serve(SOUND), b=serve(SOUND))
    no_room = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (0, 0))
    command = [*LINKDIVER, "check", "--all"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, preexec_fn=no_room)
    assert done.returncode == 2 and b"Traceback" not in done.stderr
    titles = sorted(json.loads(request.body)["text"].partition("\n")[0] for request in hook.requests)
    assert titles == ["linkdiver: a could not be checked", "linkdiver: b could not be checked"]


@pytest.mark.parametrize(
    ("keys", "status", "why"), [({"base_url": "https://a.test/"}, 3, "no HTML page"), ({}, 2, "no index.html")]
)
def test_a_failed_build_does_not_pass_for_a_folder_of_sources(build, tmp_path, keys, status, why):
    folder = build({"index.html": links("index.html"), "LICENSE.md": "Free"})
    configure(tmp_path, a={"start": str(folder)} | keys)
    assert check_all(tmp_path).returncode == 0
    (folder / "index.html").unlink()
    assert check_all(tmp_path).returncode == status
    assert why in standings(tmp_path)["a"].error


def test_a_folder_of_sources_is_not_taken_for_the_failed_build_beside_it(build, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("[Itself](a.md)")
    built = build({"index.html": links("index.html")})
    (tmp_path / "linkdiver.toml").write_text(f'start = "{built}"\nbase-url = "https://a.test/"')
    assert [linkdiver("check", *named, cwd=tmp_path).returncode for named in ([], ["docs"], ["docs"])] == [0, 0, 0]


def test_the_working_folder_changes_no_result_and_a_list_has_its_baseline_too(serve, tmp_path):
    (project := tmp_path / "project").mkdir()
    files = {"old.txt": serve({}).url + "gone", "a.md": "[Fine](/b.md) [Gone](c.md)", "b.md": "B", "../README.md": ""}
    for name, text in files.items():
        (project / name).write_text(text)
    file = configure(project, 'fail-on = "state:new"', listed={"list": "old.txt"}, sources={"start": ["a.md", "b.md"]})
    for night, cwd in enumerate([project, tmp_path, "/"]):
        baseline = ["--baseline", tmp_path / str(night - 1)] * bool(night)
        done = linkdiver("check", "--all", "--config", file, "--out", tmp_path / str(night), *baseline, cwd=cwd)
        assert done.returncode == (0 if night else 1)
        assert done.stdout.count("0 new, 1 still broken" if night else "1 new") == 2, done.stdout


def test_a_name_that_the_locale_cannot_spell_is_refused(serve, tmp_path):
    configure(tmp_path, Bäckerei=serve(SOUND))
    done = check_all(tmp_path, env={"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0})
    assert done.returncode == 2 and "cannot name a folder in this locale" in done.stderr


def test_sites_share_the_addresses_of_owners_and_a_test_tries_each_once(serve, tmp_path):
    hook, faulty = serve({"*": "ok"}), serve({"/": links("/gone")})
    top = f'webhook = "{hook.url}all"\n[notify-owners]\napi = "{hook.url}api"'
    file = configure(tmp_path, top, own={"start": faulty.url, "webhook": hook.url + "own"}, a=faulty, b=faulty)
    assert "no line of [owners] names 'api'" in linkdiver("notify", "--test", cwd=tmp_path).stderr
    file.write_text(file.read_text() + '[site.owners]\n"/" = "API"')
    assert linkdiver("notify", "--test", cwd=tmp_path).returncode == 0
    assert hook.hits == {"/all": 1, "/api": 1, "/own": 1}
    hook.hits.clear()
    assert check_all(tmp_path).returncode == 1
    assert hook.hits == {"/all": 2, "/api": 1, "/own": 1}


def test_a_fault_in_one_option_for_alerts_is_announced_by_the_others_and_so_is_a_first_run(serve, tmp_path):
    hook, start = serve({"*": "ok"}), {"start": serve(SOUND).url}
    top = f'webhook = "{hook.url}"'
    file = configure(tmp_path, top, a=start | {"notify": "${UNSET_ADDRESS}"}, b=start)
    file.write_text(file.read_text() + '[site.owners]\n"*.html" = "web"')
    check_all(tmp_path, "--jobs", 1)
    configure(tmp_path, top, a=start, b=start)
    check_all(tmp_path)
    a, b, *back = (json.loads(request.body)["text"] for request in hook.requests)
    assert "a could not be checked" in a and "b could not be checked" in b
    assert ["fully checked again" in text for text in back] == [True, True]


def test_with_last_night_as_the_baseline_a_site_without_a_run_there_is_checked_and_loses_no_alert(serve, tmp_path):
    hook, keyed = serve({"*": Reply(status=404)}), {"start": serve({"/": links("/gone")}).url, "header": "X-Key: ${K}"}

    def night(number, **env):
        baseline = ["--baseline", number - 1] * (number > 1)
        return linkdiver("check", "--all", "--out", number, *baseline, cwd=tmp_path, env=env)

    configure(tmp_path, f'webhook = "{hook.url}"', a=keyed)
    night(1, K="k")
    hook.routes["*"] = "ok"
    configure(tmp_path, f'webhook = "{hook.url}"', a=keyed, added=serve(SOUND))
    assert "2 sites: 1 could not start, 1 passed" in night(2).stdout
    assert [json.loads(request.body)["new"] for request in hook.requests[1:]] == [1, 0]
    assert "2 sites: 1 failed, 1 passed" in night(3, K="k").stdout
    assert "baseline: there is no folder 8" in night(9, K="k").stderr


def test_only_the_daemon_needs_the_variables_of_its_jobs(serve, tmp_path):
    daemon = serve({"/schedule.json": '{"status": "ok", "jobid": "7"}'})
    configure(tmp_path, 'notify = "${ONLY_THERE}"', a=serve(SOUND))
    done = check_all(tmp_path, "--scrapyd", daemon.url, "--webhook", "https://ann:${ONLY_THERE}@hooks.test/")
    assert (done.returncode, len(daemon.requests)) == (0, 1), done.stderr
