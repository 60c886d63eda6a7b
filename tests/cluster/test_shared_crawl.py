import gzip
import threading
import time
from itertools import pairwise

import pytest

from linkdiver.browser.finder import find_browser
from tests.cluster.processes import eventually
from tests.cluster.sites import PAGES, Gate, page, result
from tests.server import Reply, links, redirect
from tests.unusable import FILES, FINDINGS, HOME, routes_of

OLD = "Tue, 03 Mar 2020 10:20:30 GMT"


def test_workers_give_the_result_of_one_machine(serve, check, cluster, finish):
    other = serve({"/fine": "<p id=here>", "/busy": Reply(status=500)})
    odd = ("wall", "zipped", "flaky", "forbidden", "sheet.css", "cut", "nothing", "mailto:ann@bakery.test", "é ü")
    routes = {
        "/": redirect("/docs/"),
        "/docs/": links("/0", *odd, *(other.url + path for path in ("fine#here", "fine#gone", "busy", "gone"))),
        "/robots.txt": Reply("User-agent: *\nDisallow: /docs/forbidden", type="text/plain"),
        "/sitemap.xml": lambda _: Reply(f"<urlset><url><loc>{site.url}orphan</loc></url></urlset>", type="text/xml"),
        "/orphan": links("gone-too"),
        "/docs/wall": "<title>Just a moment...</title>",
        "/docs/zipped": Reply(gzip.compress(links("unzipped").encode()), headers={"Content-Encoding": "gzip"}),
        "/docs/flaky": lambda request: links("recovered") if request.count % 2 == 0 else None,
        "/docs/sheet.css": Reply("p { background: url(lost.png) }", type="text/css"),
        "/docs/cut": lambda request: request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<p>") and None,
        "*": page,
    }
    site = serve(routes)
    arguments = site.url, "--scope", "origin", "--sitemap", "auto", "--retries", 1
    alone = check(*arguments)
    cluster.workers(3, "--concurrency", 2)
    assert result(finish(cluster.coordinator(*arguments))) == result(alone)
    assert len(set(alone.findings.values())) > 9
    assert cluster.client.keys() == []


def test_workers_request_nothing_twice(serve, cluster, finish):
    """Nothing fails here that is worth another try: how many tries and canaries that takes depends on the order."""
    site, hook = serve({"/": links("0"), "*": page}), serve({"*": "ok"})
    cluster.workers(3, "--concurrency", 2)
    assert finish(cluster.coordinator(site.url, "--webhook", hook.url)).status == 1
    assert len(hook.requests) == 1, "the coordinator alone sends the alert"
    assert site.hits.keys() >= {f"/{number}" for number in range(PAGES)}
    repeats = sum(count - 1 for target, count in site.hits.items() if not target.startswith("/gone"))
    assert repeats <= 1, "a canary may go before the second look at the 404s"
    assert {site.hits[f"/gone-{number}"] for number in range(7)} == {2}


def test_a_worker_serves_one_run_after_another_and_history_holds(serve, cluster, finish):
    def dated(request):
        return Reply(status=304) if "if-none-match" in request.headers else Reply(links("gone"), headers=validators)

    validators = {"ETag": '"v1"', "Last-Modified": OLD, "Set-Cookie": "visit=first"}
    site = serve({"/": dated})
    worker = cluster.worker()
    assert finish(cluster.coordinator(site.url)).link("gone")["state"] == "new"
    site.requests.clear()
    assert finish(cluster.coordinator(site.url)).link("gone")["state"] == "still"
    assert any("if-none-match" in request.headers for request in site.requests)
    assert "cookie" not in site.requests[0].headers
    assert (worker.stop(), worker.said.count("serving")) == (0, 2)


def test_soft_404s_are_found(serve, cluster, finish):
    site = serve({"/": links("real", "unreal"), "/real": "Rye", "/robots.txt": Reply(status=404), "*": "Not here"})
    cluster.worker()
    assert finish(cluster.coordinator(site.url)).findings == {"real": "ok ok", "unreal": "warning soft-404"}


def test_unusable_replies_are_found(serve, cluster, finish):
    site = serve(routes_of(FILES | {"": HOME}))
    cluster.worker()
    assert finish(cluster.coordinator(site.url)).findings == FINDINGS


def test_a_hosts_concurrency_holds_across_workers(serve, cluster, finish):
    lock, active, most = threading.Lock(), set(), []

    def slowly(request):
        with lock:
            active.add(request.target)
            most.append(len(active))
        time.sleep(0.1)
        active.remove(request.target)
        return "Fine"

    site = serve({"/": links(*range(30))} | {f"/{number}": slowly for number in range(30)})
    cluster.workers(3)
    assert finish(cluster.coordinator(site.url, "--concurrency", 2)).status == 0
    assert max(most) == 2


def test_crawl_delay_holds_for_targets_that_waited_for_a_worker(serve, cluster, finish):
    times, gate = [], Gate(lambda request: "Fine")
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 0.5", "/": links(*range(5)), "/0": gate})
    site.routes |= {f"/{number}": lambda request: times.append(time.monotonic()) or "Fine" for number in range(1, 5)}
    worker = cluster.worker("--concurrency", 1)
    coordinator = cluster.coordinator(site.url, "--redis-timeout", 9)
    eventually(lambda: gate.waiting)
    worker.stop()
    gate.opened.set()
    coordinator.says("waiting for a worker")
    cluster.worker()
    assert finish(coordinator).status == 0
    assert sum(later - earlier for earlier, later in pairwise(times)) > 0.75


@pytest.mark.skipif(not find_browser("chromium", None), reason="needs chromium")
def test_a_delay_holds_for_what_a_workers_browser_fetches(serve, cluster, finish):
    times = []
    fetches = "for (const n of [1, 2, 3, 4, 5]) fetch('/data/' + n)"
    site = serve({"/": f"<a href=/>Home</a><script>{fetches}</script>"})
    site.routes |= {f"/data/{n}": lambda request: times.append(time.monotonic()) or "Fine" for n in range(1, 6)}
    cluster.worker()
    finish(cluster.coordinator(site.url, "--render", "always", "--delay", 0.4, "--timeout", 60))
    assert times[4] - times[0] > 0.8


def test_all_workers_are_one_visitor(serve, cluster, finish):
    def members_only(request):
        return "Welcome" if request.headers.get("cookie") == "member=2" else Reply(status=403)

    site = serve({f"/{number}": members_only for number in range(40)})
    site.routes |= {
        "/": redirect("/a", **{"Set-Cookie": "member=1"}),
        "/a": redirect("/b", **{"Set-Cookie": "guest=1"}),
        "/b": redirect("/c", **{"Set-Cookie": "guest=; Max-Age=0"}),
        "/c": Reply(links(*range(40)), headers={"Set-Cookie": "member=2"}),
    }
    workers = cluster.workers(3, "--concurrency", 1)
    assert set(finish(cluster.coordinator(site.url)).findings.values()) == {"ok ok"}
    assert all(worker.says("left") for worker in workers)


@pytest.mark.skipif(not find_browser("chromium", None), reason="needs chromium")
def test_workers_render_for_a_coordinator_that_has_no_browser(serve, check, cluster, finish):
    shell = "<div id=app></div><script src=/app.js></script>"
    app = "app.innerHTML = location.pathname == '/' ? '<a href=gone>Gone</a><a href=text#late>Late</a>' : ''"
    text = f"<p>{'Rye and caraway. ' * 40}<script>document.querySelector('p').id = 'la' + 'te'</script>"
    site = serve({"/": shell, "/app.js": Reply(app, type="text/javascript"), "/text": text})
    alone = check(site.url)
    assert alone.findings == {"/app.js": "ok ok", "gone": "broken not-found", "text#late": "ok ok"}
    cluster.worker()
    assert result(finish(cluster.coordinator(site.url, env={"PATH": ""}))) == result(alone)


def test_what_a_worker_could_not_render_is_told(serve, check, cluster, finish):
    site = serve({"/": "<div id=app></div><script src=/app.js></script>"})
    cluster.worker()
    shared = finish(cluster.coordinator(site.url, "--render", "never"))
    assert (shared.status, "empty script shell" in shared.stderr) == (3, True)
    assert result(shared) == result(check(site.url, "--render", "never"))


def test_a_worker_sends_each_page_with_its_own_links_alone(serve, cluster, finish):
    pages, text = 100, "x" * 150

    def wordy(request):
        return "".join(f"<a href=/>{request.target} {number} {text}</a>" for number in range(20))

    cluster.worker()
    site = serve({"/": links(*range(pages)), **{f"/{number}": wordy for number in range(pages)}})
    assert len(finish(cluster.coordinator(site.url)).links) == pages * 21
    assert cluster.client.info("stats")["total_net_input_bytes"] < 5 * pages * 20 * len(text)
