"""What a move of a site needs: a list, the comparison of two checks, and the workbook."""

import json
from base64 import b64encode

import pytest

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.options.lists.workbook import read_sheets
from linkdiver.web.runs.orders import Order
from linkdiver.web.runs.request_options import FOR_A_SITE, options_of
from linkdiver.web.runs.uploaded_list import list_options
from tests.server import links, redirect
from tests.web.screens import FLAG, PASSWORD, USER, button, run_shown


def test_a_redirect_map_is_uploaded_and_its_workbook_saved(app, serve, tab, expect):
    site = serve({"/jobs": redirect("/careers", 301), "/rye": redirect("/wheat", 301), "/careers": "A", "/wheat": "B"})
    rows = "Old;New\n/jobs;/careers\n/rye;/shop/rye\n" + "# A remark that makes the file long.\n" * 3000
    page = tab(app.address)
    page.get_by_label("Addresses to verify").fill("/jobs")
    button(page, "Verify").click()
    expect(page.locator("#list [role=alert]")).to_contain_text("use “Base address” to say on which site")
    page.get_by_label("Base address").fill(site.url)
    upload = {"name": "redirects.csv", "mimeType": "text/csv", "buffer": rows.encode("utf-16")}
    page.get_by_label("File with the list").set_input_files(upload)
    button(page, "Verify").click()
    expect(page.locator("h1")).to_have_text("1 thing to fix")
    expect(page.locator("#broken")).to_contain_text("redirects.csv:3")
    with page.expect_download() as download:
        page.get_by_role("link", name="Workbook").click()
    to_fix = dict(read_sheets(download.value.path().read_bytes()))["To fix"]
    assert [row[3] for _, row in to_fix[1:]] == [site.url + "rye"]


def test_a_lists_name_is_only_a_label(tmp_path):
    (file := tmp_path / "private.txt").write_text("https://private.test/")
    listed = list_options({"name": str(file), "text": "https://a.test/"}).listed
    assert (listed.name, [row.url for row in listed]) == ("private.txt", ["https://a.test/"])
    assert list_options({"name": "-", "text": "https://a.test/"}).listed.origins == {"https://a.test": 1}


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ({}, "either as text or as a file"),
        ({"file": "./list.txt"}, "cannot name a file"),
        ({"file": 7}, "expected text"),
        ({"file": b64encode(b"PK\x03\x04 cut").decode()}, "no workbook"),
        ({"text": "Only words"}, "holds no address"),
        ({"text": "/a", "list": "list.txt"}, "cannot set 'list'"),
        ({"text": "/a", "base_url": "file:///tmp"}, "not an http"),
        ({"text": "https://a.test/\nhttps://b.test/", "user": "ann"}, "several origins"),
        ({"text": "https://ann:12/s4lt@a.test/"}, "unclear which host line 1 names"),
        ({"text": "x" * (10**7 + 1)}, "at most 10 MB"),
    ],
)
def test_a_bad_list_is_named(body, error):
    with pytest.raises(InputError, match=error):
        list_options(body)


def test_an_order_holds_no_secret_and_gives_the_same_options_with_its_login():
    login = {"user": USER, "password": PASSWORD, "header": ["X-Key: Zk3pQ9vTx7Lm"]}
    request = {"url": "https://a.test/?key=Zk3pQ9vTx7Lm", "exclude": ["[.]pdf$"], "accept": "403", "max_time": "2m"}
    options = options_of(request | login, FOR_A_SITE)
    stored = json.dumps(vars(Order.of(options)))
    assert "Zk3p" not in stored
    assert Order(**json.loads(stored)).options(login) == options
    assert Order.of(Options(("https://ann:salt@a.test/",))) == Order({"url": ["https://a.test/"]}, ["Authorization"])
    with_passwords = Order.of(list_options({"text": "https://ann:salt@a.test/"}))
    assert "salt" not in str(with_passwords)
    with pytest.raises(InputError, match="upload it again"):
        with_passwords.options({})


def test_two_checks_are_compared(app, serve, tab, expect):
    def site_with(title, *paths):
        return serve({"/": f"<title>{title}</title>" + links(*paths)} | dict.fromkeys(paths, "<title>Page</title>"))

    old = app.run(url=site_with("Bakery", "/rye", "/skip").url)["id"]
    staging = site_with("&lt;b>Bread --exclude", "/wheat", "/skip")
    new = app.run(url=staging.url, exclude=["skip"])["id"]
    assert app.get(f"/api/runs/{new}/changes").status == 409
    page = tab(f"{app.origin}/runs/{new}")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("h1")).to_have_text("No earlier check of this site")
    page.get_by_label("Old run").select_option(old)
    button(page, "Compare").click()
    expect(page.locator("h1")).to_have_text("3 changes")
    expect(page.locator("#title .item")).to_contain_text("<b>Bread --exclude")
    assert not FLAG.search(page.locator("#unreached").inner_text())
    with page.expect_download() as download:
        page.get_by_role("link", name="Save as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 5
    answer = app.get(f"/api/runs/{new}/changes", old=old, limit=2, offset=1).json
    assert [(each["path"], each["change"]) for each in answer["changes"]] == [
        ("/rye", "removed"),
        ("/skip", "unreached"),
    ]
    assert (answer["count"], answer["next_offset"]) == (4, 3)

    staging.routes["/wheat"] = "<title>Spelt</title>"
    page.goto(f"{app.origin}/runs/{app.post(f'/api/runs/{new}/refresh').json['id']}/changes")
    expect(page.locator("#title .item")).to_contain_text("Spelt")
    assert app.get(f"/api/runs/{run_shown(page)}/changes").json["old"] == new
