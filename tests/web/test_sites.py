"""The list of sites on the first page, and the schedules of `serve --config`."""

import json
from datetime import UTC, datetime, timedelta

from linkdiver.store.output_dir import OutputDir
from tests.command import linkdiver
from tests.server import links
from tests.sites.config import backdate, configure, findings
from tests.web.app import eventually, serving

SOUND = {"/": links("/", "/more"), "/more": "<p>More"}
EVERY_SECOND, NIGHTLY = "* * * * * *", f"0 {(datetime.now(UTC).hour + 12) % 24} * * *"


def rows(page):
    return [" ".join(text.split()) for text in page.locator(".item.site").all_inner_texts()]


def runs_of(folder, site):
    return OutputDir(folder / "out/sites" / site).files()


def missed_nights(folder, *sites):
    (folder / "out").mkdir(exist_ok=True)
    long_ago = (datetime.now(UTC) - timedelta(days=5)).isoformat()
    (folder / "out/schedules.json").write_text(json.dumps(dict.fromkeys(sites, long_ago)))


def test_each_site_is_listed_once_and_partial_always_shows(tmp_path, serve, held, tab):
    changing, limited, job = serve({"/": links("/old", "/mended")}), serve(SOUND), serve(SOUND)
    linkdiver("check", job.url, "--out", "out/job-1234", cwd=tmp_path)
    with serving(tmp_path, "out") as app:
        app.run(url=changing.url)
        changing.routes["/"] = links("/old", "/new")
        app.run(url=changing.url)
        app.run("/api/maps", url=changing.url)
        app.run(url=limited.url, max_pages=1)
        cancelled = app.post("/api/runs", url=held.url).json["id"]
        eventually(lambda: app.get(f"/api/runs/{cancelled}").json["answers"])
        page = tab(app.address)
        assert "running" in page.inner_text(".run:has(.badge.plain)")
        app.post(f"/api/runs/{cancelled}/cancel")
        app.ended(cancelled)
        page.reload()
        stopped, cut, twice, of_scrapyd = rows(page)
        assert "1+ to fix partial 1+ new ? still ? fixed" in stopped and "--resume" not in stopped
        assert "partial" in cut and "no broken links" not in cut
        assert "2 to fix 1 new 1 still 1 fixed" in twice and "1 earlier run" in twice
        assert of_scrapyd.startswith(f"{job.url} no broken links")
        assert page.locator(".run").all_inner_texts()[0].split()[:2] == [changing.url, "map"]
        page.get_by_role("link", name=job.url).click()
        assert page.inner_text("h1") == "No broken links"


def test_missed_checks_are_made_up_for_once_and_share_their_night(tmp_path, serve, tab):
    other, hook = serve({"/": "<p>Fine"}), serve({"*": "ok"})
    sound, faulty = serve({"/": links(other.url)}), serve({"/": links(other.url, "/gone")})
    top = f'out = "out"\nschedule = "{NIGHTLY}"\nwebhook = "{hook.url}"'
    file = configure(tmp_path, top, sound=sound, faulty=faulty, unbuilt={"start": "public"}, added=serve(SOUND))
    missed_nights(tmp_path, "sound", "faulty", "unbuilt")
    with serving(tmp_path, "--config", file) as app:
        yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
        eventually(lambda: min(json.loads((tmp_path / "out/schedules.json").read_text()).values()) > yesterday)
    with serving(tmp_path, "--config", file) as app:
        page = tab(app.address)
        assert [row.split()[0] for row in rows(page)] == ["unbuilt", "faulty", "added", "sound"]
        assert page.locator("h1").first.inner_text() == "3 of 4 sites need attention"
        page.locator(".site", has_text="added").get_by_role("button", name="Check now").click()
        page.get_by_role("heading", name="No broken links").wait_for(timeout=120_000)
        assert page.locator(".actions > *").all_inner_texts() == ["Check again", "Workbook"]
    assert [len(runs_of(tmp_path, site)) for site in ("sound", "faulty", "added")] == [1, 1, 1]
    assert (other.hits, len(hook.requests)) == ({"/": 1}, 2)
    assert "2 of 4 sites need attention" in (tmp_path / "out/overview.html").read_text()


def test_a_site_that_is_due_later_gets_replies_of_its_own(tmp_path, serve):
    other = serve({"/": "<p>Fine"})
    early, late = ({"start": serve({"/": links(other.url)}).url, "schedule": NIGHTLY} for _ in range(2))
    file = configure(tmp_path, 'out = "out"', early=early)
    missed_nights(tmp_path, "early", "late")
    with serving(tmp_path, "--config", file):
        yesterday = (datetime.now(UTC) - timedelta(days=1)).isoformat()
        eventually(lambda: json.loads((tmp_path / "out/schedules.json").read_text())["early"] > yesterday)
        other.routes.clear()
        configure(tmp_path, 'out = "out"', early=early, late=late)
        eventually(lambda: runs_of(tmp_path, "late"))
    assert findings(tmp_path, "late") == {other.url: "broken not-found"}


def test_a_site_is_never_checked_twice_at_once_and_a_shutdown_loses_no_check(tmp_path, held):
    file = configure(tmp_path, 'out = "out"', held={"start": held.url, "schedule": NIGHTLY})
    missed_nights(tmp_path, "held")
    with serving(tmp_path, "--config", file) as app:
        assert held.reached.wait(120)
        [running] = app.get("/api/runs").json["runs"]
        assert app.post("/api/sites", name="held").json["id"] == running["id"]
    held.released.set()
    with serving(tmp_path, "--config", file) as app:
        eventually(lambda: [run["stage"] for run in app.get("/api/runs").json["runs"]] == ["finished", "cancelled"])


def test_a_changed_file_is_read_again_and_a_check_by_another_process_is_waited_for(tmp_path, serve):
    first, second = serve(SOUND), serve(SOUND)
    file = configure(tmp_path, 'out = "out"', first=first)
    with serving(tmp_path, "--config", file) as app, OutputDir(tmp_path / "out/sites/first").lock() as lock:
        file.write_text("[[site]\n")
        eventually(lambda: "until the configuration is mended" in app.get("/").text)
        configure(tmp_path, f'out = "out"\nschedule = "{EVERY_SECOND}"', first=first, second=second)
        eventually(lambda: len(runs_of(tmp_path, "second")) >= 2)
        assert not first.requests and "not checked" not in app.get("/").text
        lock.close()
        eventually(lambda: runs_of(tmp_path, "first"))


def test_check_again_takes_the_site_s_own_options_and_a_request_cannot_name_a_site(tmp_path, serve):
    site = serve(SOUND)
    file = configure(tmp_path, 'out = "out"', a={"start": site.url, "header": "X-Key: ${KEY}"})
    linkdiver("check", "--all", cwd=tmp_path, env={"KEY": "caraway-7-seeds"})
    with serving(tmp_path, "--config", file, KEY="caraway-7-seeds") as app:
        assert app.run(f"/api/runs/{runs_of(tmp_path, 'a')[0].stem}/refresh")["stage"] == "finished"
        assert app.post("/api/sites", name="b").status == 404
        assert app.post("/api/runs", url=site.url, site="a").status == 400
    assert len(runs_of(tmp_path, "a")) == 2
    assert {request.headers.get("x-key") for request in site.requests} == {"caraway-7-seeds"}


def test_advice_on_a_site_of_the_file_or_a_folder_names_no_control_of_the_form(tmp_path, serve, build, tab):
    pages = {"index.html": links("index.html", "https://mill.test/")}
    site = serve({"/": links("/", "https://mill.test/")})
    file = configure(tmp_path, 'out = "out"\nno-external = true\nmin-pages = 5', a=site)
    linkdiver("check", "--all", cwd=tmp_path)
    linkdiver("check", build(pages), cwd=tmp_path)
    with serving(tmp_path, "--config", file) as app:
        for where, folder in ("configuration", "out/sites/a"), ("command line", "out"):
            report = f"{app.origin}/runs/{OutputDir(tmp_path / folder).files()[0].stem}"
            for address in app.origin, report + "/explorer", report:
                assert f"the {where}'s “min-pages” option" in (page := tab(address)).text_content("main")
            assert f"the {where}'s “no-external” option" in page.text_content("#skipped")


def test_a_check_by_hand_of_a_configured_site_has_a_row_until_the_site_is_checked_again(tmp_path, serve, tab):
    file = configure(tmp_path, 'out = "out"', a=(site := serve({"/": links("/")})))
    linkdiver("check", "--all", cwd=tmp_path)
    site.routes["/"] = links("/gone")
    with serving(tmp_path, "--config", file) as app:
        app.run(url=site.url)
        for command, headline in (["report", "out"], "1 of 2 sites"), (["check", "--all"], "1 of 1 site"):
            linkdiver(*command, cwd=tmp_path)
            for page in tab(tmp_path / "out/overview.html"), tab(app.address):
                assert page.locator("h1").first.inner_text() == f"{headline} needs attention"
        assert "2 earlier runs" in rows(page)[0]


def test_two_jobs_with_one_start_do_not_hide_each_other(tmp_path, serve, tab):
    site = serve({"/": links("/", "/shop/gone")})
    linkdiver("check", site.url, "--out", "out/shop", cwd=tmp_path)
    linkdiver("check", site.url, "--out", "out/docs", "--exclude", "/shop/", cwd=tmp_path)
    linkdiver("report", "out", cwd=tmp_path)
    with serving(tmp_path, "out") as app:
        for page in tab(tmp_path / "out/overview.html"), tab(app.address):
            assert sorted("1 to fix" in row for row in rows(page)) == [False, True]


def test_a_site_is_stale_by_its_present_schedule(tmp_path, serve, tab):
    start = {"start": serve(SOUND).url}
    configure(tmp_path, 'out = "out"', a=start | {"schedule": "@hourly"})
    linkdiver("check", "--all", cwd=tmp_path)
    backdate(tmp_path / "out/sites/a", days=0.3)
    for options, is_stale in (["out"], True), (["--config", configure(tmp_path, 'out = "out"', a=start)], False):
        with serving(tmp_path, *options) as app:
            assert ("stale" in rows(tab(app.address))[0]) == is_stale


def test_highlight_does_not_show_a_page_with_the_configuration_s_login(tmp_path, serve):
    site = serve(SOUND)
    file = configure(tmp_path, 'out = "out"', a={"start": site.url, "header": "X-Key: caraway-7-seeds"})
    with serving(tmp_path, "--config", file) as app:
        run = app.run("/api/sites", name="a")["id"]
        site.requests.clear()
        app.run(f"/runs/{run}/preview", page=site.url)
    assert site.requests and not any("x-key" in request.headers for request in site.requests)


def test_a_bad_schedule_keeps_the_server_from_starting(tmp_path):
    file = configure(tmp_path, a={"start": "https://a.test/", "schedule": "0 2 * *"})
    done = linkdiver("serve", "--port", 0, "--config", file, cwd=tmp_path)
    assert done.returncode == 2 and "the site a: schedule: wrong number of fields" in done.stderr
