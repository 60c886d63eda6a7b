import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import linkdiver as library
from linkdiver.errors import InputError
from linkdiver.options.config import load_options
from linkdiver.web.runs.request_options import FOR_A_SITE, options_of
from tests.command import check, environment, linkdiver, query, scrapy
from tests.server import Reply, links

PROJECT = Path(__file__).parent.parent
HOOKS = PROJECT / ".pre-commit-hooks.yaml"


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Writes files into a Git repository, which is the working directory."""
    (root := tmp_path / "repository").mkdir()
    monkeypatch.chdir(root)
    subprocess.run(["git", "init", "-q"], check=True)

    def write(files):
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(content)
        return root

    return write


def markdown(*hrefs):
    return "".join(f"[link](<{href}>)\n" for href in hrefs)


def sources(*start, **given):
    return load_options({"start": start, **given}).sources


def test_a_repository_answers_as_github_would(repository, tmp_path):
    expected = {
        "../README.md#home": "ok ok",
        "/README.md#Home": "ok ok",
        "../README.md#away": "broken missing-anchor",
        "../readme.md": "broken not-found",
        "gide.md": "broken not-found",
        "crème 100%25.md": "ok ok",
        "/#home": "ok ok",
        "../#away": "broken missing-anchor",
        "../src": "ok ok",
        "../src/#any": "ok ok",
        "../src/oven.py#L2": "ok ok",
        "../src/oven.py#L3": "broken missing-anchor",
        "../src/oven.py?plain=1#any": "ok ok",
        "../src/oven": "broken not-found",
        "..\\src\\oven.py": "broken not-found",
        "page.html#part": "ok ok",
        "page.html#none": "broken missing-anchor",
        "../build/made.md": "broken not-found",
        "../build/added.md": "ok ok",
        "../.git/config": "broken not-found",
        "../../README.md": "broken not-found",
        "../../secret.md#a": "broken not-found",
        "%2E%2E%2F%2E%2E%2Fsecret.md": "broken not-found",
        "outside.md#never-read": "ok ok",
        "../../../issues/1": "skipped github-page",
        "../site/docs/a.md#a-b": "ok ok",
        "../site/docs/a.md#a--b": "broken missing-anchor",
        "../site/README.md#a--b": "ok ok",
    }
    root = repository(
        {
            "docs/links.md": markdown(*expected),
            "README.md": "# Home\n" + markdown("unread.md"),
            "docs/page.html": "<p id=part>" + links("unread.html"),
            **dict.fromkeys(("docs/guide.md", "docs/crème 100%.md", "build/made.md", "build/added.md"), ""),
            **dict.fromkeys(("site/docs/a.md", "site/README.md", "../secret.md"), "# A & B"),
            **{"site/mkdocs.yml": "site_name: a", "src/oven.py": "a\nb\n", ".gitignore": "build/"},
        }
    )
    (root / "docs/outside.md").symlink_to("../../secret.md")
    subprocess.run(["git", "add", "-f", "build/added.md"], check=True)
    checked = check("links.md", cwd=root / "docs", out=tmp_path / "out")
    assert checked.findings == expected
    assert {link["file"] for link in checked.links} == {"links.md"}
    meant = [checked.link(href)["suggestion"].partition("invalid/")[2] for href in ("../readme.md", "gide.md")]
    assert meant == ["README.md", "docs/guide.md"]


def test_the_summary_names_files(repository, serve, tmp_path):
    site = serve({"/": links("/not-crawled"), "/notes.md": Reply("[a](unread.md)", type="text/markdown")})
    repository({"docs/a.md": markdown("é.md", site.url, f"{site.url}gone", f"{site.url}notes.md#any")})
    done = linkdiver("check", "docs", "--allow-private", "--out", tmp_path / "out")
    assert done.returncode == 1
    assert "docs/é.md  (not-found" in done.stdout and "on docs/a.md:1" in done.stdout
    assert "invalid" not in done.stdout
    assert [link["verdict"] for link in query(tmp_path / "out")] == ["broken", "ok", "broken", "ok"]


def test_a_folder_s_sources_are_those_that_git_does_not_ignore(repository):
    found = [".github/a.md", "a.rst", "docs/a.ipynb", "docs/keep.gen.md", "docs/page.html"]
    others = ["a.gen.md", "docs/b.gen.md", "out/a.md", "docs/own.md", "node_modules/a/a.md", "notes.txt", "env/a.md"]
    rules = {".gitignore": "*.gen.md\r\n/out\n!out/a.md\n[\n!\n", "docs/.gitignore": "!keep.gen.md\n/own.md"}
    repository(dict.fromkeys((*found, *others, "env/pyvenv.cfg"), "") | rules | {"theme.html": "{% block a %}"})
    assert sorted(sources(".").files) == found
    assert sources("docs/*.gen.md", "notes.txt").files == ("docs/b.gen.md", "docs/keep.gen.md", "notes.txt")


def test_a_folder_of_pages_stays_a_built_site(repository, tmp_path):
    pages = {f"{folder}/{name}.html": "" for folder in ("bare", "mixed", "hosted", "ignored") for name in "ab"}
    strays = {f"{folder}/notes.md": "" for folder in ("indexed", "mixed", "hosted", "ignored")}
    repository(pages | strays | {"indexed/index.html": "", "hosted/_redirects": "", ".gitignore": "ignored"})
    assert [sources(folder) for folder in ("indexed", "bare", "hosted", "ignored")] == [None] * 4
    assert sources("mixed", base_url="https://a.test/") is None
    repository({"mixed/a.html": links("/b", "/lost"), "mixed/notes.md": markdown("../.gitignore", "gone.md")})
    broken = [link for link in check("mixed", out=tmp_path / "out").links if link["verdict"] != "ok"]
    assert [(link["file"], link["href"]) for link in broken] == [("a.html", "/lost"), ("notes.md", "gone.md")]


def test_the_root_is_that_of_git_or_of_what_looks_like_a_project(repository, tmp_path, monkeypatch):
    names = ("made/a.md", "made/pack/README.md", "../plain/README.md", "../plain/docs/a.md", "../loose/docs/a.md")
    root = repository(dict.fromkeys(names, "") | {".gitignore": "made/*\nmade"})
    assert (sources("made").tree.root, sources("made").files) == (root, ("made/a.md", "made/pack/README.md"))
    assert sources("made/pack").tree.root == root / "made/pack"
    assert sources("../plain/docs/a.md").tree.root == tmp_path / "plain"
    monkeypatch.chdir(tmp_path)
    roots = [sources(start).tree.root for start in ("plain/docs", "loose", "loose/docs/a.md")]
    assert roots == [tmp_path / "plain", tmp_path / "loose", tmp_path]


def test_what_cannot_be_checked_is_refused(repository):
    root = repository({"a.md": "", "../secret.md": "", "site/index.html": ""})
    (root / "outside.md").symlink_to("../secret.md")
    for start, message in {
        ("LOST.md",): "there is no file LOST.md",
        ("docs/*.md",): "there is no file docs/",
        ("outside.md",): "is a link to a file outside",
        ("a.md", "site"): "checked alone",
        ("a.md", "https://a.test/"): "checked alone",
    }.items():
        with pytest.raises(InputError, match=message):
            sources(*start)


def test_a_source_that_cannot_be_read_makes_the_run_partial(repository):
    repository({"a.md": "No links.", "b.ipynb": "<<<<<<< HEAD"})
    done = linkdiver("check", "a.md", "b.ipynb", "--no-store")
    assert done.returncode == 3
    assert "See b.ipynb" in done.stderr


def test_a_problem_is_fixed_only_if_its_file_was_read_or_has_gone(repository, tmp_path):
    def states(*files):
        assert linkdiver("check", *files, "--out", tmp_path / "out").returncode in (0, 1)
        return {link["href"]: link["state"] for link in query(tmp_path / "out", "state:new,still,fixed")}

    root = repository(
        {"a.md": markdown("b.md#b", "x.md"), "b.md": "# B\n" + markdown("y.md"), "c.md": markdown("z.md")}
    )
    assert states(".") == {"x.md": "new", "y.md": "new", "z.md": "new"}
    assert states("a.md") == {"x.md": "still"}
    (root / "c.md").unlink()
    repository({"a.md": markdown("b.md#b")})
    assert states("a.md", "b.md") == {"x.md": "fixed", "y.md": "still", "z.md": "fixed"}


def test_an_unchanged_file_is_read_again_once_mkdocs_builds_it(repository, tmp_path):
    repository({"docs/a.md": "# A & B\n" + markdown("#a--b")})
    assert check("docs/a.md", out=tmp_path / "out").findings == {"#a--b": "ok ok"}
    repository({"mkdocs.yml": ""})
    assert check("docs/a.md", out=tmp_path / "out").findings == {"#a--b": "broken missing-anchor"}


def test_scrapy_the_configuration_and_the_library_check_sources_but_a_request_cannot(repository, tmp_path):
    root = repository({"README.md": markdown("lost.md"), "docs/a.md": "", "linkdiver.toml": 'start = ["*.md", "docs"]'})
    scrapy("crawl", "site", "-a", f"url={root / 'README.md'}", "-a", f"out={tmp_path / 'scrapy'}", cwd=PROJECT)
    assert [link["href"] for link in query(tmp_path / "scrapy", "verdict:broken")] == ["lost.md"]
    assert load_options({"config": root / "linkdiver.toml"}).sources.files == ("README.md", "docs/a.md")
    run = library.check([Path("README.md"), "docs"], out=tmp_path / "library")
    assert [link.place for link in run.query("verdict:broken")] == ["README.md:1"]
    assert options_of({"url": "README.md"}, FOR_A_SITE).sources is None


def test_hooks_run_at_once_offline_and_leave_nothing(repository, serve):
    site = serve({})
    root = repository({"a.md": markdown(site.url), "b.md": markdown("lost.md")})
    repository({"linkdiver.toml": f"allow-private = true\nmin-pages = 9\nwebhook = {json.dumps(site.url)}"})
    before = set(root.iterdir())
    command = [sys.executable, "-m", *shlex.split(HOOKS.read_text().split("entry: ")[1].partition("\n")[0])]
    batches = [subprocess.Popen([*command, file], env=environment()) for file in ("a.md", "b.md")]
    assert [batch.wait() for batch in batches] == [0, 1]
    assert (set(root.iterdir()), site.requests) == (before, [])
