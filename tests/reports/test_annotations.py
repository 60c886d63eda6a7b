"""The formats that a code host turns into marks on lines: `github` and `sarif`."""

import gzip
import io
import json
import random
import re

import pytest

from linkdiver.query import Results, formats, parse
from tests.query.stored import BROKEN, SITE, UNCHECKED, link, store


@pytest.fixture
def written(tmp_path_factory):
    def write(name, links, query="", **info):
        stream = io.StringIO()
        formats.write(name, Results(store(tmp_path_factory.mktemp("out"), links, **info), parse(query)), stream)
        return json.loads(stream.getvalue())["runs"][0] if name == "sarif" else stream.getvalue()

    return write


def places(sarif):
    found = [result["locations"][0]["physicalLocation"] for result in sarif["results"]]
    return [(each["artifactLocation"]["uri"], each["region"]["startLine"]) for each in found]


def fingerprints(sarif):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in sarif["results"]]


def test_every_problem_is_annotated_before_any_is_repeated_and_new_ones_lead(written):
    footers = [link(f"/footer#{n}", page=f"{SITE}{n}", state="still", **BROKEN) for n in range(12)]
    anchors = [link(f"/menu#{name}", verdict="broken", reason="missing-anchor", state="still") for name in "ab"]
    others = [link("/soft", verdict="warning", reason="soft-404"), link("/fresh", state="new", **BROKEN)]
    named = re.findall(rf"::{SITE}(\S+)", written("github", [link("/fine"), *footers, *anchors, *others]))
    assert named == ["fresh", "footer#0", "menu#a", "menu#b", "soft", *(f"footer#{n}" for n in range(1, 12)), "fine"]


@pytest.mark.parametrize("folder", [None, "site"])
def test_the_line_that_a_person_wrote_is_marked_once(written, folder):
    def on(page, url, **source):
        return link(url, page=SITE + page, file=folder and page, line=222, **BROKEN, **source)

    links = [on(page, "/gone", source_file="theme/foot er.html", source_line=5) for page in ("a.html", "b.html")]
    links.append(on("b.html", "/lost"))
    marked = re.findall("file=(.*),line=([0-9]+)", written("github", links, folder=folder))
    assert marked == [("theme/foot er.html", "5"), *[("site/b.html", "222")] * bool(folder)]
    built = f"{folder or 'bakery.test'}/b.html"
    assert places(written("sarif", links, folder=folder)) == [("theme/foot%20er.html", 5), (built, 222)]


def test_sarif_has_no_result_for_an_ok_fixed_or_ignored_link(written):
    links = [link("/a", reason="moved"), link("/b", state="fixed"), link("/c", state="ignored", **BROKEN)]
    gone = [link("/d", state="fixed", **BROKEN)]
    sarif = written("sarif", [*links, link("/e", state="new", **BROKEN)], "not:state:still", gone=gone)
    assert [result["properties"]["url"] for result in sarif["results"]] == [SITE + "e"]


def test_sarif_of_a_live_site_has_only_relative_uris_and_names_the_page(written):
    sarif = written("sarif", [link("/a", page=SITE + "menu/", line=None, **BROKEN)], gaps=["It was stopped."])
    assert places(sarif) == [("bakery.test/index.html", 1), ("bakery.test/menu/index.html", 1)]
    assert sarif["results"][1]["message"]["text"].endswith(f"(on {SITE}menu/)")
    for rule in sarif["tool"]["driver"]["rules"]:
        assert all(0 < len(rule[part]["text"]) <= 1024 for part in ("shortDescription", "fullDescription", "help"))


def test_fingerprints_tell_links_apart_and_outlast_moved_lines_and_a_preview_s_port(written):
    def night(port, names, first_line, state):
        site = f"http://localhost:{port}/"
        found = [
            link(site + name, page=site, line=line, internal=True, state=state, **BROKEN)
            for line, name in enumerate(names, first_line)
        ]
        return set(fingerprints(written("sarif", found)))

    before, after = night(4000, "aab", 1, "new"), night(4001, "cbaa", 30, "still")
    assert (len(before), len(after)) == (3, 4) and before < after


def was_cut(sarif):
    return [each["level"] for each in sarif["invocations"][0]["toolExecutionNotifications"]] == ["warning"]


def test_sarif_keeps_every_problem_within_the_results_that_github_takes(written):
    links = [link("https://x.test/", **UNCHECKED)] + [link("/footer", **BROKEN)] * 25_000 + [link("/rare", **BROKEN)]
    sarif = written("sarif", links)
    assert len(set(fingerprints(sarif))) == len(sarif["results"]) == 25_000 and was_cut(sarif)
    assert {result["properties"]["url"] for result in sarif["results"]} == {SITE + "footer", SITE + "rare"}
    assert not was_cut(written("sarif", links[:3]))


def test_sarif_keeps_within_the_size_that_github_takes(written):
    noise = random.Random(1)
    sarif = written("sarif", [link("/a", text=noise.randbytes(50_000).hex(), **BROKEN) for _ in range(220)])
    assert 8_000_000 < len(gzip.compress(json.dumps(sarif).encode(), 1)) < 10_000_000 and was_cut(sarif)
