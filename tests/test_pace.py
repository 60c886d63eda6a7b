"""How long a check waits, and for what, through the command line."""

import json
import signal
import subprocess
import threading
import time

from tests.command import LINKDIVER, environment, scrapy
from tests.server import Reply, links

LIMITED = Reply(status=429, headers={"Retry-After": 50})


def test_a_delay_holds_for_every_request_to_the_own_site(serve, check):
    times = []

    def page(request):
        times.append(time.monotonic())
        return links("a", "b", "c") if request.target in ("/", "/a", "/b", "/c") else Reply(status=404)

    site, began = serve({"*": page}), time.monotonic()
    assert check(site.url, "--delay", 0.5).status == 0
    assert len(times) == 6, "robots.txt and the made-up path count too"
    assert all(moment >= began + 0.5 * place for place, moment in enumerate(times))


def test_the_links_of_a_silent_host_are_unverified_and_most_are_not_requested(serve, check):
    over = threading.Event()
    silent = serve({"*": lambda request: over.wait(100) and None}, "127.0.0.2")
    checked = check(serve({"/": links(*(silent.url + str(n) for n in range(60)))}).url, "--timeout", 2)
    over.set()
    assert (checked.status, set(checked.findings.values())) == (0, {"unverified timeout", "unverified outage"})
    assert len(silent.requests) < 20


def test_a_rate_limit_is_worked_off_in_a_few_runs_and_then_the_oldest_verdicts_go_first(serve, check):
    nights = []

    def page(request):
        with forge.lock:
            return LIMITED if len(nights[-1]) == 20 else nights[-1].add(request.target) or "Fine"

    forge = serve({"*": page}, "127.0.0.2")
    addresses = [forge.url + str(number) for number in range(50)]
    site = serve({"/": links(*addresses[:25], "more"), "/more": links(*addresses[25:])})
    for options in (), ("--fresh",), ("--max-pages", 9), ():
        nights.append(set())
        checked = check(site.url, "--external-wait", 1, *options, timeout=45)
        assert (checked.status, set(checked.findings.values())) == (0, {"ok ok", "unverified rate-limited"})
    assert len(set.union(*nights[:3])) == 50
    assert len(nights[0] - nights[2] - nights[3]) <= 2, "requests that go out together may overtake each other"


def test_a_rate_limit_is_waited_for_while_the_own_site_is_being_crawled(serve, check):
    answered = threading.Event()
    once = Reply(status=429, headers={"Retry-After": 1})
    other = serve({"/": lambda request: once if request.count == 1 else answered.set() or "Fine"}, "127.0.0.2")
    site = serve({"/": links(other.url, "slow"), "/slow": lambda request: answered.wait(15) and "Fine"})
    assert set(check(site.url, "--external-wait", 0.1).findings.values()) == {"ok ok"}


def test_max_time_ends_the_run_as_partial_and_resume_finishes_it(serve, check):
    released = threading.Event()
    site = serve({"/": links("slow"), "/slow": lambda request: released.wait(100) and links("gone")})
    checked = check(site.url, "--max-time", 1, "--timeout", 100)
    assert (checked.status, "--max-time" in checked.stderr) == (3, True)
    released.set()
    resumed = check(site.url, "--resume", "--max-time", "1h")
    assert (resumed.findings, resumed.stderr) == ({"slow": "ok ok", "gone": "broken not-found"}, "")


def test_a_deploy_breaks_nothing(serve, check):
    began = []

    def page(request):
        if request.target == "/10" and not began:
            began.append(time.monotonic())
        return Reply(status=404) if began and time.monotonic() < began[0] + 1 else links(*range(20), "gone")

    site = serve(dict.fromkeys(["/", *(f"/{number}" for number in range(20))], page))
    findings = check(site.url).findings
    assert (findings.pop("gone"), set(findings.values())) == ("broken not-found", {"ok ok"})


def test_a_deploy_that_hits_only_the_last_request_breaks_nothing(serve, check):
    began = []

    def page(request):
        if request.target == "/last":
            began.append(time.monotonic())
        return Reply(status=404) if began and time.monotonic() < began[0] + 1 else links("last")

    assert check(serve({"/": page, "/last": page}).url).findings == {"last": "ok ok"}


def test_a_dead_link_among_working_pages_costs_one_more_request(serve, check):
    site = serve({"/": links("gone", "a"), "/a": lambda request: time.sleep(0.01) or "Fine"})
    assert check(site.url).findings == {"gone": "broken not-found", "a": "ok ok"}
    assert [site.hits[target] for target in ("/", "/a", "/gone")] == [1, 1, 2]


def test_each_dead_link_is_one_item_whether_or_not_it_was_in_the_sample(serve, tmp_path):
    site = serve({"/": links(*range(50))})
    scrapy("crawl", "site", "-a", f"url={site.url}", "-a", f"out={tmp_path}/out", "-O", tmp_path / "items.jsonl")
    items = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    dead = [(item["url"], item["content_type"]) for item in items if item["status_code"] == 404]
    assert sorted(dead) == sorted((site.url + str(number), "text/html") for number in range(50))
    assert {site.hits[f"/{number}"] for number in range(50)} == {1, 2}


def test_a_cached_page_does_not_vouch_for_the_server_behind_it(serve, check):
    cached, refused = set(), []

    def page(request):
        if request.target not in cached:
            if len(cached) >= 10 and not (refused and time.monotonic() > refused[0] + 3):
                refused.append(time.monotonic())
                return Reply(status=403)
            if not (request.target == "/" or request.target[1:].isdigit()):
                return Reply(status=403 if request.target == "/private" else 404)
            cached.add(request.target)
        return Reply(links(*range(30), "private"), headers={"Age": 0})

    findings = check(serve({"*": page}).url).findings
    assert (findings.pop("private"), set(findings.values())) == ("broken forbidden", {"ok ok"})


def test_sigterm_while_a_host_is_paused_prints_one_line(serve, tmp_path):
    asked = threading.Event()
    other = serve({"*": lambda request: asked.set() or LIMITED}, "127.0.0.2")
    command = [*LINKDIVER, "check", serve({"/": links(other.url)}).url]
    process = subprocess.Popen(command, cwd=tmp_path, env=environment(), text=True, stderr=subprocess.PIPE)
    assert asked.wait(60)
    time.sleep(0.5)
    process.send_signal(signal.SIGTERM)
    said = process.communicate(timeout=40)[1]
    assert (process.returncode, said.count("\n")) == (3, 1), said
