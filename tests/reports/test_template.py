"""--template"""

import re

import pytest

from tests.command import ROOT, linkdiver
from tests.server import links

MANUAL = (ROOT / "docs/reports.md").read_text().partition("### Your own template")[2].partition("\n### ")[0]


@pytest.fixture
def site(serve):
    return serve({"/": '<img src="no.png"><a href="gone">&lt;b&gt;Rye</a>' + links("/")})


def test_the_manual_s_example_shows_with_its_style(site, check, tab, tmp_path):
    example = MANUAL.split("```jinja\n")[1].split("```")[0]
    (tmp_path / "report.html").write_text(example.replace("\n", "\r\n"), encoding="utf-8-sig")
    page = tab(check(site.url, "--template", "report.html").out / "report.html")
    assert page.inner_text(".ours") == "1 images are missing." and page.inner_text("footer").startswith(
        "Ask the web team."
    )
    assert page.evaluate("getComputedStyle(document.querySelector('.ours')).fontWeight") == "700"
    assert page.is_visible("#filter")  # The report's own script shows it.


def test_each_documented_block_and_value_is_there(site, check, tmp_path):
    block_rows, context_rows = MANUAL.split("| Block |")[1].split("| Context |")
    blocks = [name for row in block_rows.splitlines() for name in re.findall(r"`(\w+)`", row.partition(" | ")[0])]
    info, lists, problem = (re.findall(r"`(\w+)`", row.partition(" | ")[2]) for row in context_rows.splitlines()[2:5])
    first = "lists.broken.problems[0]"
    values = [f"info.{name}" for name in info] + [f"lists.{one}.{name}" for one in lists[:5] for name in lists[5:]]
    values += [f"{first}.{name}" for name in problem[:-3]] + [f"{first}.places[0].{name}" for name in problem[-3:]]
    (tmp_path / "part.html").write_text("".join(f"{{{{ {value} }}}}" for value in values))
    replaced = "".join(f"{{% block {name} %}}[{name}]{{% include 'part.html' %}}{{% endblock %}}" for name in blocks)
    (tmp_path / "t.html").write_text('{% extends "report.html" %}' + replaced)
    result = linkdiver("report", check(site.url).out, "--template", tmp_path / "t.html", "--output", "-")
    assert len(blocks) == 12 and all(f"[{name}]" in result.stdout for name in blocks), result.stderr
    assert "&lt;b&gt;Rye" in result.stdout and "<b>Rye" not in result.stdout


@pytest.mark.parametrize(
    ("text", "said"), [(None, "cannot read t.html"), ("a\n{% if %}", "t.html, line 2: "), ("\n", "is empty")]
)
def test_a_template_that_cannot_be_read_stops_the_check_at_once(site, check, tmp_path, text, said):
    if text:
        (tmp_path / "t.html").write_text(text)
    checked = check(site.url, "--template", "t.html")
    assert (checked.status, said in checked.stderr, site.requests) == (2, True, []), checked.stderr


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\n{{ info.pagse }}", "t.html, line 2: "),
        ('{% extends "reprot.html" %}', "there is no template reprot.html"),
        ('{{ query("verdict:").count }}', "t.html, line 1: "),
    ],
)
def test_a_template_that_fails_costs_neither_the_run_nor_its_report(site, check, tmp_path, text, said):
    (tmp_path / "t.html").write_text(text)
    checked = check(site.url, "--template", "t.html")
    assert (checked.status, said in checked.stderr, checked.findings["gone"]) == (2, True, "broken not-found"), (
        checked.stderr
    )
    assert "2 things to fix" in (checked.out / "report.html").read_text()
