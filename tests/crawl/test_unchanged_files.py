"""A second check of a folder reads only the files whose content has changed."""

import os
from collections import Counter
from random import Random

import pytest

from linkdiver.query import Results, parse
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.output_dir import OutputDir
from tests.server import links

NAMES = ["index.html", "a.html", "b.html", "d/index.html", "d/c.html"]
HREFS = ["/a", "/a.html#x", "/a.html#y", "/b.html#x", "#x", "#y", "/d", "/d/#y", "/d/c.html", "/gone#x", "/s.css"]


def times_read(out):
    with OutputDir(out).open() as run:
        return {url.rpartition("/")[2]: outcome.fetched for url, outcome in load_outcomes(run.db).items()}


def test_a_file_is_read_again_for_its_content_and_not_for_its_date(tmp_path, check):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text(links("a.html#rye", "b.html"))
    (site / "a.html").write_text("<p id=rye>")
    (site / "b.html").write_text(links("./"))
    first = check(site)
    assert first.status == 0
    before, dates = times_read(first.out), (site / "a.html").stat()

    (site / "a.html").write_text("<p id=oat>")
    os.utime(site / "a.html", ns=(dates.st_atime_ns, dates.st_mtime_ns))
    os.utime(site / "b.html", (1, 1))
    assert check(site).findings["a.html#rye"] == "broken missing-anchor"
    assert {name for name, time in times_read(first.out).items() if time != before[name]} == {"a.html"}


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_links_are_those_of_a_fresh_check(seed, tmp_path, check):
    random, site = Random(seed), tmp_path / "site"
    (site / "d").mkdir(parents=True)

    def write(name):
        (site / name).write_text(links(*random.sample(HREFS, 5)) + f"<p id={random.choice('xy')}>")

    def of_this_run(checked):
        return [link | {"state": None, "first_seen": None} for link in checked.links]

    for name in NAMES:
        write(name)
    check(site)
    for night in range(4):
        write(random.choice(NAMES))
        (site / random.choice([*NAMES[1:], "s.css"])).unlink(missing_ok=True)
        if random.random() < 0.5:
            (site / "s.css").write_text(f"p {{ background: url({random.choice(NAMES)}) }}")
        again, fresh = check(site), check(site, out=f"fresh-{night}")
        assert of_this_run(again) == of_this_run(fresh)
        with OutputDir(again.out).open() as run:  # These sizes come from counts that are kept from night to night.
            sizes = {group.key: group.count for group in Results(run, parse("{ url }")).groups()}
        assert sizes == Counter(link["url"] for link in fresh.links)
