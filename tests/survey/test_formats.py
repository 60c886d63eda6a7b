import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.survey import json_shapes, raw_text
from linkdiver.survey.findings import EFFECTS, Bounds, Load, Site, Subdocument, number
from linkdiver.survey.findings import SurveyedPage as Page
from tests.command import linkdiver
from tests.survey.example import CONVERTED, DIRECT, RAW

numbers = st.floats(allow_nan=False, allow_infinity=False).map(number)
web_urls = st.text("ab|;:,()%#?é", max_size=8).map("https://a.test/{}".format)
subdocuments = st.builds(
    Subdocument,
    web_urls,
    st.builds(Bounds, numbers, numbers, numbers, numbers),
    st.booleans(),
    st.sampled_from([None, "matrix(1e-7,0,0,-1,0,0)"]),
    st.sets(st.sampled_from(EFFECTS)).map(lambda some: tuple(each for each in EFFECTS if each in some)),
)
pages = st.builds(Page, web_urls, st.sampled_from(Load), st.lists(subdocuments, max_size=3), st.just([]))
sites = st.builds(Site, st.just("a.test:81"), st.lists(pages, max_size=3))


def read(text):
    return list(raw_text.read_sites(text.split("\n")))


@given(sites)
def test_raw_text_and_converted_json_lose_nothing(site):
    assert read(raw_text.site_text(site)) == [site]
    assert list(json_shapes.read_sites(json.loads(json.dumps({"sites": [json_shapes.converted(site)]})))) == [site]


def test_the_example_is_written_as_raw_text_and_as_direct_json():
    (site,) = read(RAW)
    assert raw_text.site_text(site) == RAW
    assert json.dumps([json_shapes.direct(site)]) == json.dumps(json.loads(DIRECT))


def test_direct_json_has_one_flag_for_both_ways_of_not_loading():
    site = Site("a.test", [Page("http://a.test/", load) for load in (Load.TIMEOUT, Load.CRASHED)])
    assert [list(page)[1] for page in json_shapes.direct(site)["pages"]] == ["loadNotComplete", "crashed"]


OLDER = re.sub(r'("[xywh]": )([0-9.]+)', r'\1"\2"', CONVERTED).replace('"incomplete": 1}', '"incomplete": null}')
SAVED = "\ufeff\r\n" + RAW.replace("skipping-error:", "skipped:").replace("\n", "\r\n\r\n")


@pytest.mark.parametrize("content", [RAW, SAVED, DIRECT, CONVERTED, OLDER], ids=range(5))
def test_every_shape_converts_to_the_example(content, tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output/crawl.txt").write_bytes(content.encode())
    assert linkdiver("survey-report", cwd=tmp_path).stdout == json.dumps(json.loads(CONVERTED), indent=2) + "\n"


def test_a_folder_stands_for_its_latest_results(tmp_path):
    (tmp_path / "crawl--2026-01-01--00-00-00.txt").write_text(RAW)
    (tmp_path / "crawl--2026-01-02--00-00-00.txt").write_text("")
    assert json.loads(linkdiver("survey-report", tmp_path).stdout) == {"sites": []}


@pytest.mark.parametrize(
    ("url", "is_same"),
    [
        ("https://a.test:443/other", True),
        ("javascript:void(0)", True),
        ("about:blank#x", True),
        ("http://[", True),
        ("http://a.test/", False),
        ("https://a.test:8443/", False),
        ("https://www.a.test/", False),
        ("data:text/html,x", False),
    ],
)
def test_same_origin_is_scheme_host_and_port(url, is_same):
    assert Subdocument(url, Bounds(0, 0, 0, 0)).is_same_origin("https://a.test/") is is_same


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("1,example.com", "line 1: expected `site:HOST`"),
        ("site:a\n  bounds(0,0,0,0)|about:blank", "line 2: a subdocument comes before any page"),
        ("site:a\nskipping-lunch:http://a/", "line 2: expected a page's URL"),
        ("site:a\nhttp://a/\n  bounds(0,0,0", "line 3: expected `bounds"),
        ("site:a\nhttp://a/\n  bounds(0,0,0,nan)|x:", "line 3: a bound is not a finite number"),
        ("site:a\nhttp://a/\n  bounds(0,0,0,0);blur|x:", "line 3: unknown part 'blur'"),
        ('[{"hostname": "a"}]', "site 1 lacks 'pages'"),
        ('[{"hostname": "a", "pages": [7]}]', "site 1 is not as a survey writes it"),
        ('{"pages": []}', "expected a list of sites"),
        ("[" * 100_000, "recursion"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_fault_and_an_earlier_report_is_kept(content, complaint, tmp_path):
    (tmp_path / "bad").write_text(content)
    (tmp_path / "report").write_text("earlier")
    result = linkdiver("survey-report", "bad", "--output", "report", cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n"), (tmp_path / "report").read_text()) == (2, 1, "earlier")
    assert complaint in result.stderr
