"""Which pages are called orphans."""

import json

from tests.command import linkdiver
from tests.reports.reading import assert_commands_list_what_they_count, texts
from tests.server import Reply, links


def orphan_by_path(checked):
    rows = map(json.loads, linkdiver("pages", checked.out, "--format", "jsonl").stdout.splitlines())
    return {row["url"].split("/", 3)[3]: row["orphan"] for row in rows}


def with_sitemap(server, *paths):
    entries = "".join(f"<url><loc>{server.url}{path}</loc></url>" for path in paths)
    server.routes["/sitemap.xml"] = Reply(f"<urlset>{entries}</urlset>", type="text/xml")
    return server.url, "--sitemap", "sitemap.xml", "--retries", "0"


def test_pages_for_machines_are_no_orphans_and_the_command_lists_all_that_are(build, check, tab):
    for_machines = "404.html", "500.html", "de/404/index.html", "google0123456789abcdef.html"
    files = dict.fromkeys([*for_machines, "2024/index.html", *(f"bugs/{n}.html" for n in range(200, 459))], "Text")
    stub = '<meta http-equiv="refresh" content="0; url=/">'
    checked = check(build(files | {"index.html": links("dead/"), "old.html": stub}))
    spared = {path for path, is_orphan in orphan_by_path(checked).items() if is_orphan is False}
    assert spared == {"", "old.html", *(path.removesuffix("index.html") for path in for_machines)}
    page = tab(checked.out / "report.html")
    assert texts(page, "#orphans header .badge") == ["260"]
    assert page.locator(".charts .columns").get_attribute("aria-label") == "0: 1. orphan: 260. other: 5. "
    assert "To list all 260 pages" in page.inner_text("#orphans")
    assert_commands_list_what_they_count(page, "#orphans")


def test_a_page_that_was_not_read_puts_in_doubt_what_it_may_link_to(serve, check, tab):
    routes = {"/": links("blog", "shop/", "gone"), "/blog": Reply(status=500), "/unlinked": Reply(status=500)}
    site = serve(routes | dict.fromkeys(["/post", "/shop/rye", "/shopping"], "Text") | {"/shop/": Reply(status=403)})
    arguments = with_sitemap(site, "post", "shop/rye", "shopping", "unlinked")
    checked = check(*arguments)
    assert orphan_by_path(checked) == {"": False, "post": None, "shop/rye": None, "shopping": None}
    page = tab(checked.out / "report.html")
    page.click("#doubtful summary")
    assert texts(page, "#orphans header .badge") == ["unknown"]
    assert texts(page, "#doubtful .empty")[0] == "The links of /blog were not read, and may lead to these."

    site.routes["/blog"] = links("post")
    assert orphan_by_path(check(*arguments)) == {
        "": False,
        "blog": False,
        "post": False,
        "shop/rye": None,
        "shopping": True,
    }
    assert True not in orphan_by_path(check(*arguments, "--min-pages", "99")).values()


def test_a_live_check_says_whether_it_looked(serve, check, tab):
    site = serve({"/": links("a"), "/a": "Text"})
    checked = check(site.url)
    page = tab(checked.out / "report.html")
    assert texts(page, "#orphans header .badge") == ["not looked for"]
    assert "--sitemap auto" in page.inner_text("#orphans")
    assert "read no sitemap" in linkdiver("pages", checked.out, "orphan:true").stderr
    assert tab(check(*with_sitemap(site, "a")).out / "report.html").locator("#orphans").count() == 0
    page = tab(check(*with_sitemap(site, "a"), "--max-depth", 0).out / "report.html")
    assert texts(page, "#orphans header .badge") == ["unknown"]
