import csv
import io
import json
import signal

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.command import check, linkdiver
from tests.server import Server, links
from tests.web.app import eventually, serving


@pytest.fixture(scope="module")
def checked(app):
    site = Server({"/": links("/a", "/gone", "/a#x", "mailto:a@a.test", "/" + "a" * 60 + "!,"), "/a": links("/gone")})
    yield app.run(url=site.url)
    site.stop()


def test_a_run_is_started_followed_and_stored(app, held):
    started = app.post("/api/runs", url=held.url, timeout=600)
    address = started.headers["location"]
    run = eventually(lambda: (run := app.get(address).json)["answers"] and run)
    assert (started.status, run["stage"], run["result"]) == (202, "running", None)
    assert [(each["url"], each["status_code"]) for each in run["answers"]] == [(held.gone, 404)]
    assert (run["progress"]["pages"], run["progress"]["broken"]) == (1, 1)
    assert app.get(address, since=1).json["answers"] == []
    assert app.get(f"{address}/links").status == 409
    held.released.set()
    run = app.ended(run["id"])
    assert (run["stage"], run["result"]["problems"], run["result"]["gaps"]) == ("finished", 1, [])
    assert app.get("/api/runs").json["runs"][0]["id"] == run["id"]


def test_the_links_are_those_of_the_query_command(app, checked):
    [file] = app.folder.glob(f"*/sites/*/runs/{checked['id']}.sqlite")
    answer = app.get(f"/api/runs/{checked['id']}/links", q="not:mailto { status_code }").json
    printed = linkdiver("query", file, "not:mailto { status_code }", "--format", "jsonl").stdout
    assert answer["links"] == [json.loads(line) for line in printed.splitlines()]
    assert [(group["key"], group["count"]) for group in answer["groups"]] == [("200", 2), ("404", 3)]


def test_links_come_in_pages(app, checked):
    path, found, offset = f"/api/runs/{checked['id']}/links", [], 0
    while offset is not None:
        page = app.get(path, sort="z-a", limit=4, offset=offset).json
        found, offset = found + [link["url"] for link in page["links"]], page["next_offset"]
    assert len(found) == page["count"] == 6
    assert found == sorted(found, reverse=True)


def test_saved_links_are_standard_csv(app, checked):
    rows = list(csv.reader(io.StringIO(app.get(f"/api/runs/{checked['id']}/links.csv").text)))
    assert rows[:2] == [
        ["url", "visible", "tag", "status", "content_type"],
        [checked["start"][0] + "a", "true", "a", "200", "text/html"],
    ]
    assert rows[4] == ["mailto:a@a.test", "true", "a", "", ""]
    assert rows[5][0].endswith("!,")


def test_an_endless_query_is_stopped_and_the_next_is_answered(app, checked):
    path = f"/api/runs/{checked['id']}/links"
    stopped = app.get(path, q="(a+)+b")
    assert (stopped.status, stopped.json["error"][:32]) == (422, "the query was stopped after 10 s")
    assert app.get(path).json["count"] == 6


@pytest.mark.parametrize(
    ("given", "error"),
    [
        (
            {"q": "a stauts_code:4"},
            {"error": "unknown modifier 'stauts_code:'; did you mean 'status_code:'?", "position": 3},
        ),
        ({"limit": "-1"}, {"error": "limit: expected a whole number from 0 to 10,000, not '-1'"}),
        ({"sort": "up"}, {"error": "sort: expected one of dom, dom-reverse, a-z, z-a, not 'up'"}),
    ],
)
def test_a_bad_question_is_named(app, checked, given, error):
    answer = app.get(f"/api/runs/{checked['id']}/links", **given)
    assert (answer.status, answer.json) == (400, error)


@pytest.mark.parametrize("body", ["", "[]", "{", '{"url": "\\ud800"}', '{"url": 7}', '{"url": []}', "{}", "[" * 5000])
def test_a_bad_body_is_refused(app, body):
    assert app.request("POST", "/api/runs", body, {"Content-Type": "application/json"}).status == 400


def test_a_huge_body_is_refused(app):
    assert app.post("/api/runs", url="x" * 70_000).status == 413
    assert app.request("POST", "/api/lists", headers={"Content-Length": str(20 * 10**6)}).status == 413


def test_crawls_wait_for_their_turn_and_can_be_cancelled(tmp_path, held, serve):
    other = serve({"/": "<p>Fine"})
    with serving(tmp_path, "--jobs", "1") as app:
        first, second, third = (
            app.post("/api/runs", url=site.url, timeout=600).json["id"] for site in (held, other, other)
        )
        assert held.reached.wait(120)
        assert (app.get(f"/api/runs/{second}").json["stage"], other.requests) == ("queued", [])
        assert app.post(f"/api/runs/{second}/cancel").json["stage"] == "cancelled"
        app.post(f"/api/runs/{first}/cancel")
        cancelled = app.ended(first)
        assert (cancelled["stage"], cancelled["result"]["pages"]) == ("cancelled", 1)
        assert cancelled["result"]["gaps"]
        assert (app.ended(third)["stage"], other.hits["/"]) == ("finished", 1)


def test_ctrl_c_stores_the_runs_under_way_and_their_ids_last(tmp_path, held):
    with serving(tmp_path) as app:
        run_id = app.post("/api/runs", url=held.url, timeout=600).json["id"]
        assert held.reached.wait(120)
        app.process.send_signal(signal.SIGINT)
        assert app.process.wait(120) == 0
    with serving(tmp_path) as app:
        assert app.get(f"/api/runs/{run_id}").json["stage"] == "cancelled"


def test_runs_of_the_command_are_shown_and_left_alone(tmp_path, serve):
    site = serve({"/docs/": links("/other", "/skip"), "/other": links("/docs/")})
    out = check(site.url + "docs/", "--scope", "origin", "--exclude", "skip", out=tmp_path / "nightly").out
    (out / "runs" / "1-damaged.sqlite").write_text("not a run")
    before = OutputDir(out).files()
    with serving(tmp_path, "nightly") as app:
        [listed] = app.get("/api/runs").json["runs"]
        again = app.run(f"/api/runs/{listed['id']}/refresh")
        assert app.get("/api/runs/1-damaged").status == 400
    assert again["result"]["verdicts"] == listed["result"]["verdicts"]
    assert (again["result"]["pages"], OutputDir(out).files()) == (2, before)


def test_a_port_in_use_is_named(app):
    result = linkdiver("serve", "--port", app.host.split(":")[1])
    assert (result.returncode, result.stderr.endswith(": Address already in use\n")) == (2, True)


def test_the_description_has_the_fields_of_real_answers(app, checked):
    paths = app.get("/api/openapi.json").json["paths"]

    def fields(schema):
        return set(schema["properties"])

    for path, key in (
        ("/api/runs", "runs"),
        ("/api/runs/{id}", "answers"),
        ("/api/runs/{id}/links", "links"),
        ("/api/runs/{id}/graph", "nodes"),
    ):
        schema = paths[path]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = app.get(path.format(id=checked["id"])).json
        assert (set(answer), set(answer[key][0])) == (fields(schema), fields(schema["properties"][key]["items"]))
