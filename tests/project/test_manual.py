"""Runs the examples of docs/scrapy.md as they are written."""

import json
import re
import shlex

import pytest

from tests import command
from tests.server import links

TEXT = (command.ROOT / "docs/scrapy.md").read_text()
FILES = re.findall(r"```python\n# (\S+)\n(.*?)```", TEXT, re.DOTALL)
COMMANDS = [line for block in re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL) for line in block.splitlines()]
# What each command must print or write, by a word in it.
RESULTS = {
    "report.html": "thing to fix",
    "items.jsonl": '"type": "page"',
    "DEPTH_LIMIT=2": "'linkdiver/broken': 1",
    "broken.jsonl": "'linkdiver/skipped': 1",
    "headings.jsonl": '"heading": "Bakery"',
    "parse": "shop/cart>",
    "fetch": "<h1>Bakery</h1>",
    "shell": "Bakery\n",
}


@pytest.fixture
def run(serve, tmp_path):
    site = serve({"/": "<h1>Bakery</h1>" + links("gone", "shop/cart"), "/shop/cart": ""})
    for name, code in FILES:
        (tmp_path / name).write_text(code.replace("https://docs.bakery.test/", site.url))

    def run(line):
        words = shlex.split(line.replace("https://docs.bakery.test/", site.url), comments=True)
        start = words.index("scrapy")
        env = {"SCRAPY_SETTINGS_MODULE": "linkdiver.settings"} | dict(word.split("=") for word in words[:start])
        return command.scrapy(*words[start + 1 :], cwd=tmp_path, env=env)

    run.site = site
    return run


@pytest.mark.parametrize("line", COMMANDS)
def test_each_command_does_what_it_says(run, tmp_path, line):
    result, [word] = run(line), RESULTS.keys() & line.split()
    written = (tmp_path / word).read_text() if (tmp_path / word).exists() else ""
    assert result.returncode == 0 and RESULTS[word] in result.stdout + result.stderr + written, result.stderr
    if word == "broken.jsonl":
        assert [json.loads(line)["url"] for line in written.splitlines()] == [run.site.url + "gone"]


def test_the_refusal_is_worded_as_shown(run):
    line, said = re.search(r"```console\n\$ (.*)\n(.*\n)", TEXT).groups()
    assert run(line).stderr == said


def test_the_add_on_s_settings_give_both_reports(run, tmp_path):
    spider = (
        f"import scrapy\nclass S(scrapy.Spider):\n name='s'\n start_urls=[{run.site.url!r}]\n def parse(self, r): pass"
    )
    (tmp_path / "s.py").write_text(spider)
    run("SCRAPY_SETTINGS_MODULE=addon_settings scrapy runspider s.py -sTELNETCONSOLE_ENABLED=0")
    assert all("1 thing to fix" in (tmp_path / name).read_text() for name in ("report.html", "links/report.html"))
