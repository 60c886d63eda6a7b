import time
import uuid

import pytest

from tests.images import PNG
from tests.server import Reply, links, redirect

HOME = links("real", "gone", "d/gone.html", "index.html", "?from=nav") + "<img src=gone.png>"
MISSING = ["gone", "d/gone.html"]


@pytest.mark.parametrize(
    "missing",
    [
        "<h1>Sorry</h1>" + links("relative/"),
        lambda request: (
            f"<a href=/>No {request.target} here. Request {uuid.uuid4()}<script>now = {time.time()}</script>"
        ),
        HOME,
        redirect("/"),
        redirect("/sorry.html"),
    ],
    ids=["error page", "echo", "home page", "to the home page", "to an error page"],
)
def test_what_the_host_gives_for_a_made_up_path_is_a_soft_404(serve, check, missing):
    routes = {"/": HOME, "/?from=nav": HOME, "/index.html": redirect("/"), "/real": "Fine", "/sorry.html": "Sorry"}
    checked = check(serve(routes | {"*": missing}).url)
    assert [href for href, finding in checked.findings.items() if finding.startswith("warning")] == MISSING
    assert {checked.findings[href] for href in MISSING} == {"warning soft-404"}
    assert checked.findings["gone.png"] == "broken not-an-image"
    assert [href for href, finding in checked.findings.items() if finding.startswith("broken")] == ["gone.png"]


@pytest.mark.parametrize("home", [links("/a", "/b"), None])
def test_a_script_shell_that_every_path_shares_is_not_one(serve, check, home):
    shell = "<div id=app></div><script>start()</script>"
    site = serve({"/": home, "*": shell} if home else {"*": links("/a", "/b") + shell})
    assert set(check(site.url, "--render", "never").findings.values()) == {"ok ok"}


def test_other_hosts_are_not_probed(serve, check):
    other = serve({"*": "Anything"})
    assert check(serve({"/": links(other.url + "x")}).url).findings == {other.url + "x": "ok ok"}
    assert list(other.hits) == ["/x"]


def test_a_missing_file_is_noticed_where_an_app_answers_every_path(serve, check):
    home = "<img src=/gone.png><link rel=stylesheet href=/gone.css><img src=/rye.png>" + links("/shop.json")
    site = serve({"/": home, "/rye.png": Reply(PNG, type="image/png"), "*": "<div id=app></div><script>go()</script>"})
    assert check(site.url, "--render", "never").findings == {
        "/gone.png": "broken not-an-image",
        "/gone.css": "broken wrong-content",
        "/rye.png": "ok ok",
        "/shop.json": "ok ok",  # it may be a route
    }
