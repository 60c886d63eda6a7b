import json
import re
import sqlite3
from contextlib import closing

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.command import query
from tests.server import Reply, links


def states(checked):
    return {link["href"]: link["state"] for link in query(checked.out, "state:new,still,fixed,ignored")}


def let_a_day_pass(out):
    with closing(sqlite3.connect(OutputDir(out).files()[0])) as db, db:
        db.execute("UPDATE history SET troubled_since = strftime('%Y-%m-%dT%H:%M:%S+00:00', troubled_since, '-1 day')")


def test_a_week_of_nights(serve, check):
    partner = serve({"/": "Fine"}, "127.0.0.2")
    site = serve({"/": links("a", partner.url), "/a": links("b"), "/b": links("c", "d"), "/c": "Fine", "/d": "Fine"})

    def night(*options):
        checked = check(site.url, "--fail-on", "state:new", "--keep", 1, "--retries", 0, *options)
        let_a_day_pass(checked.out)
        return checked

    def outcome(checked):
        return checked.status, states(checked)

    assert outcome(night()) == (0, {})

    del site.routes["/c"], site.routes["/d"]
    partner.routes["/"] = Reply(status=503)
    broke = night()
    assert outcome(broke) == (1, {"c": "new", "d": "new"})
    assert broke.findings[partner.url] == "unverified server-error"
    first_seen = broke.link("c")["first_seen"]

    home, site.routes["/"] = site.routes["/"], Reply(status=500)
    assert outcome(night()) == (3, {})

    site.routes["/"] = home
    assert outcome(night("--max-depth", 0)) == (0, {})

    lasted = night()
    assert outcome(lasted) == (1, {"c": "still", "d": "still", partner.url: "new"})
    assert (lasted.findings[partner.url], lasted.link("c")["first_seen"]) == ("broken server-error", first_seen)

    site.routes |= {"/b": links("c"), "/c": "Fine"}
    partner.routes["/"] = "Fine"
    mended = night()
    assert outcome(mended) == (0, {"c": "fixed", "d": "fixed", partner.url: "fixed"})
    assert "d" not in mended.findings

    del site.routes["/c"]
    assert outcome(night()) == (1, {"c": "new"})
    assert len(OutputDir(mended.out).files()) == 1
    with OutputDir(mended.out).open() as run:
        trend = [(night.broken, night.new, night.fixed, night.partial) for night in run.info.trend]
    assert trend[:3] == [(0, 0, 0, False), (2, 2, 0, False), (0, 0, 0, True)]
    assert trend[4:] == [(3, 1, 0, False), (0, 0, 3, False), (1, 1, 0, False)]


def test_a_form_that_fails_without_its_fields_never_turns_broken(serve, check):
    site = serve({"/": "<form action=search></form>", "/search": Reply(status=500)})
    for _ in range(4):
        checked = check(site.url, "--retries", 0, "--keep", 1)
        let_a_day_pass(checked.out)
    assert (checked.status, checked.findings) == (0, {"search": "unverified server-error"})


def test_three_runs_in_one_day_do_not_make_an_outage_broken(serve, check):
    site = serve({"/": links(serve({"/": Reply(status=500)}).url)})
    assert [check(site.url, "--retries", 0).status for _ in range(4)] == [0] * 4


@pytest.mark.parametrize(
    ("change", "state"),
    [
        ({"/b": Reply(status=404)}, "fixed"),
        ({"/a": "No longer links to b"}, "fixed"),
        ({"/a": Reply(status=500)}, None),
        ({"/b": Reply(status=401)}, None),
        ({"/robots.txt": "User-agent: *\nDisallow: /a"}, None),
    ],
)
def test_a_link_is_fixed_if_its_page_has_gone_but_not_if_the_page_is_only_hidden(serve, check, change, state):
    routes = {"/": links("a"), "/a": links("b"), "/b": links("gone")}
    site = serve(dict(routes))
    check(site.url)
    site.routes |= change
    assert states(check(site.url, "--retries", 0)).get("gone") == state
    site.routes = routes
    assert states(check(site.url))["gone"] == ("new" if state else "still")


def test_a_night_without_the_start_page_fixes_nothing(serve, check):
    site = serve(routes := {"/": links("/gone")})
    check(site.url)
    site.routes = {}
    assert query(check(site.url).out, "state:fixed") == []
    site.routes = routes
    assert check(site.url).link("/gone")["state"] == "still"


def test_a_pull_request_fails_only_on_what_it_broke(check, tmp_path):
    for name, hrefs in {"main": ["old"], "branch": ["old", "fresh"], "copy": ["old"]}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "index.html").write_text(links(*hrefs))
    (tmp_path / "copy/more.html").write_text(links("./old"))
    check("main", out="base")
    assert check("main", "--baseline", "base", "--fail-on", "state:new", out="one").status == 0
    assert states(check("branch", "--baseline", "base", out="two")) == {"old": "still", "fresh": "new"}
    copied = check("copy", "--baseline", "base", "--fail-on", "state:new", "--format", "github", out="three")
    assert (copied.status, re.findall("::error file=([^,]*)", copied.stdout)) == (1, ["copy/more.html"])


def test_a_preview_is_compared_page_by_page_with_the_published_site(serve, check):
    dead = serve({}, "127.0.0.2").url + "gone"
    check(serve({"/": links(dead, "a"), "/a": "Fine"}).url, out="base")
    preview = serve({"/": links(dead, "a"), "/a": links(dead)})
    assert [link["state"] for link in query(check(preview.url, "--baseline", "base").out, "gone")] == ["still", "new"]


def test_another_link_to_a_dead_url_is_new_wherever_that_is_told(serve, check):
    chat, site = serve({"*": "ok"}), serve({"/": links("a", "b"), "/a": links("gone"), "/b": "Fine"})
    check(site.url)
    site.routes["/b"] = links("gone", "gone")
    checked = check(site.url, "--fail-on", "state:new", "--webhook", chat.url)
    assert (checked.status, [link["page"] for link in query(checked.out, "state:new")]) == (1, [site.url + "b"] * 2)
    assert "1 new, 1 still broken, 0 fixed" in checked.stdout and "3 broken" in checked.stdout
    message = json.loads(chat.requests[0].body)
    assert (message["new"], message["still"], message["new_problems"][0]["page"]) == (1, 1, site.url + "b")
    assert (checked.out / "report.html").read_text().count('class="badge new"') == 1
    assert "0 new, 1 still broken, 0 fixed" in check(site.url).stdout


def test_a_link_that_turns_into_a_warning_is_fixed_only_once_it_works(serve, check):
    other = serve({}, "127.0.0.2")
    site = serve({"/": links(href := other.url + "#rye")})
    check(site.url)
    other.routes["/"] = "No anchor"
    warned = check(site.url, "--render", "never")
    assert (warned.findings, states(warned)) == ({href: "warning missing-anchor"}, {})
    other.routes["/"] = "<p id=rye>"
    assert states(check(site.url)) == {href: "fixed"}


def test_a_link_is_new_when_it_is_first_seen_after_its_ignore_has_expired(serve, check, tmp_path):
    site = serve({"/": links("a", "b"), "/a": links("gone#top", "b#nowhere"), "/b": "Fine"})

    def night(until, *options):
        (tmp_path / "linkdiver.toml").write_text(f'[[ignore]]\nurl = "/(gone|b)$"\nreason = "why"\nuntil = {until}')
        return states(check(site.url, *options))

    assert night("2999-01-01") == {"gone#top": "ignored", "b#nowhere": "new"}
    assert night("2020-01-01", "--max-depth", 0) == {}
    assert night("2020-01-01") == {"gone#top": "new", "b#nowhere": "still"}
    assert night("2020-01-01") == {"gone#top": "still", "b#nowhere": "still"}


def test_an_earlier_version_s_records_for_each_fragment_of_a_missing_page_become_one(serve, check):
    site = serve({"/": links("gone#a")})
    with closing(sqlite3.connect(OutputDir(check(site.url).out).files()[0])) as db, db:
        db.execute("UPDATE history SET url = url || '#a'")
    site.routes["/"] = links("gone#b")
    assert states(check(site.url)) == {"gone#b": "still"}


def test_sites_that_share_an_out_keep_their_own_history_and_runs(serve, check):
    one, another = serve({"/": links("gone")}), serve({"/": links("gone")})
    check(one.url)
    assert [states(check(another.url, "--keep", 2))["gone"] for _ in range(3)] == ["new", "still", "still"]
    last = check(one.url)
    assert (states(last)["gone"], len(OutputDir(last.out).files())) == ("still", 4)


def test_ignores_expire_and_stale_ones_are_named_and_owners_are_filled_in(serve, check, tmp_path):
    ignores = {"known": "2999-01-01", "overdue": "2020-01-01", "mended": "2999-01-01"}
    text = "".join(f'[[ignore]]\nurl = "{url}"\nreason = "why"\nuntil = {day}\n' for url, day in ignores.items())
    (tmp_path / "linkdiver.toml").write_text(text + '[owners]\n"." = "web"\n"/api/" = "api"')
    site = serve({"/": links("known", "mended", "api/"), "/api/": links("overdue"), "/mended": "Fine"})
    checked = check(site.url)
    assert states(checked) == {"known": "ignored", "overdue": "new"}
    assert (checked.link("known")["owner"], checked.link("overdue")["owner"]) == ("web", "api")
    for place in (checked.stdout, (checked.out / "report.html").read_text()):
        assert "overdue (why) expired after 2020-01-01" in place
        assert "mended (why) matches nothing" in place
    assert (checked.out / "report.html").read_text().count("Ignored: why (until 2999-01-01)") == 1
    site.routes["/api/"] = "Fine"
    assert check(site.url).status == 0


def test_the_webhook_hears_only_of_change_and_of_partial_runs(serve, check):
    chat, site = serve({"*": "ok"}), serve({"/": links("http://[<!channel>@here")})

    def told():
        chat.requests.clear()
        check(site.url, "--webhook", chat.url + "hook")
        return [json.loads(request.body) for request in chat.requests]

    [message] = told()
    assert (message["new"], message["complete"], "1 new" in message["text"]) == (1, True, True)
    assert not set("<>@") & set(message["text"])
    assert told() == []
    site.routes["/"] = links("/")
    assert told()[0]["fixed"] == 1
    del site.routes["/"]
    assert told()[0]["complete"] is False


def test_a_failing_webhook_is_reported_without_its_secret(serve, check):
    checked = check(serve({"/": links("gone")}).url, "--webhook", serve({}).url + "s4lt")
    said = "linkdiver: webhook (http://…) failed: status 404; the next run will send 1 alert\n"
    assert (checked.status, checked.stderr) == (1, said)
    assert b"s4lt" not in b"".join(file.read_bytes() for file in checked.out.rglob("*.*"))


def test_a_page_that_only_the_sitemap_names_has_not_gone_because_the_sitemap_was_left_out(serve, check):
    site = serve({"/": links("/", "/a"), "/a": links("/gone"), "/orphan": links("/dead")})

    def night(*entries):
        listed = "".join(f"<url><loc>{site.origin}{path}</loc></url>" for path in entries)
        site.routes["/sitemap.xml"] = Reply(f"<urlset>{listed}</urlset>", type="application/xml")
        out = check(site.url, "--min-pages", 1, *["--sitemap", "auto"] * bool(entries)).out
        return {link["href"]: link["state"] for link in query(out, "state:new,still,fixed")}

    assert night("/orphan") == {"/gone": "new", "/dead": "new"}
    check(site.url, "--sitemap", "auto", "--max-pages", 1)
    assert night() == {"/gone": "still"}
    site.routes["/"] = links("/")
    assert night() == {"/gone": "fixed"}
    assert night("/orphan") == {"/dead": "still"}
    assert night("/") == {"/dead": "fixed"}
