"""Resume, Check again, and what a restart of the server leaves."""

import signal
from contextlib import suppress
from threading import Event

from linkdiver.errors import InputError
from linkdiver.store.output_dir import OutputDir
from tests.command import check
from tests.server import links
from tests.web.app import PATIENCE, eventually, serving
from tests.web.screens import BASIC, FLAG, PASSWORD, USER, button, enter_login, members_only, run_shown, stored_bytes


def is_free(out):
    with suppress(InputError), OutputDir(out).lock():
        return True


def test_a_cancelled_check_is_resumed_from_its_banner_through_failed_polls(app, held, tab, expect):
    run = app.post("/api/runs", url=held.url, timeout=600).json["id"]
    page = tab(f"{app.origin}/runs/{run}/explorer")
    page.route("**/api/runs/*?since=*", lambda route: route.abort())
    expect(page.locator("#told")).to_contain_text("Trying again")
    page.unroute_all()
    expect(page.locator("#dead .line")).to_have_count(1)
    expect(page.locator("#told")).to_be_hidden()
    assert held.reached.wait(PATIENCE)
    button(page, "Cancel").click()
    expect(page.get_by_role("note").first).to_contain_text("Finish it with “Resume”.")
    page.get_by_role("note").get_by_role("button", name="Resume").click()
    expect(page.locator("#dead .key")).to_have_text([held.gone])
    held.released.set()
    expect(page.locator(".subject")).to_contain_text("2 pages")
    assert (run_shown(page), app.ended(run)["result"]["gaps"]) == (run, [])
    assert app.post(f"/api/runs/{run}/resume").status == 409


def test_a_failed_check_is_explained_and_tried_again(app, serve, tab, expect):
    site = serve({"/": links("/")})
    first = app.run(url=site.url)["id"]
    [file] = app.folder.glob(f"*/sites/*/runs/{first}.sqlite")
    with OutputDir(file.parent.parent).lock():
        page = tab(f"{app.origin}/runs/{app.post(f'/api/runs/{first}/refresh').json['id']}")
        expect(page.get_by_role("alert")).to_contain_text("another run is writing")
    assert not FLAG.search(page.locator("main").inner_text())
    button(page, "Check again").click()
    expect(page.locator("h1")).to_have_text("No broken links")


def test_a_restart_loses_no_check_and_asks_for_the_logins_again(tmp_path, serve, tab, expect):
    reached, released = Event(), Event()

    def slow(_):
        reached.set()
        return released.wait(PATIENCE) and "At last"

    cut_off = serve({"/": members_only(links("/slow")), "/slow": members_only(slow)})
    plain, closed = serve({"/": links("/a", "/b"), "/a": "A", "/b": "B"}), serve({"/a": members_only("A")})
    login = {"user": USER, "password": PASSWORD}
    with serving(tmp_path, "--jobs", "1") as app:
        ids = [
            app.post(path, **options).json["id"]
            for path, options in (
                ("/api/runs", {"url": cut_off.url, "timeout": 600, **login}),
                ("/api/runs", {"url": plain.url, "max_pages": 2}),
                ("/api/lists", {"text": "/a", "base_url": closed.url, **login}),
                ("/api/runs", {"url": plain.url + "withdrawn"}),
            )
        ]
        app.post(f"/api/runs/{ids[3]}/cancel")
        with serving(tmp_path) as second:
            assert second.get("/api/runs").json["runs"] == [], "they belong to the server that is running"
        assert reached.wait(PATIENCE)
        page = tab(f"{app.origin}/runs/{ids[1]}")
        expect(page.locator("h1")).to_have_text("Waiting for its turn")
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(PATIENCE) == 0
    released.set()
    assert plain.requests == closed.requests == []

    with serving(tmp_path, "--port", app.host.split(":")[1]) as app:
        expect(page.locator(".headline .figures dd").first).to_have_text("2")
        expect(page.locator("h1")).to_contain_text("No broken links")
        stages = {run["id"]: run["stage"] for run in app.get("/api/runs").json["runs"]}
        assert stages == {ids[0]: "cancelled", ids[1]: "finished", ids[2]: "needs-login"}

        page.goto(f"{app.origin}/runs/{ids[2]}")
        button(page, "Enter the login").click()
        enter_login(page)
        expect(page.locator("h1")).to_have_text("No broken links")
        assert {request.headers["authorization"] for request in closed.requests} == {f"Basic {BASIC}"}

        assert app.post(f"/api/runs/{ids[0]}/refresh").json["needs_headers"] == ["Authorization"]
        page.goto(f"{app.origin}/runs/{ids[0]}")
        button(page, "Resume").click()
        enter_login(page)
        expect(page.locator("h1")).to_have_text("No broken links")
        assert (run_shown(page), app.ended(ids[0])["result"]["pages"]) == (ids[0], 2)
    assert not any(secret.encode() in stored_bytes(tmp_path) for secret in (PASSWORD, BASIC))


def test_a_check_goes_on_after_its_server_was_killed(tmp_path, held):
    with serving(tmp_path) as app:
        run = app.post("/api/runs", url=held.url, timeout=600).json["id"]
        assert held.reached.wait(PATIENCE)
        app.process.kill()
    [file] = eventually(lambda: list(tmp_path.glob(f"*/sites/*/runs/{run}.sqlite")))
    eventually(lambda: is_free(file.parent.parent))
    held.released.set()
    (file.parent.parent / "orders" / "1-damaged.waiting").write_text('{"request": 7, "headers": []}')
    with serving(tmp_path) as app:
        ended = app.ended(run)
    assert (ended["stage"], ended["result"]["pages"]) == ("finished", 2)


def test_a_run_of_the_command_is_resumed_as_a_copy_with_its_login(tmp_path, held, tab, expect):
    out = check(held.url, "-H", "X-Key: rye", "--max-time", "0.5", "--timeout", "600", out=tmp_path / "out").out
    [file] = OutputDir(out).files()
    before = file.read_bytes()
    held.released.set()
    with serving(tmp_path, "out") as app:
        page = tab(f"{app.origin}/runs/{file.stem}/explorer")
        button(page, "Refresh").click()
        expect(page.get_by_role("dialog")).to_contain_text("X-Key")
        page.keyboard.press("Escape")
        assert len(app.get("/api/runs").json["runs"]) == 1
        button(page, "Resume").click()
        button(page, "Go on without a login").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("login that it began with: X-Key")
        page.get_by_label("Cookie or headers").fill("X-Key: rye")
        button(page, "Continue").click()
        eventually(lambda: page.wait_for_timeout(50) or run_shown(page) != file.stem)
        resumed = app.ended(run_shown(page))
    assert (resumed["error"], resumed["result"]["gaps"], file.read_bytes()) == (None, [], before)
    assert all(request.headers["x-key"] == "rye" for request in held.requests)


def test_a_check_in_the_app_carries_on_from_the_command_s(tmp_path, serve):
    site, out = serve({"/": links("/gone", "/old", "/mended")}), tmp_path / "linkdiver-out"
    rules = '[owners]\n"/" = "web"\n[queries]\nOld = "/old"\n[[ignore]]\nurl = "/old"\nreason = "r"\nuntil = 2999-01-01'
    (tmp_path / "nightly.toml").write_text(rules)
    check(site.url, "--config", "nightly.toml", out=out, cwd=tmp_path)
    site.routes["/mended"] = "<p>Back"

    def states(app, run):
        found = app.get(f"/api/runs/{run['id']}/links").json["links"]
        assert app.get(f"/runs/{run['id']}").text.count("Old") and {link["owner"] for link in found} == {"web"}
        return [link["state"] for link in found]

    with serving(tmp_path) as app:
        again = app.run(f"/api/runs/{OutputDir(out).files()[0].stem}/refresh")
        assert states(app, again) == ["still", "ignored", "fixed"]
        assert states(app, app.run(url=site.url)) == ["still", "ignored", None]
        del site.routes["/mended"]
        check(site.url, "--config", "nightly.toml", out=out, cwd=tmp_path)
        assert states(app, app.run(url=site.url)) == ["still", "ignored", "still"]
    assert len(OutputDir(out).files()) == 2


def test_the_command_s_first_run_is_resumed_and_repeated_with_its_own_rules_and_limits(tmp_path, held):
    out, rules = tmp_path / "linkdiver-out", 'max-pages = 5\ndelay = 0.01\n[[ignore]]\nurl = "gone"\nreason = "known"'
    (tmp_path / "nightly.toml").write_text(rules)
    assert check(held.url, "--config", "nightly.toml", "--max-time", 2, out=out, cwd=tmp_path).status == 3
    held.released.set()
    with serving(tmp_path) as app:
        resumed = app.run(f"/api/runs/{OutputDir(out).files()[0].stem}/resume")
        again = app.run(f"/api/runs/{resumed['id']}/refresh")
    assert [(run["result"]["gaps"], run["result"]["problems"]) for run in (resumed, again)] == [([], 0)] * 2
    with OutputDir(next(out.glob("sites/*"))).open() as run:
        assert run.info.settings == {"max_pages": 5, "delay": 0.01}


def test_a_list_is_offered_again_only_if_it_was_uploaded(tmp_path, serve):
    (tmp_path / "old.txt").write_text(address := serve({"/": "Fine"}).url)
    check("--list", "old.txt", out=(out := tmp_path / "linkdiver-out"), cwd=tmp_path)
    with serving(tmp_path) as app:
        runs = OutputDir(out).files()[0].stem, app.run("/api/lists", text=address)["id"]
        assert ["Check again" in app.get(f"/runs/{run}").text for run in runs] == [False, True]
