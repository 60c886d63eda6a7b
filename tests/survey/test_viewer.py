import json

import pytest
from playwright.sync_api import expect

from tests.command import linkdiver
from tests.survey.example import DIRECT, RAW
from tests.survey.test_formats import OLDER

MORE = """\
site:</script><script>alert(1)</script>
javascript:alert(1)
  bounds(0,0,6,6)|https://ads.test/<img src=x>?id=1#top
  bounds(0,0,5,9)|https://ads.test/narrow
  bounds(0,0,9,5)|https://ads.test/low
  bounds(-9,0,9,9)|https://ads.test/off-screen
skipping-crashed:https://mill.test/
skipping-timeout:https://mill.test/slow
"""


@pytest.fixture
def view(chromium, tmp_path):
    page = chromium.new_page(offline=True)
    complaints = []
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda message: complaints.append(message.text))

    def show(raw):
        (tmp_path / "crawl.txt").write_text(raw)
        linkdiver("survey-report", "crawl.txt", "--format", "html", "--output", "viewer.html", cwd=tmp_path)
        page.goto((tmp_path / "viewer.html").as_uri())
        return page

    yield show
    page.close()
    assert complaints == []


def totals(page):
    return page.locator(".figures dd").all_inner_texts()


def subdocuments(page):
    return [text.removeprefix("https://") for text in page.locator("li .url").all_inner_texts()]


def test_it_opens_with_totals_troubles_and_the_default_filters(view):
    page = view(RAW + MORE)
    assert totals(page) == ["2", "6", "3", "3"]
    assert [text.split("\n") for text in page.locator("summary").all_inner_texts()] == [
        ["bakery.test", "1 had errors", "1 did not finish loading", "3 pages"],
        ["</script><script>alert(1)</script>", "1 crashed", "1 did not finish loading", "3 pages"],
    ]
    assert [text.split("\n") for text in page.locator("li").all_inner_texts()] == [
        ["https://video.test/embed/42", "bounds(40, 613, 560, 315)"],
        ["https://ads.test/slot", "matrix(0.5,0,0,0.5,0,0)", "filter", "mask", "clipPath", "bounds(900, 80, 150, 125)"],
        ["https://ads.test/<img src=x>?...", "bounds(0, 0, 6, 6)"],
    ]
    assert page.locator(".page > a").evaluate_all("links => links.map(link => link.href)") == [
        "https://www.bakery.test/",
        "https://www.bakery.test/shop",
    ]


def test_each_filter_applies_at_once(view):
    page = view(RAW + MORE)
    page.get_by_label("Least width").fill("200")
    assert (subdocuments(page), totals(page)[3]) == (["video.test/embed/42"], "1")
    for name in ("transform", "filter", "mask", "clipPath"):
        page.uncheck("[name=width]")
        page.check(f"[name={name}]")
        assert subdocuments(page) == ["ads.test/slot"]
        page.uncheck(f"[name={name}]")
    for name, gained in ("height", "ads.test/low"), ("onScreen", "ads.test/off-screen"):
        assert gained not in subdocuments(page)
        page.uncheck(f"[name={name}]")
        assert gained in subdocuments(page)
    for first, second in ("displayed", "crossOrigin"), ("crossOrigin", "displayed"):
        page.check(f"[name={first}]")
        page.uncheck(f"[name={second}]")
        assert "about:blank" not in subdocuments(page)
        page.uncheck(f"[name={first}]")
        assert "about:blank" in subdocuments(page)


@pytest.mark.parametrize("content", [DIRECT, OLDER], ids=["direct", "older"])
def test_another_file_in_either_shape_can_be_chosen(view, content):
    expected = view(RAW).locator("#list").inner_text()
    page = view("")
    page.set_input_files("#file", {"name": "other.json", "mimeType": "text/plain", "buffer": content.encode()})
    expect(page.locator("#name")).to_have_text("other.json", timeout=60_000)
    assert page.locator("#list").inner_text() == expected
    page.set_input_files("#file", {"name": "bad.json", "mimeType": "text/plain", "buffer": json.dumps([1]).encode()})
    expect(page.get_by_role("alert")).to_contain_text("bad.json is not a survey's JSON", timeout=60_000)
    assert totals(page) == ["1", "3", "2", "2"]


def test_results_without_details_say_so_and_still_name_their_failed_pages(view):
    page = view(RAW + "site:mill.test\n" + "".join(f"incomplete:https://mill.test/{n}\n" for n in range(9)))
    expect(page.locator("#undetailed")).to_be_visible()
    assert page.locator(".trouble").first.inner_text().split("\n") == [
        *("https://old.bakery.test/", "It could not be loaded; the cause was not recorded")
    ]
    assert page.locator(".trouble:visible").count() == 2 + 4
    page.get_by_text("5 more pages").click()
    assert page.locator(".trouble:visible").count() == 2 + 9


def test_a_site_is_found_by_its_name_its_address_or_where_it_led(view):
    page = view(RAW + "site:xn--bcher-kva.test\nhttps://shop.test/\nsite:24.test\nhttp://24.test/\n")
    searches = {
        " BAKE": ["bakery.test"],
        "https://www.bakery.test/shop?a": ["bakery.test"],
        "bücher.test": ["xn--bcher-kva.test"],
        "shop.": ["xn--bcher-kva.test"],
        "24": ["24.test"],
        "video": [],
    }
    for text, found in searches.items():
        page.get_by_label("Find a site").fill(text)
        assert page.locator("summary .key").all_inner_texts() == found
    assert (page.inner_text("#listed"), totals(page)[0]) == ("0 of 3", "3")
    page.get_by_label("Find a site").fill("")
    page.get_by_label("only those with errors").check()
    assert page.locator("summary .key").all_inner_texts() == ["bakery.test"]


def test_addresses_are_shown_as_people_write_them(view):
    frame = "https://xn--bcher-kva.test/men%C3%BC%2F%E2%80%AE"
    page = view(f"site:mill.test\nhttps://mill.test/caf%C3%A9\n  bounds(0,0,90,90)|{frame}\n")
    assert page.locator(".page > .url").all_inner_texts() == ["https://mill.test/café"]
    assert subdocuments(page) == ["bücher.test/menü%2F%E2%80%AE"]
    assert page.get_attribute("li a", "href") == frame


def test_a_long_list_is_shown_in_parts(view):
    page = view("site:a.test\nhttp://a.test/\n" * 1500)
    assert (totals(page)[0], page.locator(".site").count()) == ("1,500", 1000)
    page.get_by_text("Show more sites (500 left)").click()
    assert page.locator(".site").count() == 1500
