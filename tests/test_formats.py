"""Each format of `linkdiver query`, read back as its consumers read it."""

import csv
import io
import json
import re
import tracemalloc
from pathlib import Path
from unittest.mock import ANY
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from linkdiver.query import LinkRecord, Results, formats, parse
from tests.query.stored import BROKEN, SITE, UNCHECKED, link, store

FILE = {"file": "menu/a, b.html", "page": SITE + "menu/a,%20b.html"}
LINKS = [
    link("/cake", line=1, text="Cake", **FILE),
    link("/caek%20", line=2, text="Café", suggestion=SITE + "cake", state="new", **BROKEN, **FILE),
    link("/soft", line=3, verdict="warning", reason="soft-404", **FILE),
    link("https://x.test/", line=4, **UNCHECKED, **FILE),
    link("/known", line=None, state="ignored", **BROKEN, **FILE),
]
GAP = "The run was interrupted."
NASTY = '\x1b]0;x\x07\x9b2J\r\n::error::x ##[error]x \u202e\uffff\x7f]]><b a="1">&amp;\\| `` [a](b) @ann {0} 100%'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return store(tmp_path_factory.mktemp("out"), LINKS, [link("/removed", state="fixed", **BROKEN)], folder="./site/")


@pytest.fixture(scope="module")
def nasty(tmp_path_factory):
    texts = dict.fromkeys(["page", "file", "text", "href", "tag", "content_type", "suggestion", "owner"], NASTY)
    return store(tmp_path_factory.mktemp("out"), [link(NASTY, **BROKEN, **texts)], gaps=[NASTY], folder=NASTY)


@pytest.fixture(autouse=True)
def no_colour_settings(monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)


def written(name, run, text="", **options):
    stream = io.StringIO()
    formats.write(name, Results(run, parse(text), **options), stream)
    return stream.getvalue()


def rendered(markdown):
    return ElementTree.fromstring(f"<div>{MarkdownIt().enable('table').render(markdown)}</div>")


def rows(page):
    return [["".join(cell.itertext()) for cell in row] for row in page.iterfind(".//tbody/tr")]


def test_text_has_the_counts_and_a_line_for_each_link(run):
    assert written("text", run, "ca.. {verdict}", limit=2).split("\n") == [
        "2 Groups, 2 URLs",
        "",
        "# ok  1 Match (50.00%)",
        f'ok         200  {SITE}cake  on menu/a, b.html:1 "Cake"',
        "",
        "# broken  1 Match (50.00%)",
        f'broken     404  {SITE}caek%20  (not-found, new)  on menu/a, b.html:2 "Café"  try {SITE}cake',
        "",
    ]


def test_text_says_when_it_is_cut(run):
    assert written("text", run, limit=0) == "5 URLs\nShowing 0 of 5.\n"


def test_text_marks_matches_in_bold_red_unless_colour_is_refused(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert f"{SITE}c\x1b[31m\x1b[1make\x1b[0m  " in written("text", run, "ake$ host:bakery")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in written("text", run, "ake$")


def test_jsonl_has_the_fields_of_a_link(run):
    assert json.loads(written("jsonl", run, "caek {status_code}")) == {
        **{"page": FILE["page"], "line": 2, "file": FILE["file"], "href": SITE + "caek%20", "url": SITE + "caek%20"},
        **{"tag": "a", "attribute": "href", "text": "Café", "type": "page", "host": "bakery.test", "internal": True},
        **{"depth": 0, "visible": True, "status_code": 404, "content_type": "text/html", "final_url": None},
        **{"verdict": "broken", "reason": "not-found", "suggestion": SITE + "cake", "state": "new"},
        **{"first_seen": None, "owner": None, "group": "404", "source_file": None, "source_line": None},
        **{"redirects": 0, "chain": None},
    }


def test_json_has_counts_groups_and_links(run):
    answer = json.loads(written("json", run, "{internal}", limit=1))
    assert answer == {
        **{"run": run.info.id, "gaps": [], "query": "{internal}", "count": 5},
        "links": [LINKS[0]._replace(group="true")._asdict()],
        "groups": [{"key": "true", "count": 4, "share": 0.8}, {"key": "false", "count": 1, "share": 0.2}],
    }
    assert json.loads(written("json", run, "nothing"))["links"] == []


def test_csv_has_a_column_for_each_field(run):
    (row,) = csv.DictReader(io.StringIO(written("csv", run, "x.test")))
    assert tuple(row) == LinkRecord._fields
    assert [row[name] for name in ("file", "line", "internal", "status_code")] == [FILE["file"], "4", "false", ""]


def test_a_csv_cell_is_never_a_formula(tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "\uff1d1"]
    run = store(tmp_path, [link("/", text=text, href=text) for text in texts])
    table = list(csv.DictReader(io.StringIO(written("csv", run, "{text}"))))
    assert [row["text"][0] + row["href"][0] + row["group"][0] for row in table] == ["'''"] * len(texts)
    assert table[0]["text"] == "'=1+1"


def test_markdown_has_a_table_for_each_group(run):
    page = rendered(written("markdown", run, "ca.. {verdict}"))
    assert ["".join(title.itertext()) for title in page if title.tag in ("h2", "h3")] == [
        "Links: 2 Groups, 2 URLs",
        "ok: 1 Match (50.00%)",
        "broken: 1 Match (50.00%)",
    ]
    assert rows(page)[1] == ["broken, not-found, new", "404", ANY, "menu/a, b.html:2", "Café", SITE + "cake"]
    assert [anchor.get("href") for anchor in page.iter("a")] == [SITE + "cake", SITE + "caek%20", SITE + "cake"]


@given(st.text("`\\|<>*[]()&#;!_a ", min_size=1).map(str.strip).filter(bool))
def test_markdown_shows_a_text_as_it_is(tmp_path_factory, text):
    run = store(tmp_path_factory.mktemp("out"), [link("javascript:" + text, text=text)])
    page = rendered(written("markdown", run))
    assert [[row[2], row[4]] for row in rows(page)] == [["javascript:" + text, text]]
    assert {anchor.get("href") for anchor in page.iter("a")} == {SITE}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    wide = dict.fromkeys(["file", "text", "suggestion"], "😀" * 400)
    links = [link("/footer", line=line, page=f"{SITE}{line // 20}", **wide) for line in range(1500)] + [link("/rare")]
    return store(tmp_path_factory.mktemp("out"), links)


def test_markdown_fits_a_job_summary_and_says_what_is_missing(large):
    markdown = written("markdown", large)
    assert len(markdown.encode()) < 2**20
    assert f"Showing {markdown.count('/footer')} of 1501." in markdown


def test_in_markdown_a_large_group_leaves_room_for_the_next(tmp_path):
    run = store(tmp_path, [link("/footer")] * 1500 + [link("/rare")])
    assert "/rare" in written("markdown", run, "{url}")


def test_junit_fails_broken_links_and_skips_those_without_a_verdict(run):
    suite = ElementTree.fromstring(written("junit", run, "not:state:still")).find("testsuite")
    outcomes = [[child.tag for child in case] for case in suite]
    assert outcomes == [[], ["failure"], ["system-out"], ["skipped"], ["skipped"], []]
    assert [suite.get(total) for total in ("tests", "failures", "errors", "skipped")] == ["6", "1", "0", "2"]
    assert (suite[1].get("file"), suite[1].get("line")) == ("site/menu/a, b.html", "2")


def test_sarif_gives_each_link_a_rule_a_level_and_a_place(run):
    log = json.loads(written("sarif", run))
    (sarif,) = log["runs"]
    assert (log["version"], sarif["invocations"][0]["executionSuccessful"]) == ("2.1.0", True)
    assert [(result["ruleId"], result["level"]) for result in sarif["results"]] == [
        ("not-found", "error"),
        ("soft-404", "warning"),
        ("external", "note"),
    ]
    assert {result["ruleId"] for result in sarif["results"]} <= {
        rule["id"] for rule in sarif["tool"]["driver"]["rules"]
    }
    assert sarif["results"][0]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "site/menu/a%2C%20b.html"}, "region": {"startLine": 2}}}
    ]


def test_github_annotates_the_file_and_line(run):
    assert written("github", run, "caek") == (
        f"::error file=site/menu/a%2C b.html,line=2,title=broken link (not-found)::{SITE}caek%2520 (HTTP 404): "
        f"Nothing is at this address. Correct the link or restore its target. Try {SITE}cake\n"
    )


def test_a_folder_below_the_working_directory_is_named_from_there(tmp_path):
    run = store(tmp_path, LINKS, folder=str(Path.cwd() / "built"))
    assert "file=built/menu/" in written("github", run)


def test_a_live_site_has_pages_in_place_of_files(tmp_path):
    run = store(tmp_path, [link("/a", page="http://[::1]:81/a|b[0]", line=7, **BROKEN)])
    assert re.fullmatch(r"::error title=[^,]*::.* \(on http://\[::1]:81/a\|b\[0] line 7\)\n", written("github", run))
    assert '"uri":"%5B%3A%3A1%5D/a%7Cb%5B0%5D"' in written("sarif", run)


LOOKS_RED = {
    "text": lambda text: "not fully checked" in text,
    "json": lambda text: bool(json.loads(text)["gaps"]),
    "markdown": lambda text: "not fully checked" in rendered(text).find("h2").text,
    "junit": lambda text: ElementTree.fromstring(text).find(".//testcase/error") is not None,
    "sarif": lambda text: [result["level"] for result in json.loads(text)["runs"][0]["results"]] == ["error"],
    "github": lambda text: text.startswith("::error "),
}


@pytest.mark.parametrize("name", LOOKS_RED)
def test_a_partial_run_never_looks_green(run, tmp_path, name):
    partial = written(name, store(tmp_path, LINKS, gaps=[GAP]), "nothing")
    assert LOOKS_RED[name](partial)
    assert GAP in partial
    assert not LOOKS_RED[name](written(name, run, "nothing"))


@pytest.mark.parametrize("name", formats.NAMES)
def test_no_control_character_gets_through(nasty, name):
    assert all(line.isprintable() for line in written(name, nasty, "{text}").replace("\r\n", "\n").split("\n"))


def test_a_site_cannot_break_out_of_a_format(nasty):
    assert json.loads(written("jsonl", nasty))["text"] == NASTY
    assert len(list(csv.reader(io.StringIO(written("csv", nasty))))) == 2
    assert '<b a="1">&amp;' in ElementTree.fromstring(written("junit", nasty, "{text}")).find(".//failure").text
    assert rendered(written("markdown", nasty, "{text}")).find(".//b") is None
    assert not re.search(r"^\s*::|##\[", written("text", nasty, "{text}"), re.MULTILINE)
    commands = re.findall(r"^::error ([^:]*)::.*\n", written("github", nasty), re.MULTILINE)
    assert [len(properties.split(",")) for properties in commands] == [1, 3]
    result = json.loads(written("sarif", nasty))["runs"][0]["results"][1]
    assert "[a] (b) @ann {{0}}" in result["message"]["text"]
    assert unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == f"{NASTY}/{NASTY}"


@pytest.mark.parametrize("name", formats.NAMES)
def test_links_stream(large, tmp_path, name):
    written(name, large, limit=1)  # imports the writer
    with (tmp_path / "output").open("w") as stream:
        tracemalloc.start()
        formats.write(name, Results(large, parse("")), stream)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert peak < 1500 * 3 * 1600 / 2  # half of what the links' texts alone would take
