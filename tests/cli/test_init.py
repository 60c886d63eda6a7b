"""`linkdiver init`, judged by what the written file then makes a check do."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from linkdiver.crawl.scope import Scope
from linkdiver.options.config import load_options
from linkdiver.options.migration import files, linkinator, lychee
from linkdiver.options.migration.draft import Draft
from tests.command import linkdiver
from tests.server import links

LOCAL = "https://site.invalid/"
SECRET = "Zk3pQ9vTx7Lm"


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("public").mkdir()
    Path("public/index.html").write_text(links("lost-a", "lost-b", "lost-c"))


def loaded(draft):
    Path("linkdiver.toml").write_text(draft.text(), encoding="utf-8")
    return load_options({"start": ["public"]})


def taken(toml="", ignore="", js=None):
    """The options that result from these files, and the notes."""
    Path("lychee.toml").write_text(toml)
    Path(".lycheeignore").write_text(ignore)
    Path("linkinator.config.json").write_text(json.dumps(js or {}))
    draft = Draft()
    draft.set("start", "public")
    files.take_files(draft, files.usual_files())
    return loaded(draft), "\n".join(draft.notes)


def skipped(options, *urls):
    return [url for url in urls if Scope(options).reason_to_skip(url)]


def test_the_three_files_carry_over_into_a_check(check):
    Path("lychee.toml").write_text('exclude = ["lost-a", "^https?://"]\ninsecure = true\n')
    Path(".lycheeignore").write_bytes(b"\xef\xbb\xbf# known\r\n\r\n^file:///.*/lost-b$\r\n")
    Path("linkinator.config.json").write_text('{"skip": "lost-x, lost-y", "timeuot": 5}')
    result = linkdiver("init", "public")
    assert result.returncode == 0
    assert "lychee.toml: insecure: left out" in result.stdout and "did you mean 'timeout'?" in result.stdout
    assert check().findings == {
        "lost-a": "skipped excluded",
        "lost-b": "skipped excluded",
        "lost-c": "broken not-found",
    }


def test_with_nothing_to_take_over_it_is_short_and_every_suggestion_loads():
    assert linkdiver("init", "public").returncode == 0
    text = Path("linkdiver.toml").read_text()
    assert tomllib.loads(text) == {"start": ["public"]} and text.count("\n") < 25
    Path("linkdiver.toml").write_text(re.sub(r"(?m)^# (?=\[|\S+ = )", "", text))
    assert load_options({}).given == {"start", "no_external", "exclude", "fail_on", "ignore"}


@pytest.mark.parametrize(
    ("name", "text", "arguments", "message"),
    [
        ("linkdiver.toml", "keep = 1", [], "already here"),
        ("pyproject.toml", "[tool.linkdiver]", [], "would hide"),
        ("lychee.toml", f"github_token = {SECRET}", [], "lychee.toml: Invalid value (at line 1"),
        ("linkinator.config.json", "{'skip': 1}", [], "linkinator.config.json: Expecting"),
        ("linkinator.config.json", "[]", [], "linkinator.config.json: expected a table"),
        ("other", "", ["--from", "absent.toml"], "cannot read absent.toml"),
        ("links.js", "export default {}", ["--from", "links.js"], "linkinator's .json"),
        ("other", "", ["absent"], "there is no folder absent"),
        ("other", "", [f"https://ann:{SECRET}@a.test/"], "password"),
    ],
)
def test_a_refusal_leaves_the_folder_as_it_was(name, text, arguments, message):
    Path(name).write_text(text)
    result = linkdiver("init", *arguments)
    assert (result.returncode, message in result.stderr, SECRET in result.stderr) == (2, True, False)
    assert {file.name: file.read_text() for file in Path().iterdir() if file.is_file()} == {name: text}


def test_it_prints_from_a_pyproject_or_a_named_file_beside_a_configuration():
    Path("linkdiver.toml").write_text("")
    Path("pyproject.toml").write_text("[tool.lychee]\ntimeout = 9\nhidden = true")
    Path("URLS.TXT").write_text("lost")
    assert tomllib.loads(linkdiver("init", "--print").stdout) == {"start": ["."], "timeout": 9}
    assert tomllib.loads(linkdiver("init", "--print", "--from", "URLS.TXT").stdout)["exclude"] == ["lost"]


@pytest.mark.parametrize(
    ("toml", "js", "expected"),
    [
        ('accept = ["200..=204", "301", 429, "500..502"]', None, {"accept": {429, 500, 501}}),
        ('accept = "..402, 998.."', None, {"accept": {400, 401, 998, 999}}),
        ("timeout = 9\nmax_retries = 0\noffline = true", None, {"timeout": 9, "retries": 0, "no_external": True}),
        ("cache = true", None, {"trust_ok": 86400}),
        ('cache = true\nmax_cache_age = "1h 30min"', None, {"trust_ok": 5400}),
        ('max_cache_age = "2d"\noffline = false', None, {"trust_ok": None, "no_external": False}),
        ('host_request_interval = "50ms"\nmax_concurrency = 4', None, {"delay": 0.05, "concurrency": 4}),
        ('max_concurrency = 128\nscheme = ["file"]', None, {"concurrency": 16, "no_external": True}),
        (
            'header = {User-Agent = "Ann\'s", Accept = "*/*"}',
            None,
            {"user_agent": "Ann's", "header": (("Accept", "*/*"),)},
        ),
        ('[hosts."a.test"]\nheaders = {Accept = "*/*"}', None, {"headers": {"https://a.test": {"Accept": "*/*"}}}),
        ('base_url = "https://a.test/docs/"', None, {"base_url": "https://a.test/docs/"}),
        (
            "",
            {"timeout": 1500, "retryErrors": True, "userAgent": "x"},
            {"timeout": 1.5, "retries": 5, "user_agent": "x"},
        ),
        ("", {"timeout": 0, "retryErrorsCount": 9}, {"timeout": 20, "retries": 2}),
        ("", {"statusCodes": {"404": "error", "4xx": "ok"}}, {"accept": set(range(400, 500)) - {404}}),
        ("accept = 429", {"statusCode": "403:skip"}, {"accept": {403, 429}}),
        ("", {"skip": ["^(?!http://localhost)"]}, {"no_external": True, "exclude": ()}),
    ],
)
def test_a_setting_keeps_its_meaning(toml, js, expected):
    options, _ = taken(toml, js=js)
    assert {name: getattr(options, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("pattern", "hit", "miss"),
    [
        (r"/v[[:digit:]]+\z", "https://a.test/v12", "https://a.test/v1/"),
        (r"^(?i)https://A\.test", "https://a.test/", "https://b.test/"),
        (r"\<rye\>(?<n>\x{2f})", "https://a.test/rye/", "https://a.test/fryer/"),
        ("it's", "https://a.test/it's", "https://a.test/its"),
        (r"^https?://.*\.pdf$", "https://a.test/a.pdf", LOCAL + "a.pdf"),
        ("^http|ftp", "https://a.test/", LOCAL + "a"),
        ("site", "https://a.test/site", LOCAL + "a"),
        ("^file://", LOCAL + "a", "https://a.test/"),
        ("file://{here}/old/", LOCAL + "old/a", LOCAL + "new/old/a"),
        ("file:///home/runner/work/docs/docs/old", LOCAL + "old", LOCAL + "new"),
    ],
)
def test_a_rust_regexp_skips_the_same_links(pattern, hit, miss):
    options, notes = taken(ignore=pattern.replace("{here}", str(Path.cwd())))
    assert (skipped(options, hit, miss), notes) == ([hit], "")


def test_what_cannot_be_carried_over_is_named_and_the_rest_is_kept():
    lost = [r"\p{Greek}", "[a-z&&[^b]]", "*.pdf", "file:///elsewhere/a"]
    options, notes = taken('timeout = "soon"\nretries = 1', "\n".join([*lost, "mailto:ann@a.test"]))
    assert [pattern.pattern for pattern in options.exclude] == ["mailto:ann@a.test"]
    assert re.findall(r": '?(.*?)'?: left out", notes) == [*lost, "timeout", "retries"]


def test_javascript_s_regexps_are_split_and_read_as_linkinator_does():
    options, _ = taken(js={"skip": [r"(?<n>[a-z])\k<n>\.test,\Apple ^https://.*\/x"]})
    hits = ["https://aa.test/", "https://b.test/Apple", "https://b.test/x"]
    assert skipped(options, *hits, "https://ab.test/", LOCAL + "x") == hits


def test_lychee_s_include_is_an_exception_to_its_excludes_or_else_the_only_links():
    urls = "https://a.test/keep", "https://a.test/x", "https://b.test/", LOCAL + "a"
    assert skipped(taken("include = ['keep']", "a.test")[0], *urls) == [urls[1]]
    assert skipped(taken("include = ['keep']")[0], *urls) == [urls[1], urls[2]]


def test_an_excluded_path_is_local():
    options, _ = taken(r"exclude_path = ['vendor', '^\./old/']")
    hits = [LOCAL + "a/vendor/b", LOCAL + "old/a"]
    assert skipped(options, *hits, LOCAL + "a/old/b", "https://a.test/vendor") == hits


def test_a_remap_leads_to_the_same_address():
    rules = r"remap = ['a\.test/(?<n>\w+) b.test/${n}0/$1/$$1', '^https://([^/]+)/old https://$1/new']"
    options, _ = taken(rules, js={"urlRewriteSearch": "c.(test)", "urlRewriteReplace": "$&.$1"})
    urls = "https://a.test/x", "https://d.test/old", LOCAL + "old", "https://c.test/"
    expected = ["https://b.test/x0/x/$1", "https://d.test/new", LOCAL + "old", "https://c.test.test/"]
    assert list(map(options.rewrites.target, urls)) == expected


def test_no_secret_is_copied_or_shown_and_a_header_can_be_switched_on(monkeypatch):
    toml = f"""
        github_token = "{SECRET}"
        basic_auth = ["a.test ann:{SECRET}"]
        base_url = "https://ann:{SECRET}@a.test/"
        header = {{ Authorization = "Bearer {SECRET}" }}
        remap = ["a.test b.test/?token={SECRET}", "a.test https://ann:{SECRET}@b.test"]
        timeout = "{SECRET}"
        hosts = {{ "b.test" = {{ headers = {{ X-Team = "{SECRET}" }} }} }}"""
    options, notes = taken(toml, f"(a.test/\\?api_key={SECRET}", {"header": [f"Cookie:a={SECRET}", SECRET]})
    text = Path("linkdiver.toml").read_text()
    assert SECRET not in text + notes and not options.has_credentials
    for variable in re.findall(r"Set (\w+),", notes):
        monkeypatch.setenv(variable, "x")
    Path("linkdiver.toml").write_text(re.sub(r"(?m)^# (?=\[headers|.*\$\{)", "", text))
    assert load_options({}).origin_headers == {
        "https://site.invalid": {"Authorization": "x", "Cookie": "x"},
        "https://b.test": {"X-Team": "x"},
    }


PIECES = [*"\\'\"\n\0 []()^$|*{}:=#é\ud800", "${PATH}", "${UNSET}", "file://", "https://", "Accept", "429", "..", "1d"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
VALUES = st.recursive(
    TEXTS | st.integers(-1, 10**12) | st.booleans() | st.floats() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS | st.just("headers"), inner, max_size=2),
    max_leaves=4,
)


@settings(suppress_health_check=list(HealthCheck), max_examples=150)
@given(VALUES | st.lists(TEXTS, min_size=1), TEXTS)
def test_whatever_the_files_hold_the_result_loads(value, text):
    draft = Draft()
    draft.set("start", "public")
    lychee.take_ignore_file(draft, text)
    lychee.take_config(draft, dict.fromkeys(["cache", *lychee.KEYS], value))
    linkinator.take_config(draft, dict.fromkeys(["retryErrors", *linkinator.KEYS], value))
    assert loaded(draft).start
