import shutil
from datetime import UTC, datetime, timedelta

import pytest

from linkdiver.query.standing import Standing
from linkdiver.store.attempt import Attempt
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Night, RunInfo
from tests.command import linkdiver
from tests.server import Server, links
from tests.sites.config import backdate, check_all, configure

ODD = "<b>50% #1 & café?"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """Two nights, and a folder such as a job of scrapyd leaves."""
    folder = tmp_path_factory.mktemp("overview")
    pages = {"/": links("/", "/more"), "/more": "<p>More"}
    sound, changing, old = Server(pages), Server({"/": links("/old", "/mended")}), Server({"/": links("/1", "/2")})
    sites = {
        "sound": sound,
        "forgotten": sound,
        "old": old,
        ODD: changing,
        "cut": {"start": sound.url, "min_pages": 9},
    }
    configure(folder, **sites, unbuilt={"start": "public"})
    check_all(folder)
    changing.routes |= {"/": links("/old", "/mended", "/new"), "/mended": "<p>Back"}
    configure(folder, **sites)
    check_all(folder)
    linkdiver("check", sound.url + "more", "--min-pages", 0, "--out", "out/job-1234", cwd=folder)
    for server in (sound, changing, old):
        server.stop()
    backdate(folder / "out/sites/forgotten", days=3)
    for file in ("overview.html", "sites/old/report.html"):
        (folder / "out" / file).unlink()
    assert linkdiver("report", "out", cwd=folder).returncode == 0
    return shutil.move(folder / "out", folder / "moved")


def rows(page):
    return [" ".join(text.split()) for text in page.locator(".item:visible").all_inner_texts()]


def test_the_worst_site_comes_first_and_each_says_where_it_stands(out, tab):
    page = tab(out / "overview.html")
    unbuilt, changing, old, cut, forgotten, job, sound = rows(page)
    assert unbuilt.startswith("unbuilt not checked") and unbuilt.endswith("there is no folder public")
    assert changing.startswith(ODD) and "2 to fix 1 new 1 still 1 fixed" in changing
    assert "2 to fix 0 new 2 still 0 fixed" in old
    assert "partial" in cut and "no broken links" not in cut
    assert ["stale" in row for row in (forgotten, job, sound)] == [True, False, False]
    assert "/more no broken links" in job and "no broken links" in sound
    assert page.inner_text("h1") == "5 of 7 sites need attention"
    assert page.locator(".item").nth(2).locator(".trend rect.broken").count() == 2


def test_each_link_opens_its_report_wherever_out_is_moved(out, tab):
    page = tab(out / "overview.html")
    for place, link in (0, "/new"), (1, "/2"):
        page.locator("a.key").nth(place).click()
        assert link in page.inner_text("main")
        page.go_back()
    assert page.locator("a.key").count() == 6


def test_a_page_that_is_no_longer_written_notices_it(out, tab):
    page = tab(out / "overview.html")
    assert not page.is_visible("#outdated")
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(days=2))
    page.reload()
    assert page.is_visible("#outdated")
    assert sum("stale" in row for row in rows(page)) == 6


def test_it_fits_a_phone_and_can_be_filtered(out, tab):
    page = tab(out / "overview.html", viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.fill("#filter", "forgot")
    page.locator(".item").first.wait_for(state="hidden")
    assert [row.split()[0] for row in rows(page)] == ["forgotten"]


def test_a_damaged_run_is_named_and_hides_no_other_site(out, tmp_path):
    copy = shutil.copytree(out, tmp_path / "out")
    OutputDir(copy / "sites/sound").files()[0].write_bytes(b"torn")
    assert linkdiver("report", copy, "--output", tmp_path / "all.html").returncode == 0
    text = (tmp_path / "all.html").read_text()
    assert "is damaged" in text and 'href="./out/sites/old/report.html"' in text


def test_a_command_for_one_run_names_the_folder_of_a_site(out):
    for command in ["query", out], ["report", out, "--format", "xlsx"]:
        done = linkdiver(*command)
        assert done.returncode == 2 and "holds a folder for each site; name one, such as" in done.stderr


@pytest.mark.parametrize(
    ("days", "schedule", "stale_after"),
    [
        ([4], None, "05T14:00"),
        ([1, 2, 3, 4], None, "05T14:00"),
        ([4, 11, 18], None, "28T14:00"),
        ([1, 2, 3, 18], None, "19T14:00"),  # One outage changes no habit.
        ([1, 2, 3, 10], None, "11T14:00"),
        ([1, 4, 5, 6, 7, 8], None, "11T14:00"),  # Weekdays only, up to a Friday.
        ([1, 4, 5, 6, 7, 8, 11], None, "12T14:00"),
        ([1, 4, 5, 6, 7, 8, 8.6], None, "11T14:00"),  # One more, by hand, on that Friday's afternoon
        ([4, 5, 11, 12], None, "18T14:00"),  # Mondays and Tuesdays
        ([8], "0 2 * * 1-5", "11T14:00"),  # That is a Friday.
        ([4], "0 * * * *", "04T03:30"),
    ],
)
def test_a_site_is_stale_half_an_interval_after_its_next_check_was_due(tmp_path, days, schedule, stale_after):
    starts = [datetime(2026, 12, 31, 2, tzinfo=UTC) + timedelta(day) for day in days]
    nights = [Night(start.isoformat(), 0, 0, 0, False) for start in starts]
    info = RunInfo("1", ["https://a.test/"], nights[-1].started, "0", trend=nights)
    standing = Standing("a", tmp_path, Attempt(schedule=schedule), info)
    assert standing.stale_after.isoformat() == f"2027-01-{stale_after}:00+00:00"
