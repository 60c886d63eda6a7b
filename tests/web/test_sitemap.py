"""`linkdiver map` and `GET /sitemap`."""

import json
import socket
from urllib.parse import urlencode

import pytest

from tests.command import linkdiver
from tests.server import Reply, links, redirect
from tests.web.app import eventually


@pytest.fixture
def closed_url():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}/"


def mapped(url, *options):
    result = linkdiver("map", "--site", url, "--file", "-", *options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["pages"], result.stderr


def test_the_command_and_the_endpoint_give_the_same_exact_map(app, serve, tmp_path):
    outside = serve({"/": links("/deep")})
    home = links("/docs/#top", outside.url, "/docs/", "mailto:a@a.test", "/gone", "/old", "/a.pdf")
    home += '<img src=/logo.png><link rel="Shortcut Icon" href=/i.ico><link rel=next href=/n><iframe src=/f></iframe>'
    home += '<a href="/gone" ping="/ping">Again</a>'
    site = serve(
        {
            "/start/": home,
            "/docs/": links("/start/") + "<script src=/a.js></script><img src=/logo.png><img src=/logo.png>",
            "/old": redirect("/docs/"),
            "/a.pdf": Reply(links("/never"), type="application/pdf"),
        }
    )
    at = site.url
    docs = {"links": [at + "start/"], "assets": [at + "a.js", at + "logo.png"]}
    expected = [
        {
            "url": at + "start/",
            "links": [at + "docs/", outside.url, at + "gone", at + "old", at + "a.pdf"],
            "assets": [at + "logo.png", at + "i.ico", at + "f"],
        },
        {"url": at + "docs/", **docs},
        {"url": at + "gone", "links": [], "assets": []},
        {"url": at + "old", **docs},
        {"url": at + "a.pdf", "links": [], "assets": []},
    ]
    assert linkdiver("map", "--site", at + "start/", "--workers", "3", cwd=tmp_path).returncode == 0
    assert [file.name for file in tmp_path.iterdir()] == ["sitemap.json"]
    assert json.loads((tmp_path / "sitemap.json").read_text()) == {"pages": expected}
    answer = app.get("/sitemap", site=at + "start/", workers=100)
    assert (answer.status, answer.headers["content-type"], answer.json) == (
        200,
        "application/json",
        {"pages": expected},
    )
    assert outside.requests == []
    assert not site.hits.keys() & {"/logo.png", "/a.js", "/f", "/n", "/never", "/ping"}


def test_a_start_page_that_answers_has_an_entry_whatever_its_status(serve):
    site = serve({})
    assert mapped(site.url)[0] == [{"url": site.url, "links": [], "assets": []}]


def test_a_redirect_does_not_widen_the_scope(serve):
    other = serve({"/": links("/a")})
    site = serve({"/": redirect(other.url)})
    pages, warning = mapped(site.url)
    assert pages == [{"url": site.url, "links": [other.url + "a"], "assets": []}]
    assert (f"redirects to {other.url}" in warning, other.hits["/a"]) == (True, 0)


def test_a_failure_leaves_the_file_as_it_was(closed_url, tmp_path):
    (file := tmp_path / "map.json").write_text("earlier")
    for options, status, cause in (
        ([], 3, "refused"),
        (["--workers", "0"], 2, "num workers must be greater than 0"),
        (["--site", "ftp://a.test"], 2, "not an http or https URL"),
        (["--file", tmp_path / "no" / "map.json"], 2, "there is no folder"),
    ):
        result = linkdiver("map", "--site", closed_url, "--file", file, *options)
        assert (result.returncode, cause in result.stderr, result.stderr.count("\n")) == (status, True, 1)
    assert file.read_text() == "earlier"


@pytest.mark.parametrize(
    ("given", "status", "text"),
    [
        ({}, 412, 'Missing query parameter "site"'),
        ({"workers": "x"}, 412, 'Missing query parameter "site"'),
        ({"site": "x"}, 412, 'Missing query parameter "workers"'),
        ({"site": "x", "workers": 0}, 500, "num workers must be greater than 0"),
        ({"site": "x", "workers": -2}, 500, "num workers must be greater than 0"),
        ({"site": "x", "workers": "1.5"}, 500, 'workers must be an integer, not "1.5"'),
        ({"site": "ftp://a.test", "workers": 1}, 500, "'ftp://a.test' is not an http or https URL"),
    ],
)
def test_errors_are_one_line_of_text(app, given, status, text):
    answer = app.get("/sitemap", **given)
    assert (answer.status, answer.text, answer.headers["content-type"][:10]) == (status, text + "\n", "text/plain")


def test_a_failed_crawl_gives_its_reason(app, closed_url):
    answer = app.get("/sitemap", site=closed_url, workers=1)
    assert (answer.status, "refused" in answer.text, answer.text.count("\n")) == (500, True, 1)


def test_the_crawl_stops_when_its_client_hangs_up(app, serve):
    ended = []

    def endless(request):
        try:
            request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
            eventually(lambda: request.wire.write(b" ") and False)
        finally:
            ended.append(True)

    site = serve({"/": endless})
    host, port = app.host.split(":")
    with socket.create_connection((host, port)) as client:
        client.sendall(
            f"GET /sitemap?{urlencode({'site': site.url, 'workers': 1})} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode()
        )
        eventually(lambda: site.hits["/"])
    eventually(lambda: ended)
    # A crawl that had only timed out would try again.
    assert app.get("/sitemap", site=serve({"/": "<p>"}).url, workers=1).status == 200
    assert site.hits["/"] == 1
