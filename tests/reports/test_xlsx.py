"""The workbook for editors, and reports that are limited to one owner."""

import gzip
import os
import subprocess
import zipfile
from io import BytesIO

import openpyxl
import pytest
from linkdiver.reports import workbook as sheets
from linkdiver.reports.workbook import Address, Column, workbook

from tests import command
from tests.command import LINKDIVER, ROOT, linkdiver
from tests.server import Reply, Server, links, redirect

CONFIG = """
[owners]
"/shop/" = "Shop/Team"
"/docs/" = "docs"
[queries]
Everything = "regexp:#"
"With a state" = "state:new,still"
[[ignore]]
url = "/known$"
reason = "It is known"
"""


def rows(sheet, header=1):
    titles, *rest = sheet.iter_rows(min_row=header, values_only=True)
    return [dict(zip(titles, row, strict=True)) for row in rest]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    home = '<title>=SUM(A1)</title><a href="/caf%C3%A9">=1+1</a>\n' + links("/café#top", "/shop/", "/docs/", "/known")
    server = Server(
        {
            "/": home,
            "/shop/": "<title>Shop</title>" + links("/gone", "/old", "/docs/#rye", "/docs/#oat") + "<img src=/a.png>",
            "/docs/": "<title>Manual</title><p id=rye>" + links("/gone", "/gone", "/secret", "/soon", "/shop/#top"),
            "/old": redirect("/older", 301),
            "/older": redirect("/docs/", 301),
            "/soon": redirect("/shop/"),
            "/secret": Reply(status=410),
        }
    )
    (folder / "linkdiver.toml").write_text(CONFIG)
    assert command.check(server.url, out=folder / "out", cwd=folder).status == 1
    server.stop()
    server.out = folder / "out"
    return server


@pytest.fixture(scope="module")
def book(site):
    assert linkdiver("report", site.out, "--format", "xlsx").returncode == 0
    return openpyxl.load_workbook(site.out / "report.xlsx")


def test_each_thing_to_fix_has_one_row_on_each_page(site, book):
    found = [
        (row["Page title"], row["Link"].removeprefix(site.origin), row["Kind"], row["Times on page"], row["Owner"])
        for row in rows(book["To fix"])
    ]
    assert found == [
        ("=SUM(A1)", "/café", "Link", 2, None),
        ("Manual", "/gone", "Link", 2, "docs"),
        ("Manual", "/secret", "Link", 1, "docs"),
        ("Shop", "/gone", "Link", 1, "Shop/Team"),
        ("Shop", "/docs/#oat", "Link", 1, "Shop/Team"),
        ("Shop", "/a.png", "Image", 1, "Shop/Team"),
    ]
    assert rows(book["To fix"])[0]["What to do"].startswith("Nothing is at this address.")
    assert book["To fix"]["D2"].hyperlink.target == site.url + "caf%C3%A9"


def test_redirects_and_pages_have_sheets_with_filters(site, book):
    found = [(row["Link"], row["Redirect"], row["Steps"], row["Suggestion"]) for row in rows(book["Redirects"])]
    assert found == [(site.url + "soon", "Temporary", 1, None), (site.url + "old", "Permanent", 2, site.url + "docs/")]
    assert [(row["Page title"], row["Broken links"]) for row in rows(book["Pages"])][1:] == [("Manual", 3), ("Shop", 3)]
    for sheet in book:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)


def test_an_owner_s_workbook_has_only_their_pages(site, tmp_path):
    assert linkdiver("report", site.out, "--owner", "DOCS", "--output", tmp_path / "a.xlsx").returncode == 0
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [{row["Page title"] for row in rows(book[name])} for name in book.sheetnames[:3]] == [{"Manual"}] * 3
    assert rows(book["Pages"])[0]["Pages that link here"] == 2  # It is a fact about the page, whoever owns the others.
    assert ("Covered", "1 page with 5 links") in book["About"].values


def test_an_owner_s_report_counts_only_their_links(site, tab):
    whole = (site.out / "report.html").read_bytes()
    assert linkdiver("report", site.out, "--owner", "shop/team").returncode == 0
    assert (site.out / "report.html").read_bytes() == whole
    page = tab(site.out / "report-Shop-Team.html")
    assert page.inner_text("h1") == "3 things to fix"
    assert "Shop/Team" in page.inner_text(".headline") and "3 broken links" in page.inner_text(".headline")
    assert page.locator(".headline dd").all_inner_texts()[:2] == ["1", "5"]
    assert page.locator("#query-1 > header .badge, #query-2 > header .badge").all_inner_texts() == ["2 URLs", "3 URLs"]
    text = page.text_content("main")
    assert [word for word in ("/secret", "410", "302", "caf", "/known", "Manual") if word in text] == []
    assert page.inner_text("footer .command") == f"linkdiver query {site.out} 'owner:\"Shop/Team\"' QUERY"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--owner", "nobody"], "its owners are Shop/Team, docs"),
        (["--owner", ""], "its owners are"),
        (["--owner", "docs", "--format", "graphml"], "--owner is for the formats html and xlsx"),
        (["--format", "xlsx", "--output", "/dev/full"], "cannot write /dev/full: No space left"),
    ],
)
def test_bad_arguments_are_named(site, arguments, said):
    result = linkdiver("report", site.out, *arguments)
    assert result.returncode == 2 and said in result.stderr and result.stderr.count("\n") == 1


def test_a_workbook_goes_to_a_pipe_but_not_to_a_terminal(site):
    arguments = [*LINKDIVER, "report", site.out, "--format", "xlsx", "--output", "-"]
    assert openpyxl.load_workbook(BytesIO(subprocess.check_output(arguments))).sheetnames[0] == "To fix"
    ours, terminal = os.openpty()
    result = subprocess.run(arguments, stdout=terminal, stderr=subprocess.PIPE, text=True, timeout=60)
    os.close(ours), os.close(terminal)
    assert result.returncode == 2 and "a terminal cannot show a workbook" in result.stderr


def test_a_partial_run_says_so_above_the_first_sheet(check, build):
    site = build({"index.html": links("Rye.html"), "rye.html": ""})
    out = check(site, "--min-pages", "9").out
    linkdiver("report", out, "--format", "xlsx")
    sheet = openpyxl.load_workbook(out / "report.xlsx").worksheets[0]
    assert "not fully checked" in sheet["A1"].value and "--min-pages" in sheet["A1"].value
    assert (sheet.freeze_panes, sheet.auto_filter.ref[:3]) == ("A3", "A2:")
    (row,) = rows(sheet, header=2)
    assert (row["Link"], row["Suggestion"], row["Where"]) == ("/Rye.html", "/rye.html", "index.html:1")
    assert not sheet["D3"].hyperlink


def test_a_run_of_format_1_has_a_workbook(tmp_path):
    (tmp_path / "old.sqlite").write_bytes(gzip.decompress((ROOT / "tests/store/format-1.sqlite.gz").read_bytes()))
    assert linkdiver("report", tmp_path / "old.sqlite", "--format", "xlsx").returncode == 0
    book = openpyxl.load_workbook(tmp_path / "report-old.xlsx")
    assert rows(book["To fix"]) and {row["Seconds"] for row in rows(book["Pages"])} == {None}


def written(cells):
    with workbook(file := BytesIO()) as book:
        assert book.add_table("Rows", [Column("Cell", 10)], ([cell] for cell in cells)) == len(cells)
    return file


def test_a_text_stays_a_text():
    texts = ["=1+1", "{=A1}", "+1", "@A1", "007", "https://a.test/", "<r></r></is><f>1</f><is><r></r>", " a "]
    urls = ["javascript:go()", "file:///etc/hosts", "external:a.exe", "https://a.test/" + "[" * 1000]
    file = written([*texts, *(Address(url, url) for url in urls), "a\0\x1b\ud800\uffff", "🍞" * 40_000])
    cells = [cell for (cell,) in openpyxl.load_workbook(file)["Rows"].iter_rows(min_row=2)]
    assert [cell.value for cell in cells[:-1]] == [*texts, *urls, r"a\x00\x1b\ud800\uffff"]
    assert len(cells[-1].value.encode("utf-16-le")) // 2 <= 32_767 and cells[-1].value.endswith("🍞…")
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(("number", "sizes"), [(0, [0]), (3, [3]), (7, [3, 3, 1])])
def test_rows_beyond_a_limit_are_kept(monkeypatch, number, sizes):
    monkeypatch.setattr(sheets, "MOST_ROWS", 4)
    monkeypatch.setattr(sheets, "MOST_HYPERLINKS", 2)
    book = openpyxl.load_workbook(written([Address(f"https://a.test/{n}", str(n)) for n in range(number)]))
    cells = [cell for sheet in book for (cell,) in sheet.iter_rows(min_row=2)]
    assert [sheet.max_row - 1 for sheet in book] == sizes
    assert [(cell.value, bool(cell.hyperlink)) for cell in cells] == [(str(n), n < 2) for n in range(number)]


def test_an_owner_s_pages_are_held_against_the_whole_site(check, build, tmp_path, tab):
    (tmp_path / "linkdiver.toml").write_text('[owners]\n"/a" = "ann"\n"/b" = "bob"')
    files = {"a.html": "Rye", "b.html": "Rye", "b2.html": "Oats", "b3.html": "Oats"}
    site = build({name: f"<title>{title}</title>" for name, title in files.items()} | {"index.html": links(*files)})
    out = check(site).out
    assert linkdiver("report", out, "--owner", "ann").returncode == 0
    health = tab(out / "report-ann.html").text_content("#health")
    assert "Rye" in health and "/a.html" in health and "/b" not in health and "Oats" not in health
