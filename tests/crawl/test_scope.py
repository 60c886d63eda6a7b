"""What is the own site, and what of it is crawled."""

import pytest

from linkdiver.crawl.scope import Scope
from linkdiver.options.check import Options
from tests.server import links, redirect


def scope_after(typed, *hops, **options):
    scope = Scope(Options(start=(typed,), **options))
    for old, new in zip((typed, *hops), hops, strict=False):
        scope.move_start(old, new)
    return scope


@pytest.mark.parametrize(
    ("way", "crawled"),
    [
        (["/", "/home/"], {"/", "/docs/a", "/docs/start/a", "/en/docs/a", "/home/a"}),
        (["/index.php", "/home/"], {"/", "/docs/a", "/docs/start/a", "/en/docs/a", "/home/a"}),
        (["/docs/", "/docs/start/intro"], {"/docs/a", "/docs/start/a"}),
        (["/docs/", "/choose", "/home/"], {"/docs/a", "/docs/start/a", "/home/a"}),
        (["/docs", "/docs/"], {"/docs/a", "/docs/start/a"}),
        (["/docs", "/docs?lang=en", "/en/docs/"], {"/docs/a", "/docs/start/a", "/en/docs/a"}),
    ],
)
def test_the_typed_folder_and_the_one_it_leads_to_are_crawled(way, crawled):
    scope = scope_after(*("https://a.test" + path for path in way))
    paths = "/", "/docs/a", "/docs/start/a", "/en/docs/a", "/home/a"
    assert {path for path in paths if scope.crawls("https://a.test" + path)} == crawled


@pytest.mark.parametrize("twin", ["http://a.test", "https://www.a.test", "http://www.a.test"])
def test_a_twin_is_crawled_in_the_same_folders_unless_the_scope_is_the_origin(twin):
    scope = scope_after("https://a.test/docs/")
    assert scope.crawls(twin + "/docs/a") and scope.is_own(twin + "/shop") and not scope.crawls(twin + "/shop")
    assert not scope_after("https://a.test/docs/", scope="origin").is_own(twin + "/docs/a")


@pytest.mark.parametrize("other", ["https://a.test:8443/", "https://shop.a.test/", "https://wwwa.test/"])
def test_other_ports_and_subdomains_are_no_twins(other):
    assert not scope_after("https://www.a.test/").is_own(other)


def test_a_twin_gets_no_credentials_and_its_copies_are_not_reported_again(serve, check):
    site = serve({"/both": links("/gone"), "/moved": redirect("/both")})
    bare, www = (f"http://{prefix}bakery.localhost:{site.port}/" for prefix in ("", "www."))
    site.routes["/"] = links(www + "both", www + "differs", "/both", www + "moved")
    site.routes["/differs"] = lambda request: links("/lost") if request.headers["host"].startswith("www") else "Rye"
    checked = check(bare, "-H", "X-Token: salt")
    broken = [link["url"] for link in checked.links if link["verdict"] == "broken"]
    assert sorted(broken) == [bare + "gone", www + "lost"] and checked.findings[www + "both"] == "ok ok"
    assert all(("x-token" in request.headers) != request.headers["host"].startswith("www") for request in site.requests)
