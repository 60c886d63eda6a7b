"""Real checks, night after night: what is told when, and what a kill or a change of options does to that."""

import json
import os
import random
import signal
import subprocess
import sys

import pytest

import linkdiver
from tests.command import LINKDIVER, ROOT, environment, scrapy
from tests.server import Reply, links

# This is the command, killed just before or just after it gives the judged run its final name.
KILLED_AT_RENAME = """
import os, pathlib, sys
from linkdiver.cli import main
rename, when = pathlib.Path.rename, sys.argv.pop(1)
def killing(path, target):
    if str(target).endswith(".sqlite") and when == "before":
        os.kill(os.getpid(), 9)
    renamed = rename(path, target)
    if str(target).endswith(".sqlite"):
        os.kill(os.getpid(), 9)
    return renamed
pathlib.Path.rename = killing
main()"""


@pytest.fixture
def hook(serve):
    server = serve({"*": "ok"})

    def heard():
        messages = [json.loads(request.body) for request in server.requests]
        server.requests.clear()
        return messages

    server.heard = heard
    return server


def new_in(messages):
    return [[problem["url"].rpartition("/")[2] for problem in each["new_problems"]] for each in messages]


def test_a_partial_site_is_told_when_that_begins_changes_and_ends(serve, check, hook):
    site = serve({"/": links("/")})

    def night(*flags):
        check(site.url, "--webhook", hook.url, *flags)
        return [(each["complete"], each["text"]) for each in hook.heard()]

    assert night() == []
    del site.routes["/"]
    [(complete, text)] = night()
    assert not complete and "could not be checked\nIncomplete: The start page" in text
    assert night() == []
    site.routes["/"] = links("/")
    [(complete, text)] = night("--min-pages", "5")
    assert not complete and "not fully checked" in text and "--min-pages asks for 5" in text
    [(complete, text)] = night()
    assert complete and "fully checked again" in text


def test_alerts_outlive_their_runs_and_a_change_of_receivers(serve, check, hook):
    site, other = serve({"/": links("a")}), serve({"*": "ok"})
    hook.routes["*"] = Reply(status=403)
    check(site.url, "--keep", "1", "--webhook", hook.url)
    site.routes["/"] = links("a", "b")
    assert "will send 2 alerts" in check(site.url, "--keep", "1", "--webhook", hook.url).stderr
    hook.routes["*"], _ = "ok", hook.heard()
    assert check(site.url, "--keep", "1", "--webhook", other.url).stderr == ""
    assert (len(other.requests), hook.requests) == (2, [])  # It has taken the place of the address that failed.
    checked = check(site.url, "--keep", "1", "--webhook", other.url, "--webhook", hook.url)
    assert (new_in(messages := hook.heard()), len(other.requests)) == ([["a"], ["b"]], 2)
    assert all("This comes late" in each["text"] for each in messages)
    assert len(list(checked.out.glob("runs/*.sqlite"))) == 1


def test_a_kill_at_any_step_loses_nothing_and_repeats_nothing(serve, check, hook, tmp_path):
    site = serve({"/": links("a")})
    words = ["check", site.url, "--webhook", hook.url, "--out", "out"]

    def killed(when):
        command = [sys.executable, "-c", KILLED_AT_RENAME, when, *words]
        assert subprocess.run(command, cwd=tmp_path, env=environment()).returncode == -signal.SIGKILL

    killed("before")
    site.routes["/"] = links("a", "b")
    killed("after")
    site.routes["/"] = links("a", "b", "c")
    hook.routes["*"] = lambda _: os.kill(sending.pid, signal.SIGKILL)  # The receiver does not take it either.
    sending = subprocess.Popen([*LINKDIVER, *words], cwd=tmp_path, env=environment())
    assert (sending.wait(), new_in(hook.heard())) == (-signal.SIGKILL, [["a"]])
    hook.routes["*"] = "ok"
    check(site.url, "--webhook", hook.url, "--resume")
    assert new_in(hook.heard()) == [["a"], ["b"], ["c"]]


def test_a_run_that_cannot_be_stored_says_so_and_its_resumption_tells_the_news(serve, check, hook, tmp_path):
    site = serve({"/": links("a")})
    (tmp_path / "out/report.html").mkdir(parents=True)
    assert check(site.url, "--webhook", hook.url).status == 3
    [message] = hook.heard()
    assert "could not be checked" in message["text"] and "cannot write" in message["text"]
    (tmp_path / "out/report.html").rmdir()
    (tmp_path / "out/runs/alerts.json").write_text('{"cut short')
    assert "cannot read the alerts" in check(site.url, "--webhook", hook.url, "--resume").stderr
    assert new_in(hook.heard()) == [["a"]]


def test_a_resumed_run_tells_only_what_it_adds(serve, check, hook, tmp_path):
    def interrupt(_):
        checking.send_signal(signal.SIGTERM)
        checking.wait()

    site = serve({"/": links("http://[a", "slow"), "/slow": interrupt})
    command = [*LINKDIVER, "check", site.url, "--webhook", hook.url, "--out", tmp_path / "out"]
    checking = subprocess.Popen(command, env=environment(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    checking.wait()
    [first] = hook.heard()
    site.routes["/slow"] = links("b")
    check(site.url, "--webhook", hook.url, "--resume")
    [second] = hook.heard()
    assert (new_in([first, second]), first["complete"], second["complete"]) == ([["[a"], ["b"]], False, True)
    assert (second["run"], second["new"], second["still"]) == (first["run"], 1, 1)


def test_scrapy_and_the_library_share_the_outbox_and_log_no_address(serve, hook, tmp_path):
    site, out = serve({"/": links("a")}), tmp_path / "out"
    hook.routes["*"] = Reply(status=403)
    plain, apprise = hook.url + "s4lt-1", hook.url.replace("http", "json") + "s4lt-2"
    arguments = f"url={site.url}", f"out={out}", f"webhook={plain}", f"notify={json.dumps([apprise])}"
    crawl = scrapy("crawl", "site", "-L", "DEBUG", *(word for each in arguments for word in ("-a", each)), cwd=ROOT)
    assert crawl.stderr.count("failed: status 403") == 2 and "s4lt" not in crawl.stderr
    hook.routes["*"], _ = "ok", hook.heard()
    # With an OUT of its own, a job carries on from its baseline.
    linkdiver.check(site.url, out=tmp_path / "next", baseline=out, webhook=plain, notify=apprise).close()
    assert sorted(request.target for request in hook.requests) == ["/s4lt-1", "/s4lt-2"]


def test_a_check_by_hand_does_not_use_up_the_news(serve, check, hook):
    site = serve({"/": links("/old")})
    check(site.url, "--webhook", hook.url)
    site.routes["/"] = links("/old", "/broken-today")
    check(site.url)
    for _ in range(2):
        check(site.url, "--webhook", hook.url)
    assert new_in(hook.heard()) == [["old"], ["broken-today"]]


def counts_in(messages):
    return [(each["new"], each["fixed"]) for each in messages]


def test_a_fix_that_a_check_by_hand_saw_first_is_told_and_so_is_the_next_breakage(serve, check, hook):
    site = serve({"/": links("/", "/gone")})
    check(site.url, "--webhook", hook.url)
    for page in "<p>Back", Reply(status=404):
        site.routes["/gone"] = page
        check(site.url)
        check(site.url, "--webhook", hook.url)
    assert counts_in(hook.heard()) == [(1, 0), (0, 1), (1, 0)]


def test_a_link_that_cannot_be_judged_or_is_out_of_sight_is_not_told_as_fixed(serve, check, hook):
    other = serve({})
    site = serve({"/": links("/", "/page"), "/page": links(other.url), "/new/": links("/new/")})

    def night(start="", *flags):
        check(site.url + start, "--webhook", hook.url, "--retries", 0, *flags)
        return counts_in(hook.heard())

    assert night() == [(1, 0)]
    assert night("", "--no-external") == night("", "--max-pages", 1) == []
    other.routes["/"] = Reply(status=503)
    assert night() == []
    del other.routes["/"]
    assert night() == night("new/") == []


def test_an_ignored_link_is_never_news_until_its_ignore_ends(serve, check, hook, tmp_path):
    site, config = serve({}), tmp_path / "linkdiver.toml"
    config.write_text('[[ignore]]\nurl = "gone"\nreason = "flaky"')
    for hrefs in ["/gone"], [], ["/gone"]:
        site.routes["/"] = links("/", *hrefs)
        check(site.url, "--webhook", hook.url)
    assert hook.heard() == []
    config.unlink()
    check(site.url)
    check(site.url, "--webhook", hook.url)
    assert new_in(hook.heard()) == [["gone"]]


def test_an_owner_hears_of_their_own_fix_while_another_still_has_the_link(serve, check, hook, tmp_path):
    site, config = serve({"/": links("/shop", "/api"), "/api": links("/gone")}), tmp_path / "linkdiver.toml"

    def night(shop, pattern="/shop"):
        site.routes["/shop"] = shop
        config.write_text(f'[owners]\n"{pattern}" = "shop"\n[notify-owners]\nshop = "{hook.url}"')
        check(site.url)
        return counts_in(hook.heard())

    assert [night(page) for page in (links("/gone"), "<p>Mended", links("/gone"))] == [[(1, 0)], [(0, 1)], [(1, 0)]]
    assert night(links("/gone"), pattern="/another") == []


def test_a_limited_run_is_not_called_a_full_check(serve, check, hook):
    site = serve({})
    check(site.url, "--webhook", hook.url)
    site.routes |= {"/": links("/a"), "/a": links("/")}
    check(site.url, "--webhook", hook.url, "--max-pages", 1)
    assert "checked again, up to your limit" in hook.heard()[-1]["text"]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_checks_come_between_a_receiver_hears_of_each_change(build, check, hook, seed):
    chance, broken, known = random.Random(seed), set(), set()
    check(build({"index.html": links("index.html")}), "--webhook", hook.url)
    for _ in range(16):
        broken ^= set(chance.sample("abcde", chance.randint(0, 2)))
        folder = build({"index.html": links("index.html", *sorted(broken))})
        if chance.random() < 0.4:
            check(folder)
        else:
            check(folder, "--webhook", hook.url)
            messages = hook.heard()
            assert {name for names in new_in(messages) for name in names} >= broken - known
            assert sum(message["fixed"] for message in messages) == len(known - broken)
            known = set(broken)


def test_a_run_without_receivers_in_a_chain_of_baselines_loses_no_alert(serve, hook, tmp_path):
    site, hook.routes["*"] = serve({"/": links("a")}), Reply(status=403)
    linkdiver.check(site.url, out=tmp_path / "1", webhook=hook.url).close()
    site.routes["/"], hook.routes["*"], _ = links("a", "b"), "ok", hook.heard()
    linkdiver.check(site.url, out=tmp_path / "2", baseline=tmp_path / "1").close()
    linkdiver.check(site.url, out=tmp_path / "3", baseline=tmp_path / "2", webhook=hook.url).close()
    assert new_in(hook.heard()) == [["a"], ["b"]]


def test_a_corrected_address_gets_what_was_waiting_and_one_that_is_added_later_does_not(serve, check, hook):
    site, hook.routes["/typo"] = serve({"/": links("a")}), Reply(status=404)
    for names in ["typo"], ["team"], ["team", "added"]:
        check(site.url, *(word for name in names for word in ("--webhook", hook.url + name)))
    assert hook.hits == {"/typo": 1, "/team": 1}


def test_a_missing_anchor_whose_page_goes_and_returns_is_never_fixed(serve, check, hook):
    site = serve({"/": links("/", "/p#x")})
    for page in "<p>Text", Reply(status=404), "<p>Text":
        site.routes["/p"] = page
        check(site.url, "--webhook", hook.url)
    assert {fixed for _, fixed in counts_in(hook.heard())} == {0}


def test_a_baseline_that_another_job_advances_fixes_nothing_unseen(serve, check, hook, tmp_path):
    published, staging = serve({"/": links("/")}), serve({"/": links("/", "/x")})
    for page in links("/gone"), Reply(status=500):
        staging.routes["/x"] = page
        check(published.url, out="published")
        check(staging.url, "--baseline", "published", "--webhook", hook.url, "--retries", 0)
    assert counts_in(hook.heard()) == [(1, 0), (1, 0)]
