"""`linkdiver report` and its formats other than HTML."""

import json
import os
import shutil
import sqlite3
from xml.etree import ElementTree

import pytest
from linkdiver.reports import sitemap_xml

from linkdiver.store.output_dir import OutputDir
from tests.command import check, linkdiver
from tests.server import Reply, Server, links, redirect

HOME = """<title>Home &amp; <b>\x01away</title>
<link rel="Shortcut Icon" href="/fav.png"><link rel="stylesheet" href="/s.css"><link rel="next" href="/next">
<img src="/a.png" srcset="/b.png 2x"><img src="data:image/gif;base64,AA"><script src="https://cdn.test/a.js"></script>
<iframe src="/framed"></iframe><video src="/v.mp4" poster="/p.png"></video>
<object data="/o.svg"></object><img src="/a.png">
""" + links(
    *("/docs#intro", "https://bar.test/", "/docs", "mailto:a@a.test", "http://[oops", "/old", "/gone", "/menu.pdf"),
    *("/secret", "/copy", "/stub", "/find?a=1&amp;b=|"),
)
ROUTES = {
    "/": HOME,
    "/docs": '<link rel="canonical" href="/docs"><h1 id="intro">Docs</h1>' + links("/", "/deep"),
    "/old": redirect("/new", 301),
    "/new": links("/docs"),
    "/secret": '<meta name="robots" content="noindex">',
    "/copy": '<link rel="canonical" href="/docs">',
    "/stub": '<meta http-equiv="refresh" content="0; url=/docs">',
    "/menu.pdf": Reply("%PDF", type="application/pdf"),
    **{path: f"<p>{path}" for path in ("/deep", "/framed", "/next", "/find?a=1&b=|")},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = Server(ROUTES)
    checked = check(server.url, "--no-external", out=tmp_path_factory.mktemp("site"))
    server.stop()
    return checked.out, server.origin


def written(out, format_):
    result = linkdiver("report", out, "--format", format_)
    assert result.returncode == 0, result.stderr
    return result.stdout


def locs(xml):
    return [loc.text for loc in ElementTree.fromstring(xml).iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")]


def test_the_xml_sitemap_has_only_working_indexable_canonical_pages(site):
    out, origin = site
    found = [url.removeprefix(origin) for url in locs(written(out, "sitemap-xml"))]
    assert found[0] == "/"
    assert sorted(found) == ["/", "/deep", "/docs", "/find?a=1&b=%7C", "/framed", "/new", "/next"]


def test_a_file_is_listed_under_the_canonical_spelling_of_its_url(check, tmp_path):
    (tmp_path / "site").mkdir()
    for name, html in {"index": "<p>", "404": "<p>", "about": '<link rel="canonical" href="/about">'}.items():
        (tmp_path / "site" / f"{name}.html").write_text(html)
    out = check("site", "--base-url", "https://a.test/", "--no-external").out
    assert locs(written(out, "sitemap-xml")) == ["https://a.test/", "https://a.test/about"]
    assert [page["url"] for page in json.loads(written(out, "sitemap-json"))["pages"]] == [
        f"https://a.test/{name}" for name in ("", "404.html", "about.html")
    ]


def test_past_fifty_thousand_pages_the_sitemap_is_split_under_an_index(site, tmp_path):
    out, origin = shutil.copytree(site[0], tmp_path / "out"), site[1]
    db = sqlite3.connect(OutputDir(out).files()[0])
    for id_ in range(1000, 51_000):
        db.execute("INSERT INTO targets VALUES (?, ?)", (id_, f"{origin}/p/{id_}"))
    db.executescript(
        """INSERT INTO outcomes (target, verdict, reason, need, fetched)
           SELECT id, 'ok', 'ok', 0, 0 FROM targets WHERE id >= 1000;
           INSERT INTO documents (target, kind, link_count, rank)
           SELECT id, 'page', 0, id FROM targets WHERE id >= 1000"""
    )
    db.close()
    refused = linkdiver("report", out, "--format", "sitemap-xml")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "--output" in refused.stderr
    assert linkdiver("report", out, "--format", "sitemap-xml", "--output", tmp_path / "map.xml").returncode == 0
    assert locs((tmp_path / "map.xml").read_bytes()) == [f"{origin}/map-1.xml", f"{origin}/map-2.xml"]
    assert [len(locs((tmp_path / f"map-{number}.xml").read_bytes())) for number in (1, 2)] == [50_000, 7]


def test_a_sitemap_file_is_filled_up_to_fifty_mebibytes_and_no_further():
    url = "https://a.test/?" + "&" * 2000
    first, second = sitemap_xml.split([url] * 6000)
    assert len(sitemap_xml.urlset(first)) <= 52_428_800 < len(sitemap_xml.urlset([*first, url]))
    assert len(first) + len(second) == 6000


def test_the_json_map_lists_links_and_assets_of_each_linked_url(site):
    out, origin = site
    pages = json.loads(written(out, "sitemap-json").replace(origin, ""))["pages"]
    linked = ["/old", "/gone", "/menu.pdf", "/secret", "/copy", "/stub", "/find?a=1&b=|"]
    assert pages == [
        {
            "url": "/",
            "links": ["/docs", "https://bar.test/", *linked],
            "assets": ["/fav.png", "/s.css", "/a.png", "https://cdn.test/a.js", "/framed", "/v.mp4", "/o.svg"],
        },
        {"url": "/docs", "links": ["/", "/deep"], "assets": []},
        {"url": "/old", "links": ["/docs"], "assets": []},
        *({"url": url, "links": [], "assets": []} for url in [*linked[1:], "/deep"]),
    ]


def test_pages_that_no_link_leads_to_are_mapped_too(check, serve):
    routes = {"/": redirect("/home"), "/home": links("/a"), "/a": "<p>A", "/lone": links("/a")}
    server = serve(routes)
    routes["/map.xml"] = Reply(sitemap_xml.urlset([server.url + "lone"]), type="application/xml")
    out = check(server.url, "--sitemap", server.url + "map.xml").out
    pages = json.loads(written(out, "sitemap-json").replace(server.origin, ""))["pages"]
    assert [(page["url"], page["links"]) for page in pages] == [("/", ["/a"]), ("/a", []), ("/lone", ["/a"])]
    assert locs(written(out, "sitemap-xml").replace(server.origin, "")) == ["/home", "/a", "/lone"]


def test_the_graph_joins_documents_to_where_their_links_end(site):
    out, origin = site
    graph = ElementTree.fromstring(written(out, "graphml").replace(origin, ""))

    def data(element):
        return {child.get("key"): child.text for child in element}

    nodes = {node.get("id"): data(node) for node in graph.findall(".//{*}node")}
    edges = {
        (nodes[edge.get("source")]["url"], nodes[edge.get("target")]["url"]): data(edge)
        for edge in graph.findall(".//{*}edge")
    }
    by_url = {node.pop("url"): node for node in nodes.values()}
    home = {"title": r"Home & <b>\x01away", "type": "page", "internal": "true", "status_code": "200", "depth": "0"}
    assert by_url["/"] == home
    assert by_url["https://bar.test/"] == {"type": "page", "internal": "false"}
    assert "/old" not in by_url
    assert by_url["/new"] == {"type": "page", "internal": "true", "status_code": "200", "depth": "1"}
    assert edges["/", "/new"] == {"weight": "1", "broken": "0"}
    assert edges["/", "/docs"] == {"weight": "2", "broken": "0"}
    assert edges["/", "/gone"] == {"weight": "1", "broken": "1"}
    assert {key.get("id") for key in graph.findall("{*}key")} == {"url", *home, "weight", "broken"}


def test_an_earlier_run_does_not_replace_the_latest_report(site, tmp_path):
    out = OutputDir(shutil.copytree(site[0], tmp_path / "out"))
    shutil.copy(out.files()[0], out.runs / "20000101-000000-000.sqlite")
    out.report.unlink()
    linkdiver("report", out.path, "--run", "20000101-000000-000")
    assert [path.name for path in out.path.glob("*.html")] == ["report-20000101-000000-000.html"]
    linkdiver("report", out.path)
    assert out.report.read_text() == linkdiver("report", out.path, "--output", "-").stdout


def test_a_pipe_is_written_to_and_not_replaced(site, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        linkdiver("report", site[0], "--format", "sitemap-json", "--output", pipe)
        assert json.load(reader)["pages"]
    assert pipe.is_fifo()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no run is stored in nowhere"),
        (["OUT", "--run", "1"], "has no run '1'"),
        (["OUT", "--format", "pdf"], "'pdf' is not one of"),
        (["OUT", "--output", "no/such/folder.html"], "cannot write no/such/folder.html"),
        (["OUT", "--output", "."], "is a directory"),
        (["OUT", "--output", "RUN"], "the run's own file"),
    ],
)
def test_bad_input_gets_one_line(site, tmp_path, arguments, cause):
    names = {"OUT": site[0], "RUN": OutputDir(site[0]).files()[0]}
    result = linkdiver("report", *(names.get(argument, argument) for argument in arguments), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
