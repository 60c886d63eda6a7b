import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests import command
from tests.server import Reply, links

PAGES = [f"/p{number}" for number in range(6)]


@dataclass
class Crawled(command.Checked):
    """What one `scrapy crawl` left behind."""

    def items(self, name="items.jsonl"):
        return list(map(json.loads, (self.out.parent / name).read_text().splitlines()))


@pytest.fixture
def bakery(serve):
    return serve(
        {
            "/robots.txt": Reply("User-agent: *\nDisallow: /private", type="text/plain"),
            "/": "<h1>Bakery</h1><img src=/rye.png>" + links(*PAGES, "/private"),
            "/rye.png": Reply(b"\x89PNG", type="image/png"),
            **dict.fromkeys(PAGES, links("/deep")),
            "/deep": links("/gone"),
            "/private": "Secret",
        }
    )


@pytest.fixture
def scrapy(tmp_path):
    """Runs a command in a user's project. `code` is their settings module, and so their classes are `own.NAME`."""

    def run(*arguments, code="", base="from linkdiver.settings import *"):
        (tmp_path / "own.py").write_text(f"{base}\nimport scrapy\nfrom scrapy.exceptions import *\n{code}")
        result = command.scrapy(*arguments, cwd=tmp_path, env={"SCRAPY_SETTINGS_MODULE": "own"})
        return Crawled(result.returncode, result.stdout, result.stderr, Path(tmp_path, "linkdiver-out"))

    return run


@pytest.fixture
def crawl(scrapy):
    """`crawl(site, "-aretries=1", DOWNLOAD_DELAY=1)`"""

    def run(site, *arguments, code="", spider="site", **settings):
        flags = (
            f"-s{name}={json.dumps(value) if isinstance(value, dict) else value}" for name, value in settings.items()
        )
        return scrapy("crawl", spider, f"-aurl={site.url}", *flags, *arguments, code=code)

    return run
