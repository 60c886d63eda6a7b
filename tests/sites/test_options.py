from pathlib import Path

import pytest

from linkdiver.errors import InputError
from linkdiver.options.config import load_options
from linkdiver.options.sites import sites_in
from linkdiver.web.runs.configured_sites import ConfiguredSites

A, B = "https://a.test", "https://b.test"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(text, site, **given):
        Path("linkdiver.toml").write_text(text)
        return load_options({"site": site, **given})

    return read


def test_a_key_replaces_the_top_one_a_table_adds_to_it_and_a_flag_beats_both(load):
    text = f"""
        exclude = ["top"]
        retries = 5
        timeout = 7
        [queries]
        Top = "type:image"
        [owners]
        "/" = "everyone"
        [[ignore]]
        url = "social"
        reason = "blocks us"
        [[site]]
        name = "a"
        start = "{A}"
        exclude = ["own"]
        timeout = 8
        [site.queries]
        Own = "type:script"
        [site.owners]
        "/api/" = "api"
        [[site.ignore]]
        url = "partner"
        reason = "moves house"
        [[site]]
        name = "b"
        start = "{B}"
    """
    a, b = load(text, "a", timeout=9), load(text, "b")
    assert ([each.pattern for each in a.exclude], a.retries, a.timeout) == (["own"], 5, 9)
    assert ([each.pattern for each in b.exclude], b.retries, b.timeout) == (["top"], 5, 7)
    assert (list(a.queries), list(b.queries)) == (["Top", "Own"], ["Top"])
    assert [owner for _, owner in a.owners] == ["everyone", "api"]
    assert [(each.reason, each.is_shared) for each in a.ignore] == [("blocks us", True), ("moves house", False)]
    assert (a.out, b.out) == (Path("linkdiver-out/sites/a"), Path("linkdiver-out/sites/b"))


def test_headers_stay_with_the_origins_that_they_were_written_for(load):
    text = f"""
        start = "https://ann:salt@top.test/"
        header = ["X-Key: of-the-top"]
        [[site]]
        name = "a"
        start = "{A}"
        header = ["X-Key: of-a"]
        [[site]]
        name = "b"
        start = "{B}"
        [[site]]
        name = "again"
    """
    top = {"https://top.test": {"X-Key": "of-the-top", "Authorization": "Basic YW5uOnNhbHQ="}}
    assert load(text, "a").origin_headers == top | {A: {"X-Key": "of-a"}}
    assert load(text, "b").origin_headers == load(text, "again").origin_headers == top


def test_the_headers_of_a_list_at_the_top_reach_no_site(load):
    text = f'list = "old.txt"\nheader = ["X-Key: of-the-list"]\n[[site]]\nname = "b"\nstart = "{B}"'
    assert load(text, "b").origin_headers == {}


def test_a_header_above_sites_alone_is_for_each_of_them(load):
    text = f'header = ["X-Team: docs"]\n[[site]]\nname = "b"\nstart = "{B}"'
    assert load(text, "b").origin_headers == {B: {"X-Team": "docs"}}


def test_each_site_has_its_own_part_of_a_common_baseline(load):
    text = (
        f'baseline = "main"\n[[site]]\nname = "a"\nstart = "{A}"\n[[site]]\nname = "b"\nstart = "{B}"\nbaseline = "x"'
    )
    assert (load(text, "a").baseline, load(text, "b").baseline) == (Path("main/sites/a"), Path("x"))
    assert load(text, "b", baseline="flag").baseline == Path("flag/sites/b")


def test_a_list_takes_nothing_that_is_meant_for_a_crawl(load):
    Path("old.txt").write_text(f"{A}/old")
    options = load('sitemap = "auto"\n[[site]]\nname = "a"\nlist = "old.txt"', "a")
    assert (list(options.listed.origins), options.sitemap) == ([A], None)


def test_paths_are_relative_to_the_file_and_pyproject_works_too(tmp_path):
    (tmp_path / "public").mkdir()
    (file := tmp_path / "pyproject.toml").write_text(
        '[tool.linkdiver]\nout = "links"\n[[tool.linkdiver.site]]\nname = "Café 1"\nstart = "public"'
    )
    options = load_options({"config": file, "site": "Café 1"})
    assert (options.start, options.out) == ((tmp_path / "public",), tmp_path / "links/sites/Café 1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("start = 'a.test'", "names no sites"),
        ("[site]\nname = 'a'", r"begin each with the line \[\[site\]\]"),
        ("[[sites]]\nname = 'a'", r"\[\[site\]\]"),
        ("site = ['a']", "number 1: expected a table"),
        ("[[site]]\nname = 'a'\n[[site]]\nstart = 'b.test'", "number 2: it needs a name"),
        ("[[site]]\nname = 'Docs'\n[[site]]\nname = 'docs'", "two sites are named docs"),
        *((f"[[site]]\nname = {name}", "cannot name a folder") for name in ("''", "'..'", "'a/b'", '"a\\n"', "' a'")),
        ("[[site]]\nname = 7", "expected text"),
        ("[[site]]\nname = 'a'\nexlude = 'x'", "the site a: unknown option 'exlude'; did you mean 'exclude'"),
        ("[[site]]\nname = 'a'\nurl = 'a.test'", "called `start`"),
        ("[[site]]\nname = 'a'\nout = 'x'", "out holds for all sites"),
        ("[[site]]\nname = 'a'\ntimezone = 'UTC'", "it ends the schedule"),
    ],
)
def test_a_file_whose_sites_cannot_be_told_is_refused(tmp_path, text, cause):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        sites_in(tmp_path / "c.toml")


def test_a_check_that_names_no_site_or_a_wrong_one_is_told_so(load):
    with pytest.raises(InputError, match="no site 'doc'; did you mean 'docs'"):
        load("[[site]]\nname = 'docs'", "doc")
    with pytest.raises(InputError, match="pass --all or --site NAME"):
        load_options({})
    with pytest.raises(InputError, match="the site docs has no `start`"):
        load_options({"site": "docs"})
    assert load_options({"start": A}).out == Path("linkdiver-out")


def test_a_tilde_that_names_no_user_is_plain_text(load):
    site = "[[site]]\nname = 'a'\n"
    assert load(f"{site}start = '{A}'\nexclude = '~no-one/'", "a").exclude[0].pattern == "~no-one/"
    with pytest.raises(InputError, match="there is no folder ~no-one/public"):
        load(f"{site}start = '~no-one/public'", "a")


def test_a_server_logs_a_fault_that_stops_its_checks(tmp_path, caplog):
    (file := tmp_path / "c.toml").write_text("[[site]]\nname = 'a'")
    sites = ConfiguredSites(file, tmp_path)
    file.write_text("[[site]]\nname = 'a'\nschedule = 'nightly'")
    sites.reload()
    assert "no check begins" in caplog.text and "the site a: schedule" in caplog.text
