"""Runs that a released version stored keep opening. Never regenerate these files: add one for each new format."""

import gzip
import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import pytest

from linkdiver.store.run import Run
from linkdiver.store.schema import FORMAT
from linkdiver.web.explorer.capture import capture_of
from tests.command import linkdiver, query

HERE = Path(__file__).parent


def unpack(number, out):
    (out / "runs").mkdir(parents=True)
    file = out / "runs/20270102-000000-000.sqlite"
    file.write_bytes(gzip.decompress((HERE / f"format-{number}.sqlite.gz").read_bytes()))
    return file


def brief(links):
    return [(link["file"], link["line"], link["href"], link["text"], link["reason"], link["state"]) for link in links]


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_run_opens_whole_and_gives_the_next_its_history(number, tmp_path, check):
    unpack(number, out := tmp_path / "out")
    assert brief(query(out, "not:state:ignored")) == [
        ("index.html", 2, "a.html#top", "A", "ok", None),
        ("index.html", 3, "old", "Old", "not-found", "still"),
        ("index.html", 4, "a.html#nowhere", "Café", "missing-anchor", "new"),
        ("a.html", 2, "rye.png", "Rye", "ok", "fixed"),
        ("index.html", 4, "removed", "Removed", "ok", "fixed"),
    ]
    first_seen = query(out, "old")[0]["first_seen"]
    assert linkdiver("report", out, "--output", tmp_path / "r.html").returncode == 0
    assert "#nowhere" in (tmp_path / "r.html").read_text()

    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<a href=old>Old</a>")
    link = check("site").link("old")
    assert (link["state"], link["first_seen"]) == ("still", first_seen)


def test_a_run_of_format_1_that_a_limit_cut_short_is_not_taken_for_whole(tmp_path):
    with Run(file := unpack(1, tmp_path)) as run:
        assert run.info.trend[-1].is_whole
    with closing(sqlite3.connect(file)) as db, db:
        notes = '["Pages beyond your limit were checked, but not crawled: 4."]'
        db.execute("UPDATE info SET value = ? WHERE key = 'notes'", (notes,))
    assert "At least 2 things to fix" in linkdiver("report", tmp_path, "--output", "-").stdout


def test_a_dive_of_format_1_keeps_each_link_s_place(tmp_path):
    file = unpack("1-dive", tmp_path)
    stored = file.read_bytes()
    with Run(file) as run:
        capture = capture_of(run)
    assert [(link.href, link.placement.source, link.placement.box.y > 8) for link in capture.links] == [
        ("a.html#rye", '<a href="a.html#rye">Rye</a>', False),
        ("gone", '<a href="gone">Gone</a>', True),
    ]
    assert capture.screenshot.startswith(b"\x89PNG")
    assert [link["href"] for link in query(tmp_path, "verdict:broken text:gone")] == ["gone"]
    assert file.read_bytes() == stored


def test_the_schema_does_not_change_without_a_new_format(tmp_path):
    def columns(db):
        return db.execute("SELECT m.name, c.name FROM sqlite_master AS m, pragma_table_info(m.name) AS c").fetchall()

    with closing(sqlite3.connect(":memory:")) as new, closing(sqlite3.connect(unpack(FORMAT, tmp_path))) as stored:
        new.executescript(files("linkdiver.store").joinpath("schema.sql").read_text())
        assert sorted(columns(new)) == sorted(columns(stored))
