"""What the sites of one night share: external links, and each host's limits."""

import gzip
import time
from itertools import pairwise
from threading import Lock

from tests.images import PNG
from tests.server import Reply, links, redirect
from tests.sites.config import check_all, configure, findings

NAMES = "abcd"


class Crowd:
    """A route that notes how many of its requests were under way at once."""

    def __init__(self, reply="<p>Here"):
        self._lock, self._now, self._reply, self.most = Lock(), 0, reply, 0

    def __call__(self, request):
        with self._lock:
            self._now += 1
            self.most = max(self.most, self._now)
        time.sleep(0.1)
        with self._lock:
            self._now -= 1
        return self._reply


def test_a_link_that_all_sites_have_is_requested_as_for_one_and_judged_alike(serve, check, tmp_path):
    other = serve(
        {
            "/fine": Reply("<p>Fine", headers={"Set-Cookie": "visitor=1"}),
            "/moved": redirect("/fine", 301),
            "/anchors": Reply(gzip.compress(b"<p id=here>"), headers={"Content-Encoding": "gzip"}),
            "/logo.png": Reply(PNG, type="image/png"),
            "/failing": Reply(status=500),
            "/forbidden": Reply(status=403),
            "/hangs-up": lambda _: None,
        }
    )
    paths = "fine", "moved", "anchors#here", "anchors#absent", "gone", "failing", "forbidden", "hangs-up"
    page = links(*(other.url + path for path in paths)) + f'<img src="{other.url}logo.png">'
    sites = {name: serve({"/": page}) for name in NAMES}
    alone, for_one = check(sites["a"].url, out="alone").findings, dict(other.hits)
    configure(tmp_path, **sites)
    for _night in range(2):
        other.hits.clear()
        assert check_all(tmp_path, "--jobs", 3).returncode == 1
        assert [findings(tmp_path, name) for name in NAMES] == [alone] * len(NAMES)
        del other.hits["/hangs-up"]  # A request is repeated if a kept connection closes, so its count varies.
        assert other.hits == {path: count for path, count in for_one.items() if path != "/hangs-up"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"sites", "overview.html"}


def test_an_image_that_only_one_site_may_show_is_judged_for_each(serve, tmp_path):
    def image(request):
        return Reply(PNG, type="image/png") if request.headers["referer"] == allowed.url else Reply(status=404)

    page = f'<img src="{serve({"*": image}).url}logo.png">'
    allowed = serve({"/": page})
    configure(tmp_path, first=serve({"/": page}), allowed=allowed, last=serve({"/": page}))
    check_all(tmp_path, "--jobs", 1)
    verdicts = [[*findings(tmp_path, name).values()] for name in ("first", "allowed", "last")]
    assert verdicts == [["broken not-found"], ["ok ok"], ["broken not-found"]]


def test_what_a_site_gets_with_its_credentials_or_on_its_network_is_not_shared(serve, build, tmp_path):
    private = serve({"/key": lambda request: "<p>In" if "x-key" in request.headers else Reply(status=404), "/": "<p>"})
    page = links(private.url + "key", private.url)
    file = configure(
        tmp_path,
        inside=serve({"/": page}),
        public={"start": str(build({"index.html": page}))},
        keyed=serve({"/": page}),
    )
    last = f'[[site]]\nname = "last"\nstart = "{serve({"/": page}).url}"'
    file.write_text(f'{file.read_text()}[site.headers."{private.url}"]\nX-Key = "caraway-7-seeds"\n{last}')
    check_all(tmp_path, "--jobs", 1)
    found = {name: [*findings(tmp_path, name).values()] for name in ("inside", "public", "keyed", "last")}
    assert found["inside"] == found["last"] == ["broken not-found", "ok ok"]
    assert found["keyed"] == ["ok ok", "ok ok"]
    assert [finding.split()[1] for finding in found["public"]] == ["localhost-link"] * 2


def test_an_external_host_gets_six_requests_at_a_time_from_all_sites(serve, tmp_path):
    other = serve({"*": (crowd := Crowd())})
    sites = {name: serve({"/": links(*(f"{other.url}{name}/{n}" for n in range(24)))}) for name in NAMES}
    configure(tmp_path, **sites)
    assert check_all(tmp_path).returncode == 0
    assert (len(other.requests), 1 < crowd.most <= 6) == (96, True)


def test_sites_on_one_host_share_its_concurrency(serve, tmp_path):
    routes = {f"/{name}/": links(*(f"/{name}/{n}" for n in range(8))) for name in NAMES}
    crowd = Crowd()
    host = serve(routes | {f"/{name}/{n}": crowd for name in NAMES for n in range(8)})
    configure(tmp_path, "concurrency = 2", **{name: f"{host.url}{name}/" for name in NAMES})
    assert check_all(tmp_path).returncode == 0
    assert crowd.most == 2


def test_sites_on_one_host_share_its_crawl_delay(serve, tmp_path):
    times = []

    def page(request):
        times.append(time.monotonic())
        return links("0", "1")

    routes = {f"/{name}/{path}": page for name in NAMES for path in ("", "0", "1")}
    host = serve(routes | {"/robots.txt": Reply("User-agent: *\nCrawl-delay: 0.2", type="text/plain")})
    configure(tmp_path, **{name: f"{host.url}{name}/" for name in NAMES})
    assert check_all(tmp_path).returncode == 0
    assert sum(later - earlier for earlier, later in pairwise(times)) > 0.2 * (len(times) - 2)


def test_a_pause_that_a_host_asks_of_one_site_holds_for_the_next(serve, tmp_path):
    other = serve({"/a": Reply(status=429, headers={"Retry-After": 50}), "/b": "<p>Fine"})
    configure(tmp_path, "external-wait = 1", **{name: serve({"/": links(other.url + name)}) for name in "ab"})
    check_all(tmp_path, "--jobs", 1)
    assert (other.hits, findings(tmp_path, "b")) == ({"/a": 1}, {other.url + "b": "unverified rate-limited"})


def test_one_throttled_link_that_many_sites_have_closes_no_host(serve, tmp_path):
    other = serve({"/export": Reply(status=429, headers={"Retry-After": 3600}), "/": links("/")})
    sites = {name: serve({"/": links(other.url + "export")}) for name in "abcdef"}
    configure(tmp_path, **sites, late=serve({"/": links(other.url + "dead")}), itself=other)
    check_all(tmp_path, "--jobs", 1)
    assert (other.hits["/export"], findings(tmp_path, "f")) == (1, {other.url + "export": "unverified rate-limited"})
    assert findings(tmp_path, "late") == {other.url + "dead": "broken not-found"}
    assert findings(tmp_path, "itself") == {"/": "ok ok"}


def test_only_several_links_in_a_row_close_a_host_for_long(serve, tmp_path):
    refusal = Reply(status=429, headers={"Retry-After": 3600})
    one_link, whole = serve({"/a": refusal, "*": "<p>Fine"}), serve({"*": refusal})
    pages = {name: links(one_link.url + name, *(f"{whole.url}{name}{n}" for n in range(6))) for name in "ab"}
    configure(tmp_path, **{name: serve({"/": page}) for name, page in pages.items()})
    check_all(tmp_path, "--jobs", 1)
    assert findings(tmp_path, "b")[one_link.url + "b"] == "ok ok"
    assert {path[:2] for path in whole.hits} == {"/a"}


def test_a_reply_that_depends_on_a_redirect_s_cookie_or_on_the_referer_is_judged_as_for_one_site(serve, tmp_path):
    def image(request):
        is_unknown = "site.invalid" in request.headers["referer"]
        return Reply(PNG, 200 if is_unknown else 404, "image/png", {"Vary": "Referer"})

    other = serve(
        {
            "/door": redirect("/hall", **{"Set-Cookie": "entered=1"}),
            "/hall": redirect("/paper"),
            "/paper": lambda request: "<p>Here" if "cookie" in request.headers else Reply(status=404),
            "/logo.png": image,
        }
    )
    paths = {"direct": "paper", "through": "door", "direct-too": "paper", "through-too": "door"}
    pages = {name: links(other.url + path) + f'<img src="{other.url}logo.png">' for name, path in paths.items()}
    configure(tmp_path, **{name: serve({"/": page}) for name, page in pages.items()})
    check_all(tmp_path, "--jobs", 1)
    found = {name: findings(tmp_path, name) for name in paths}
    assert [found[name][other.url + path] for name, path in paths.items()] == ["broken not-found", "ok redirected"] * 2
    assert {each[other.url + "logo.png"] for each in found.values()} == {"broken not-found"}
    assert other.hits == {"/door": 1, "/hall": 1, "/paper": 2, "/logo.png": 1 + len(paths)}
