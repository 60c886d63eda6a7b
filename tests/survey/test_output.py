import json

import pytest

from linkdiver.errors import InputError
from linkdiver.survey.details import with_details
from linkdiver.survey.findings import Site
from linkdiver.survey.findings import SurveyedPage as Page
from linkdiver.survey.output import Output
from linkdiver.survey.results import read_results


def site(name):
    return Site(name, [Page(f"http://{name}/", results=[{"result": name}], cause=name)])


@pytest.mark.parametrize("format_", ["text", "json"])
def test_a_file_cut_short_in_its_last_site_resumes_to_the_same_files(format_, tmp_path):
    output = Output(tmp_path, format_, resume=False)
    for name in "ab":
        output.add(site(name))
    output.close()
    whole, results = output.path.read_bytes(), output.script_path.read_bytes()
    details = output.path.with_suffix(".details").read_bytes()
    assert [json.loads(line)["site"] for line in results.splitlines()] == ["a", "b"]
    for size in range(len(whole)):
        output.path.write_bytes(whole[:size])
        resumed = Output(tmp_path, format_, resume=True)
        for name in sorted({"a", "b"} - resumed.done):
            resumed.add(site(name))
        resumed.close()
        assert (output.path.read_bytes(), output.script_path.read_bytes()) == (whole, results), size
        assert output.path.with_suffix(".details").read_bytes() == details


def test_details_are_used_only_if_they_are_whole_and_of_the_same_visit(tmp_path):
    output = Output(tmp_path, "text", resume=False)
    for name in "abc":
        output.add(site(name))
    output.close()
    output.path.write_text(output.path.read_text().replace("http://b/", "http://b/other"))
    details = output.path.with_suffix(".details")
    details.write_text(details.read_text()[:-9])
    assert [each.pages[0].cause for each in with_details(read_results(output.path), output.path)] == ["a", None, None]
    details.write_text("[]\n")
    with pytest.raises(InputError, match="details is damaged"):
        list(with_details(read_results(output.path), output.path))


def test_the_json_is_whole_after_every_site(tmp_path):
    output = Output(tmp_path, "json", resume=False)
    for count, name in enumerate("ab"):
        assert len(json.loads(output.path.read_text())) == count
        output.add(site(name))
    assert [each.hostname for each in read_results(output.path)] == ["a", "b"]


def test_two_surveys_never_share_a_file(tmp_path):
    first, second = Output(tmp_path, "text", resume=False), Output(tmp_path, "text", resume=False)
    assert first.path != second.path
    with pytest.raises(InputError, match="another survey"):
        Output(tmp_path, "text", resume=True)


def test_json_that_was_reformatted_is_left_alone(tmp_path):
    file = tmp_path / "crawl--2026-01-01--00-00-00.json"
    file.write_text(content := json.dumps([{"hostname": "a", "pages": []}], indent=2))
    with pytest.raises(InputError, match="rewritten"):
        Output(tmp_path, "json", resume=True)
    assert file.read_text() == content
