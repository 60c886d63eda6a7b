import json
import subprocess
import sys

from tests.command import environment, query
from tests.server import Reply, links, redirect

SPIDER = """
import scrapy

class Titles(scrapy.Spider):
    name = "titles"
    start_urls = [{url!r}]
    allowed_domains = ["127.0.0.1"]
    custom_settings = {{
        "ADDONS": {{"linkdiver.addon.LinkReport": 0}},
        "LINKDIVER": {{"out": "links", "exclude": ["private"]}},
        "FEEDS": {{"report.html": {{"format": "html"}}, "items.jsonl": {{"format": "jsonl"}}}},
        "FEED_MODE": "overwrite",
        "DEFAULT_REQUEST_HEADERS": {{"Authorization": "s4lt"}},
    }}

    def parse(self, response):
        yield {{"page": response.url}}
        yield from response.follow_all(css="a.next", meta={{"host": "the project's own"}})
"""


def test_a_plain_spider_gets_a_link_report_and_keeps_its_own_items(serve, tmp_path):
    other = serve(
        {"/": redirect("/gone"), "/flaky": lambda request: Reply(status=500 if request.count == 1 else 200)},
        "127.0.0.2",
    )
    site = serve(
        {
            "/": "<a class=next href=two>2</a><link rel=stylesheet href=s.css>"
            + links("aside#s", "private", other.url, other.url + "flaky"),
            "/two": links("/#nowhere", "gone"),
            "/aside": "<p id=s>" + links("never"),
            "/s.css": Reply("p { background: url(no.png) }", type="text/css"),
        }
    )
    (tmp_path / "titles.py").write_text(SPIDER.format(url=site.url))
    command = [sys.executable, "-m", "scrapy", "runspider", "titles.py", "-s", "TELNETCONSOLE_ENABLED=0"]
    result = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True, timeout=120)
    assert (result.returncode, "ERROR" in result.stderr) == (0, False), result.stderr

    assert {link["href"]: (link["reason"], link["depth"]) for link in query(tmp_path / "links")} == {
        **dict.fromkeys(["two", "s.css", "aside#s", other.url + "flaky"], ("ok", 0)),
        **dict.fromkeys([other.url, "no.png"], ("not-found", 0)),
        **{"private": ("excluded", 0), "/#nowhere": ("missing-anchor", 1), "gone": ("not-found", 1)},
    }
    assert "#nowhere" in (tmp_path / "report.html").read_text()
    items = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    assert items == [{"page": site.url}, {"page": site.url + "two"}]
    assert (site.hits["/"], site.hits["/two"], site.hits["/never"]) == (1, 1, 0)
    assert "s4lt" not in str([request.headers for request in other.requests])
