import json
import subprocess
import sys

import pytest

from linkdiver.query import LinkRecord, formats
from linkdiver.query.fields import FIELDS, PAGE_FIELDS
from tests.command import LINKDIVER, ROOT, environment, linkdiver
from tests.query.stored import BROKEN, link, store

OLD = "20250101-000000-000"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    store(out, [link("/a", text="Café ☕"), link("/c", **BROKEN), link("/b", **BROKEN)])
    store(out, [link("/old")] * 3000, id=OLD)
    return out


def paths(*arguments):
    result = linkdiver("query", *arguments, "--format", "jsonl")
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line)["url"].rpartition("/")[2] for line in result.stdout.splitlines()]


def test_the_words_of_a_query_are_joined(out):
    assert paths(out, "verdict:broken", "{", "url", "sort:asc", "}") == ["b", "c"]


def test_options_choose_the_run_the_order_and_how_many(out):
    assert paths(out, "--sort", "Z-A", "--limit", 2) == ["c", "b"]
    assert paths(out, "--sort", "DOM (Reverse)") == ["b", "c", "a"]
    assert paths(out, "--run", OLD, "--limit", 1) == ["old"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stauts_code:404"], "position 1: unknown modifier 'stauts_code:'; did you mean 'status_code:'?"),
        (["--sort", "size"], "'dom', 'dom-reverse', 'a-z', 'z-a'"),
        (["--limit", "-1"], "--limit"),
        (["--format", "xml"], "--format"),
        (["--run", "7"], OLD),
    ],
)
def test_bad_input_gets_one_line_and_status_2(out, arguments, message):
    result = linkdiver("query", out, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_a_verdict_that_does_not_exist_draws_a_warning(out):
    result = linkdiver("query", out, "verdict:borken")
    assert (result.returncode, result.stdout) == (0, "0 URLs\n")
    assert "did you mean 'broken'?" in result.stderr


def test_a_format_that_holds_only_links_warns_of_a_partial_run(tmp_path):
    store(tmp_path, [], gaps=["The disk filled up."])
    result = linkdiver("query", tmp_path, "--format", "jsonl")
    assert (result.stdout, result.stderr) == ("", "linkdiver: warning: this run is partial. The disk filled up.\n")


def test_a_reader_that_leaves_early_ends_it_quietly(out):
    command = [*LINKDIVER, "query", out, "--run", OLD]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment()) as process:
        assert process.stdout.readline() == b"3000 URLs\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_only_text_follows_the_terminals_encoding(out):
    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert r"Caf\xe9 \u2615" in linkdiver("query", out, env=ascii_only).stdout
    assert "Café ☕" in linkdiver("query", out, "--format", "csv", env=ascii_only).stdout


def test_a_query_loads_nothing_heavy(out):
    command = [sys.executable, "-X", "importtime", "-m", "linkdiver", "query", out, "{host}"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition(" ")[2] for line in imports.splitlines()}
    assert loaded & {"sqlite3", "scrapy", "jinja2", "rich", "rapidfuzz", "turbohtml"} == {"sqlite3"}


@pytest.mark.parametrize(("command", "fields"), [("query", FIELDS), ("pages", PAGE_FIELDS)])
def test_the_help_has_every_filter(command, fields):
    text = " ".join(linkdiver(command, "--help").stdout.split()).replace("- ", "-")
    assert [field.key for field in fields if f"{field.usage} {field.meaning}" not in text] == []


def test_the_docs_have_the_codes_tables_of_fields():
    docs = (ROOT / "docs/queries.md").read_text()
    tables = docs.split("| Group key |\n|---|---|---|---|\n")[1:]
    for table, fields in zip(tables, (FIELDS, PAGE_FIELDS), strict=True):
        rows = [f"| `{f.usage}` | {f.meaning} | {'yes' * f.any_of} | `{f.key}` |".replace("<", "&lt;") for f in fields]
        assert table.partition("\n\n")[0].split("\n") == rows
    assert [name for name in (*formats.NAMES, *LinkRecord._fields) if f"`{name}`" not in docs] == []


def test_a_checked_folder_can_be_questioned(check, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text('<a href="shop.html">Shop</a>\n<img src="logo.png" alt="Logo">')
    (tmp_path / "site/shop.html").write_text('\n\n<a href="/">Home</a> <a href="mailto:a@bakery.test">Write</a>')
    out = check("site").out
    lines = linkdiver("query", out, "{status_code}", "--format", "jsonl").stdout.splitlines()
    assert [(found["group"], found["text"], found["depth"]) for found in map(json.loads, lines)] == [
        ("200", "Shop", 0),
        ("200", "Home", 1),
        ("404", "Logo", 0),
        ("(unchecked)", "Write", 1),
    ]
    annotations = linkdiver("query", out, "verdict:broken", "--format", "github", cwd=tmp_path).stdout
    assert annotations.startswith("::error file=site/index.html,line=2,")


def test_a_file_that_is_no_run_is_not_called_damaged(tmp_path):
    (tmp_path / "report.html").write_text("<p>")
    result = linkdiver("query", tmp_path / "report.html")
    assert result.returncode == 2 and "is not a run; name the folder" in result.stderr
