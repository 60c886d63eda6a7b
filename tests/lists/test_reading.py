"""Lists as people and programs save them."""

import pytest
import xlsxwriter

from linkdiver.errors import InputError
from linkdiver.model import Rewrites
from linkdiver.options.config import load_options
from linkdiver.options.lists.read import read_list

SITE = "https://a.test"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_of(listed):
    return [" ".join(filter(None, (str(row.line), row.url, row.expected))).replace(SITE, "") for row in listed]


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.txt", base=SITE + "/"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(tmp_path / name, base, Rewrites())

    return read


SAVED = {
    "text": ("/a\n\n  /b \n# /c\nmenu\nshop/rye\n", ["1 /a", "3 /b", "5 /menu", "6 /shop/rye"]),
    "marks in addresses": (
        "/a,b\n/c;d=1\n/e|f\n/g h.pdf\n/i",
        ["1 /a,b", "2 /c;d=1", "3 /e%7Cf", "4 /g%20h.pdf", "5 /i"],
    ),
    "one address with a comma": ("https://a.test/a,b", ["1 /a,b"]),
    "commas under one heading": ("URL\n/a,1\n/b,2", ["2 /a,1", "3 /b,2"]),
    "sections": ("/a\nMore pages\n/b", ["1 /a", "3 /b"]),
    "bullets and remarks": ("- /a\n2. /b\n/c  # lost\n/d 200", ["1 /a", "2 /b", "3 /c", "4 /d"]),
    "no scheme": ("a.test/b\nmenu.php\n//a.test/c", ["1 /b", "2 /menu.php", "3 /c"]),
    "old Mac": ("/a\r/b\r", ["1 /a", "2 /b"]),
    "UTF-16": ("Old\tNew\r\n/café\t/b\r\n".encode("utf-16"), ["2 /caf%C3%A9 /b"]),
    "other encoding outside the addresses": ("URL;Titel\n/a;Brötchen".encode("cp1252"), ["2 /a"]),
    "Excel's sep=": ("sep=;\n/a,1;/b\n", ["2 /a,1 /b"]),
    "decimal commas": ("Seite;Position\n/a;1,5\n/b;2,5", ["2 /a", "3 /b"]),
    "cell of several lines": ('Note,Old,New\n"x\ny",/a,/b\n,/c,\n', ["2 /a /b", "4 /c"]),
    "new before old": ("New URL,Old URL\n/b,/a", ["2 /a /b"]),
    "labelled address above": ("Site:,https://a.test/\n\nFrom,To\n/a,/b", ["4 /a /b"]),
    "Search Console": ("Top pages,Clicks,CTR\nhttps://a.test/a,9,1.5%", ["2 /a"]),
    "Analytics": ("# ---\n# https://a.test\n\nPage path,Views\n/a,9\n(not set),1\n/b,2", ["5 /a", "7 /b"]),
    "Screaming Frog": (
        '"Address","Content Type","Canonical Link Element 1","Redirect URL","URL Encoded Address"\n'
        '"https://a.test/a","text/html","https://a.test/c","","https://a.test/a"',
        ["2 /a"],
    ),
    "a crawler's links": ("Type,Source,Destination,Anchor\nHyperlink,/a,/b,Rye", ["2 /b"]),
    "_redirects": ("/a  /b  301\n/c/*  /d/:splat\n/e /f 200\n/g /h", ["1 /a /b", "4 /g /h"]),
    "Apache": ("Redirect 301 /a /b\nRedirect /c https://a.test/d", ["1 /a /b", "2 /c /d"]),
    "nginx": ("/a /b;\n/c /d;", ["1 /a /b", "2 /c /d"]),
    "Cloudflare": ("a.test/a,https://a.test/b,301", ["1 /a /b"]),
    "new names without a slash": ("Old,New\n/a,b.html\n/c,shop/d", ["2 /a /b.html", "3 /c /shop/d"]),
    "curl's columns": ("/a,200,text/html\n/b,404,text/html; charset=utf-8", ["1 /a", "2 /b"]),
    "regexps": ("RewriteRule ^a$ /b [R=301]\nRedirect /c /d", ["2 /c /d"]),
    "arrows": ("/a -> /b\n/c → /d", ["1 /a /b", "2 /c /d"]),
    "Markdown": ("| Old | New |\n|---|---|\n| /a | /b |", ["3 /a /b"]),
    "words for no destination": ("Old,New\n/a,n/a\n/b,gone\n/c,/d", ["2 /a", "3 /b", "4 /c /d"]),
}


@pytest.mark.parametrize(("content", "rows"), SAVED.values(), ids=SAVED)
def test_each_way_of_saving_gives_the_addresses_with_their_lines(read, content, rows):
    assert rows_of(read(content)) == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no address"),
        ("URL,Title\n", "holds no address"),
        ("Name,Age\nAnn,4", "holds no address"),
        ("/a,1\n/b,2", "whether ',' is part of the addresses"),
        ("A,B,C\n/a,/b,/c", r"several columns hold addresses \('A', 'B', 'C'\)"),
        ("/a\n/café".encode("cp1252"), "line 2 is not in UTF-8"),
        ('URL,Title\n/a,"Rye\n/b,Oat', "line 2 has a quotation mark"),
        ('<?xml version="1.0"?><urlset/>', "--sitemap"),
        (b"PK\x03\x04 cut short", "no workbook"),
    ],
)
def test_an_empty_or_ambiguous_list_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_path_needs_a_base_but_a_new_path_may_lie_beside_its_old_address(read):
    with pytest.raises(InputError, match="line 2 has the path /b; pass --base-url"):
        read("https://a.test/a\n/b", base=None)
    assert rows_of(read("https://a.test/a,/b", base=None)) == ["1 /a /b"]


def test_paths_lie_in_the_base_s_folder_unless_they_name_it(read):
    assert rows_of(read("/a\nb", base=SITE + "/v2")) == ["1 /v2/a", "2 /v2/b"]
    assert rows_of(read("/v2/a\n/c", base=SITE + "/v2")) == ["1 /v2/a", "2 /c"]


def test_rows_that_name_no_single_address_are_counted(read):
    assert read("Old,New\n/a,/b\n/c/*,/d\n,/e\nOld,New").left_out == ["list.txt:3", "list.txt:4"]


def test_a_workbook_gives_its_visible_sheets_and_the_addresses_behind_its_words(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "move.xlsx") as book:
        book.add_worksheet("Queries").write_column(0, 0, ["Top queries", "rye", "www.a.test", "oat", "bun"])
        pages = book.add_worksheet("Pages")
        pages.write_row(2, 1, ["Old", "New"])
        pages.write_url(3, 1, SITE + "/a#top", string="Rye")
        pages.write_formula(3, 2, f'=HYPERLINK("{SITE}/b", "Oat")', value="Oat")
        pages.write_url(4, 1, SITE + "/stale", string="/c")
        pages.write_column(5, 1, ["/e", "/f"])
        pages.merge_range(5, 2, 6, 2, "/g")
        book.add_worksheet("Files").write(0, 0, "/d.pdf")
        (hidden := book.add_worksheet("Draft")).write(0, 0, "/hidden")
        hidden.hide()
    listed = read_list(tmp_path / "move.xlsx", SITE + "/", Rewrites())
    assert list(listed.files) == ["move.xlsx (Pages)", "move.xlsx (Files)"]
    assert rows_of(listed) == ["4 /a#top /b", "5 /c", "6 /e /g", "7 /f /g", "1 /d.pdf"]


def test_the_own_site_is_the_base_or_has_most_addresses(read):
    assert read("https://a.test/1\nhttps://b.test/1", base=None).own_roots == []
    twins = read("https://a.test/1\nhttp://www.a.test/2\nhttps://b.test/", base=None)
    assert twins.own_roots == ["https://a.test/", "http://www.a.test/"]
    assert read("https://old.test/a,/b").own_roots == ["https://a.test/", "https://old.test/"]


def test_headers_go_only_where_they_were_meant(tmp_path):
    (tmp_path / "one.txt").write_text("https://a.test/1\nhttps://a.test/2")
    (tmp_path / "two.txt").write_text("https://a.test/1\nhttps://a.test/2\nhttps://b.test/")
    header = {"header": ["X-Key: k"]}
    assert list(load_options({"list": "one.txt"} | header).origin_headers) == [SITE]
    assert list(load_options({"list": "two.txt", "base_url": "b.test"} | header).origin_headers) == ["https://b.test"]
    with pytest.raises(InputError, match="several origins"):
        load_options({"list": "two.txt"} | header)
    (tmp_path / "linkdiver.toml").write_text('start = "https://mine.test/"\nheader = ["X-Key: k"]\nsitemap = "auto"')
    assert list(load_options({"list": "one.txt"}).origin_headers) == ["https://mine.test"]


def test_a_base_that_no_address_uses_is_refused(tmp_path):
    (tmp_path / "live.txt").write_text("https://a.test/1")
    given = {"list": "live.txt", "base_url": "https://staging.test/"}
    with pytest.raises(InputError, match="--remap"):
        load_options(given)
    assert load_options(given | {"remap": ["^https://a.test/ https://staging.test/"]}).start_urls == [given["base_url"]]


def test_a_configured_list_lies_beside_its_file_and_gives_way_to_a_start(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/old.txt").write_text("https://a.test/1")
    (tmp_path / "site/linkdiver.toml").write_text('list = "old.txt"')
    listed = load_options({"config": "site/linkdiver.toml"}).listed
    assert listed.path_of(listed.name) == "site/old.txt"
    assert load_options({"config": "site/linkdiver.toml", "start": "b.test"}).listed is None


def test_a_list_is_not_traced_to_sources_where_fix_would_rewrite_it(tmp_path):
    (tmp_path / "old.txt").write_text("https://a.test/1")
    with pytest.raises(InputError, match="name their own lines"):
        load_options({"list": "old.txt", "source": ["."]})
    (tmp_path / "linkdiver.toml").write_text('source = ["."]')
    assert load_options({"start": "a.test"}).source
    assert not load_options({"list": "old.txt"}).source
