from datetime import date
from pathlib import Path

import pytest

from linkdiver.errors import InputError
from linkdiver.options.config import load_options
from tests.command import linkdiver
from tests.server import links

CONFIG = """
start = ["docs.bakery.test"]
max-pages = 5
exclude = "^https://social"
out = "results"

[queries]
"Missing images" = "verdict:broken type:image { page }"

[[ignore]]
url = "partner"
reason = "Moves house"
until = 2027-04-01

[headers."https://docs.bakery.test"]
Authorization = "Bearer ${DOCS_TOKEN}"
"""


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCS_TOKEN", "salt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("linkdiver.toml", CONFIG),
        ("linkdiver.toml", "\ufeff" + CONFIG.replace("\n", "\r\n\r\n").replace("max-pages", "Max_Pages")),
        (
            "pyproject.toml",
            "[tool.linkdiver]"
            + CONFIG.replace("\n[", "\n[tool.linkdiver.")
            .replace(".[", ".")
            .replace("[tool.linkdiver.ig", "[[tool.linkdiver.ig"),
        ),
    ],
)
def test_the_file_is_found_and_read_however_it_was_saved(name, text):
    Path(name).write_bytes(text.encode())
    options = load_options({})
    assert (options.start_urls, options.max_pages) == (["https://docs.bakery.test/"], 5)
    assert options.origin_headers == {"https://docs.bakery.test": {"Authorization": "Bearer salt"}}
    assert (options.ignore[0].until, list(options.queries)) == (date(2027, 4, 1), ["Missing images"])


def test_flags_win_and_paths_are_relative_to_the_file():
    Path("conf").mkdir()
    Path("conf/ours.toml").write_text(CONFIG)
    options = load_options({"config": "conf/ours.toml", "max_pages": "7"})
    assert (options.max_pages, options.out) == (7, Path("conf/results"))


def test_a_bare_name_is_a_host_unless_a_folder_has_it():
    assert load_options({"start": "example.test"}).start_urls == ["https://example.test/"]
    Path("example.test").mkdir()
    assert load_options({"start": "example.test"}).folder == Path("example.test")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("exlude = []", "unknown option 'exlude'; did you mean 'exclude'"),
        ("max-pages = 'many'", "max-pages: expected a whole number"),
        ("max-pages = true", "max-pages: expected a whole number"),
        ("timeout = [1]", "timeout: expected a time"),
        ("exclude = [1]", "exclude: expected text"),
        ("\nout = ?", "line 2"),
        ("[[ignore]]\nurl = 'x'", "needs a reason"),
        ("[[ignore]]\nurl = 'x'\nreason = 'y'\nuntill = 1", "did you mean 'until'"),
        ("[[ignore]]\nurl = 'x'\nreason = 'y'\nuntil = '01/02/2027'", "expected a date"),
        ("[owners]\n'(' = 'x'", "bad regexp"),
        ("[queries]\nMine = 'stauts_code:404'", "'Mine'.*status_code"),
        ("[headers.'a.test']\nA = '${UNSET_IN_TESTS}'", "UNSET_IN_TESTS is not set"),
        ("headers = 'A: b'", "expected a table"),
        ("url = 'a.test'", "is called `start`"),
        ("[linkdiver]\nkeep = 1", "top of the file"),
        ("[queries]\nMine = 'tag:a'\nfail-on = 'state:new'", "fail-on is inside .queries."),
        ('exclude = "\\.pdf"', "single quotes"),
    ],
)
def test_a_mistake_in_the_file_is_named(text, message):
    Path("linkdiver.toml").write_text(text)
    with pytest.raises(InputError, match=f"^linkdiver.toml: .*{message}"):
        load_options({"start": "a.test"})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "nothing to check"),
        ([".", "--max-page", "1"], "--max-pages"),
        ([".", "--exclude", "("], "--exclude: bad regexp"),
        ([".", "--scope", "hosts"], "did you mean 'host'"),
        ([".", "--concurrency", "0"], "from 1 to"),
        ([".", "--timeout", "nan"], "expected a time"),
        ([".", "--accept", "40"], "status codes"),
        ([".", "--remap", "a $1"], "bad replacement"),
        ([".", "-H", "A: salt\r\nB: c"], "line break"),
        ([".", "--remap", "a https://ann:salt@a.invalid/"], "cannot hold a password"),
        ([".", "-H", "salt"], "Name: value"),
        ([".", "--fail-on", "verdikt:broken"], "verdict"),
        ([".", "--fail-on", "verdict:borken"], "broken"),
        ([".", "--fail-on", "broken,warning"], "write verdict:broken,warning"),
        ([".", "--fail-on", "state=new"], "write state:new"),
        ([".", "--fail-on", "404"], "write status_code:404"),
        ([".", "--exclude", "*.pdf"], "not a wildcard"),
        (["index.html"], "linkdiver: there is no file index.html"),
        ([".", "--cookies", "none.txt"], "cannot read none.txt"),
        ([".", "--config", "none.toml"], "cannot read none.toml"),
        ([".", "--baseline", "none"], "no run is stored in none"),
        ([".", "--out", "file/out"], "cannot write to file/out"),
        ([".", "https://a.invalid"], "checked alone"),
        (["dist"], "there is no folder dist"),
        (["./dist.v2"], "there is no folder"),
        (["htp://a.invalid"], "not an http or https URL"),
        (["http://ann:salt@[oops"], "not an http or https URL"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(arguments, message):
    Path("file").touch()
    result = linkdiver("check", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    assert message in result.stderr
    assert "salt" not in result.stderr


def test_this_machine_is_asked_without_tls_if_no_scheme_is_given(serve):
    site = serve({"/": "<a href=/>Bread</a>"})
    assert linkdiver("check", f"127.0.0.1:{site.port}").returncode == 0
    assert load_options({"start": "localhost.a.test"}).start_urls == ["https://localhost.a.test/"]


def test_check_needs_no_arguments_when_the_file_has_them(serve):
    Path("linkdiver.toml").write_text(f'start = "{serve({"/": links("gone")}).url}"\nexclude = ["gone"]')
    assert linkdiver("check").returncode == 0
