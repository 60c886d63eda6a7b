"""`linkdiver check --list` against real servers."""

import subprocess

import pytest

import linkdiver
from linkdiver.errors import InputError
from linkdiver.web.runs.orders import Order
from linkdiver.web.runs.request_options import FOR_A_SITE, options_of
from tests import command
from tests.server import Reply, links, redirect

LOGIN = '<title>Sign in</title><form><input type="password"></form>'


def titled(title, *hrefs):
    return f"<title>{title} | Bakery</title><h1>{title}</h1>{links(*hrefs)}"


def by_line(checked):
    return {link["line"]: f"{link['verdict']} {link['reason']}" for link in checked.links}


def test_each_row_of_a_map_is_judged_by_where_it_arrives(serve, check, tmp_path):
    moves = {"/good": "/new", "/home": "/", "/far": "/good", "/dir": "/dir/", "/slash": "/dir/", "/dead": "/gone"}
    moves |= {"/q?a=1": "/new?a=1", "/part": "/new#top2", "/accent": "/caf%c3%a9", "/emptied": "/home"}
    site = serve(
        {path: redirect(to, 301) for path, to in moves.items()}
        | {
            path: titled(path, "/never-asked") + '<p id="top2">'
            for path in ("/", "/new", "/new?a=1", "/dir/", "/stays")
        }
        | {"/caf%c3%a9": titled("Café"), "/temporary": redirect("/new")}
        | {"/stub": '<meta http-equiv="refresh" content="0; url=/new">'}
    )
    rows = {
        "/good,/new,": "ok moved",
        "/good,/stays,": "broken wrong-destination",
        "/home,/new,": "broken wrong-destination",
        "/emptied,/home,": "broken wrong-destination",
        "/stays,/new,": "broken wrong-destination",
        "/stays,/stays,": "ok ok",
        "/temporary,/new,301": "warning temporary-redirect",
        "/temporary,/new,302": "ok redirected",
        "/far,/new,": "warning redirect-chain",
        "/slash,/dir,": "ok moved",
        "/q?a=1,/new,": "ok moved",
        "/part,/new#top2,": "ok moved",
        "/good,/new#top2,": "broken wrong-destination",
        "/accent,/café,": "ok moved",
        "/stub,/new,": "ok moved",
        "/dead,/gone,": "broken not-found",
        "/emptied,,": "warning lands-on-home",
        "/new#top2,,": "ok ok",
        "/new#nowhere,,": "broken missing-anchor",
        "htp://a.test/,,": "broken bad-scheme",
    }
    (tmp_path / "map.csv").write_text("\n".join(["Old,New,Status", *rows]))
    checked = check("--list", "map.csv", "--base-url", site.url)
    assert (checked.status, by_line(checked)) == (1, dict(enumerate(rows.values(), 2)))
    assert {link["file"] for link in checked.links} == {"map.csv"}
    assert "/never-asked" not in site.hits
    assert f"it ends at {site.url}new" in checked.stdout
    assert "Expected" in (checked.out / "report.html").read_text()


def test_history_follows_a_list_whose_rows_change(serve, check, tmp_path):
    site = serve({"/new": Reply(titled("New", "/never-asked"), headers={"ETag": '"1"'})})
    site.routes["/same"] = lambda request: Reply("", 304) if "if-none-match" in request.headers else site.routes["/new"]
    (tmp_path / "map.txt").write_text("/a /new\n/b /new\n/c /new\n/same /same")
    check("--list", "map.txt", "--base-url", site.url)
    site.routes["/a"] = redirect("/new", 301)
    (tmp_path / "map.txt").write_text("/d /new\n/a /new\n/b /new\n/same /same")
    second = check("--list", "map.txt", "--base-url", site.url)
    states = {link["href"]: link["state"] for link in second.links + command.query(second.out, "state:fixed")}
    assert states == {"/a": "fixed", "/b": "still", "/c": "fixed", "/d": "new", "/same": None}
    assert "if-none-match" in [each for each in site.requests if each.target == "/same"][-1].headers
    assert "/never-asked" not in site.hits


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({"*": Reply("", 401)}, "needs-login"),
        ({"*": redirect("/login"), "/login": LOGIN, "/robots.txt": Reply("", 404)}, "needs-login"),
        ({"/a": LOGIN, "/b": LOGIN}, "needs-login"),
        ({"/robots.txt": Reply("User-agent: *\nDisallow: /", type="text/plain")}, "--ignore-robots"),
    ],
)
def test_a_list_that_was_kept_out_is_not_green(serve, check, tmp_path, routes, cause):
    (tmp_path / "map.txt").write_text("/a /new\n/b")
    checked = check("--list", "map.txt", "--base-url", serve(routes).url)
    assert checked.status == 3
    assert "2 listed URLs" in checked.stderr and cause in checked.stderr


def test_other_hosts_get_one_request_and_no_password(serve, check, tmp_path):
    other = serve({"/x": titled("X", "/never-asked"), "/busy": Reply("", 403)})
    site = serve({"/a": titled("A"), "/b": titled("B"), "/away": redirect(other.url + "x", 301)})
    (tmp_path / "list.txt").write_text(f"/a\n/b\n/away\n{other.url}x\n{other.url}busy")
    checked = check("--list", "list.txt", "--base-url", site.url.replace("//", "//ann:Zk3pQ9vTx7Lm@"))
    assert (checked.status, by_line(checked)[5]) == (0, "unverified forbidden")
    assert all("authorization" in request.headers for request in site.requests)
    assert not any("authorization" in request.headers for request in other.requests)
    assert other.hits["/x"] == 1 and set(other.hits) == {"/x", "/busy"}
    assert not any(b"Zk3pQ9vTx7Lm" in file.read_bytes() for file in checked.out.rglob("*.*"))


def test_an_old_site_s_lost_pages_get_successors_that_work_as_a_map(serve, check):
    pdf = Reply("%PDF-1.4", type="application/octet-stream")
    old = {"/jobs": titled("Jobs"), "/rye.php": titled("Rye"), "/news": titled("News"), "/stays": titled("Stays")}
    old |= {"/files/menu.pdf": pdf}
    check(serve({"/": titled("Welcome", *old, "/was-broken"), **old}).url, out="old")
    new = {"/careers": titled("Jobs"), "/shop/rye": titled("Our rye"), "/media/menu.pdf": pdf, "/stay": titled("Hotel")}
    site = serve({"/": titled("Welcome", *new, "/dead"), **new, "/stays": old["/stays"], "/news": redirect("/", 301)})
    checked = check("--list", "old", "--base-url", site.url)
    assert {link["href"]: (link["reason"], link["suggestion"]) for link in checked.links} == {
        "/": ("ok", None),
        "/stays": ("ok", None),
        "/news": ("lands-on-home", None),
        "/jobs": ("not-found", site.url + "careers"),
        "/rye.php": ("not-found", site.url + "shop/rye"),
        "/files/menu.pdf": ("not-found", site.url + "media/menu.pdf"),
    }
    moves = {"/jobs": "/careers", "/rye.php": "/shop/rye", "/files/menu.pdf": "/media/menu.pdf"}
    site.routes |= {path: redirect(to, 301) for path, to in moves.items()}
    assert check("--list", "out/successors.csv", "--base-url", site.url).findings == dict.fromkeys(moves, "ok moved")
    assert "another --out" in check("--list", "old", out="old").stderr


def test_a_list_comes_by_pipe_spider_or_library_but_not_from_the_web(serve, tmp_path):
    site = serve({"/a": titled("A")})
    (file := tmp_path / "list.txt").write_text(f"{site.url}a\n{site.url}gone")
    piped = [*command.LINKDIVER, "check", "--list", "-", "--no-store"]
    result = subprocess.run(
        piped, input=file.read_bytes(), capture_output=True, cwd=tmp_path, env=command.environment()
    )
    assert result.returncode == 1 and b":2" in result.stdout
    command.scrapy("crawl", "site", "-a", f"list={file}", "-a", f"out={tmp_path / 'spider'}", cwd=command.ROOT)
    assert [link["line"] for link in command.query(tmp_path / "spider", "verdict:broken")] == [2]
    run = linkdiver.check(list=file, out=tmp_path / "library")
    assert [link.line for link in run.query("verdict:broken")] == [2]
    with pytest.raises(InputError, match="cannot set 'list'"):
        options_of({"url": site.url, "list": str(file)}, FOR_A_SITE)
    with pytest.raises(InputError, match="list was not uploaded here"):
        Order.like(run.info)


def test_a_site_that_answers_200_to_everything_does_not_pass_for_whole(serve, check, tmp_path):
    site = serve({"*": titled("Sorry"), "/": titled("Home"), "/a": titled("A"), "/robots.txt": Reply("", 404)})
    (tmp_path / "list.txt").write_text(f"{site.url}a\n{site.url.replace('//', '//ann:Zk3pQ9vTx7Lm@')}gone")
    checked = check("--list", "list.txt")
    assert checked.findings == {site.url + "a": "ok ok", site.url + "gone": "warning soft-404"}
    assert {each.target for each in site.requests if "authorization" in each.headers} == {"/gone"}


def test_a_built_folder_s_run_is_a_list_too(serve, check, build):
    folder = build({"index.html": titled("Home", "shop/", "https://b.test/"), "shop/index.html": "", "alone.html": ""})
    check(folder, "--no-external", out="old")
    assert "pass --base-url" in check("--list", "old").stderr
    site = serve({"/": titled("Home"), "/shop/": titled("Shop")})
    checked = check("--list", "old", "--base-url", site.url)
    assert checked.findings == {"/": "ok ok", "/shop/": "ok ok", "/alone.html": "broken not-found"}
