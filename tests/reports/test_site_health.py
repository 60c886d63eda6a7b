"""Pages and "Site health" on two real sites: a healthy one with every pattern that could mislead, and a faulty one."""

import csv
import json
import shlex

import pytest
from playwright.sync_api import expect

import linkdiver as library
from linkdiver.query import PageRecord, QueryError
from tests.command import check, linkdiver, query
from tests.server import Reply, Server, links, redirect

NOINDEX = '<meta name="robots" content="noindex">'
MARKUP = "<img src=x onerror=alert(1)>|`"


def page(title, *hrefs, head="", canonical=None, **languages):
    head += f'<link rel="canonical" href="{canonical}">' if canonical else ""
    for language, href in languages.items():
        head += f'<link rel="alternate" hreflang="{language.replace("_", "-")}" href="{href}">'
    return f"<!doctype html><title>{title}</title>{head}<body>{links(*hrefs)}"


def serve_with_sitemap(routes, listed):
    server = Server(routes)
    entries = "".join(f"<url><loc>{server.url}{path[1:]}</loc></url>" for path in listed)
    server.routes["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", type="application/xml")
    return server


def pages(out, *arguments):
    result = linkdiver("pages", out, *arguments, "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def path_of(url):
    return "/" + url.split("/", 3)[3]


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    about = {"en": "/about", "de": "/ueber-uns", "x_default": "/choose"}
    routes = {
        "/docs": redirect("/docs/", 301),
        "/docs/": redirect("/pt-br/docs/", 301),
        "/pt-br/docs/": page("Docs"),
        "/shop": redirect("/shop/?lang=en", 301),
        "/shop/?lang=en": page("Shop"),
        "/latest": redirect("/v3"),
        "/v3": redirect("/v3/", 301),
        "/v3/": page("Version 3"),
        "/account": redirect("/account/home"),
        "/account/home": redirect("/login"),
        "/login": page("Log in", head=NOINDEX),
        "/go/mill": redirect("https://mill.test/", 301),
        **dict.fromkeys(["/news/", "/news/index.html", "/news/page/2/", "/news/3/", "/news/?page=4"], page("News")),
        **dict.fromkeys(["/en/contact", "/fr/contact", "/contact.nl.html"], page("Contact")),
        **dict.fromkeys(["/genindex.html", "/genindex-A.html"], page("Index")),
        "/rye": page("Rye", canonical="https://bakery.test/bread/rye/"),
        "/rye/print": page("Rye", canonical="/rye"),
        "/rye/draft": page("Rye", head=NOINDEX),
        "/old-rye": page("Rye", head='<meta http-equiv="refresh" content="0; url=/rye">'),
        "/spelt/": page("Spelt", canonical="/flour"),
        "/flour": redirect("/spelt/"),
        **dict.fromkeys(["/untitled", "/untitled-too"], page("")),
        "/about": page("Bakery", **about, fr="https://bakery-fr.test/", it="/excluded"),
        "/about?ref=menu": page("Bakery", **about),
        "/ueber-uns": page("Bakery", **about),
        "/choose": page("Languages", **about),
        "/hours": page("Hours", de="/zeiten", x_default="/rye"),
        "/zeiten": page("Zeiten", x_default="/hours"),
        "/welcome": page("Welcome", en="/hours", x_default="/welcome"),
        "/menu": page("Menu", de="/karte", head='<link rel="alternate" media="handheld" href="/v3/">'),
        "/karte": Reply(page("Karte"), headers={"Link": '</menu>; rel="alternate"; hreflang="en"'}),
    }
    routes["/"] = page("Home", *routes, canonical="https://bakery.test/bread/")
    server = serve_with_sitemap(routes, ["/", "/docs", "/rye", "/spelt/", "/news/", "/about"])
    out = tmp_path_factory.mktemp("healthy")
    checked = check(server.url, "--no-external", "--sitemap", "auto", "--exclude", "excluded", out=out)
    server.stop()
    return checked


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """It is checked twice, and the second time no page has changed."""

    def unchanged(body):
        headers = {"ETag": '"1"'}
        return lambda request: Reply(status=304) if "if-none-match" in request.headers else Reply(body, headers=headers)

    bodies = {
        "/": page("Home", "/far", "/old", "/old#top", "/en/", "/a", "/item/1", "/item/2", "/hidden", "/copy"),
        "/new": page("New", "/lost", "/lost", "/new", "/") + '<img src="/lost.png">' + " " * 200_000,
        "/en/": page("Bread", en="/en/", de="/de/"),
        "/de/": page("Brot", de="/de/"),
        "/a": page(MARKUP, "/new"),
        **dict.fromkeys(["/item/1", "/item/2"], page(MARKUP)),
        "/hidden": page("Hidden", head=NOINDEX),
        "/copy": page("Copy", canonical="/new"),
        "/alone": page("Alone"),
    }
    routes = {"/far": redirect("/old"), "/old": redirect("/new", 301), "/listed": redirect("/a")}
    routes |= {path: unchanged(body) for path, body in bodies.items()}
    server = serve_with_sitemap(routes, ["/", "/listed", "/hidden", "/copy", "/alone"])
    folder = tmp_path_factory.mktemp("faulty")
    (folder / "linkdiver.toml").write_text('[page-queries]\nHeavy = "size:>100kB"\nTwins = "{ title min:2 }"')
    for _ in range(2):
        checked = check(server.url, "--sitemap", "auto", "--fail-on", "reason:timeout", out=folder / "out", cwd=folder)
    server.stop()
    assert any("if-none-match" in request.headers for request in server.requests)
    return checked


def test_a_healthy_site_draws_no_hint(healthy, tab):
    assert len(pages(healthy.out)) == 30
    assert pages(healthy.out, "health:sitemap-noindex,sitemap-canonical,one-way-hreflang,duplicate-title") == []
    assert query(healthy.out, "health:redirect-chain,own-redirect,sitemap-redirect") == []
    report = tab(healthy.out / "report.html")
    expect(report.locator("#health summary .key")).to_have_text(["Slowest pages", "Largest pages"])


def test_a_staging_copy_that_hides_every_page_draws_no_hint(check):
    hidden = {"X-Robots-Tag": "noindex"}
    routes = {"/": Reply(page("Home", "/a"), headers=hidden), "/a": Reply(page("A"), headers=hidden)}
    server = serve_with_sitemap(routes, routes)
    out = check(server.url, "--sitemap", "auto").out
    server.stop()
    assert [(each["noindex"], each["group"]) for each in pages(out, "{ health }")] == [(True, "(none)")] * 2


def test_each_part_is_folded_and_its_command_lists_it(faulty, tab):
    assert faulty.status == 0
    report = tab(faulty.out / "report.html", viewport={"width": 390, "height": 800})
    assert report.locator("#health details[open]").count() == 0
    report.click("#health [data-action=expand]")
    assert report.evaluate("document.documentElement.scrollWidth") <= 390
    shown, listed = {}, {}
    for part in report.locator("#health details").all():
        title = part.locator("summary .key").inner_text()
        shown[title] = [" ".join(text.split()) for text in part.locator(".item .key").all_inner_texts()]
        rows = linkdiver(*shlex.split(part.locator(".command").text_content())[1:], "--format", "jsonl").stdout
        listed[title] = [path_of(json.loads(line)["url"]) for line in rows.splitlines()]
    for ranking in ("Slowest pages", "Largest pages"):
        assert shown.pop(ranking) == listed.pop(ranking)
    assert shown == {
        "Redirect chains": ["/far → 302 /old → 301 /new"],
        "Own links that redirect": ["/old → 301 /new on / (line 2) link"],
        "Sitemap entries that redirect": ["/listed → 302 /a"],
        "Sitemap entries that are noindex": ["/hidden"],
        "Sitemap entries that are canonical elsewhere": ["/copy names /new"],
        "One-way hreflang": ["/en/ is not named by /de/"],
        "Duplicate titles": [f"{MARKUP} /a /item/1 /item/2"],
    }
    urls = ["/far"], ["/old", "/old#top"], ["/listed"], ["/hidden"], ["/copy"], ["/en/"], ["/a", "/item/1", "/item/2"]
    assert tuple(listed.values()) == urls


def test_page_queries_are_sections_and_limit_the_sitemap(faulty, tab):
    report = tab(faulty.out / "report.html")
    expect(report.locator("#query-1 .key")).to_have_text(["/new"])
    expect(report.locator("#query-2 .badge").first).to_have_text("1 Group, 3 Pages")
    report.select_option("#limit", label="Where “Heavy” matches")
    expect(report.locator("#sitemap div.item .key").filter(visible=True)).to_have_text(["new"])


def test_a_page_has_all_its_fields(faulty):
    [row] = pages(faulty.out, "url:/new")
    assert row.pop("size") > 200_000 and row.pop("time") >= 0 and row.pop("url").endswith("/new")
    assert row == {
        **{"file": None, "title": "New", "depth": 1, "inlinks": 3, "outlinks": 2, "broken": 3, "orphan": False},
        **{"noindex": False, "canonical": None, "in_sitemap": False, "owner": None, "group": None},
    }
    assert [each.title for each in library.open_run(faulty.out).pages("orphan:true in_sitemap:true")] == ["Alone"]


def test_pages_come_in_every_plain_format(faulty):
    def output(name):
        return linkdiver("pages", faulty.out, "{ title min:3 }", "--format", name).stdout

    assert output("text").startswith(f"1 Group, 3 Pages\n\n# {MARKUP}  3 Matches (100.00%)\n")
    assert len(json.loads(output("json"))["pages"]) == 3
    header, *rows = csv.reader(output("csv").splitlines())
    assert (tuple(header), [row[2] for row in rows]) == (PageRecord._fields, [MARKUP] * 3)
    assert output("markdown").count(r"| `` <img src=x onerror=alert(1)>\|` `` | 1 |") == 3
    assert linkdiver("pages", faulty.out, "--format", "sarif").returncode == 2


def test_a_link_carries_its_chain(faulty):
    [far] = query(faulty.out, "redirects:2")
    assert [(status, path_of(url)) for status, url in far["chain"]] == [(302, "/old"), (301, "/new")]
    [row] = csv.DictReader(linkdiver("query", faulty.out, "url:/far", "--format", "csv").stdout.splitlines())
    assert (row["redirects"], row["chain"]) == ("2", f"302 {far['chain'][0][1]} 301 {far['final_url']}")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("verdict:broken", "`linkdiver query`"), ("size:>2ms", ">=200kB"), ("inlink:0", "did you mean 'inlinks:'")],
)
def test_a_mistake_in_a_page_query_is_named(faulty, text, cause):
    with pytest.raises(QueryError, match=cause):
        library.open_run(faulty.out).pages(text)


def test_a_mistaken_page_query_stops_the_check(check, build, tmp_path):
    (tmp_path / "linkdiver.toml").write_text('[page-queries]\nTitles = "health:duplicate-titles"')
    checked = check(build({"index.html": page("Home")}))
    assert checked.status == 2 and "did you mean 'duplicate-title'" in checked.stderr
