import pytest

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.version import DEFAULT_USER_AGENT
from linkdiver.web.access import Access
from linkdiver.web.runs.request_options import FOR_A_SITE, options_of
from tests.command import linkdiver
from tests.server import links
from tests.web.app import serving
from tests.web.screens import PHONE, button

TOKEN = "sixteen-letters-or-more"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def exposed(tmp_path_factory):
    """As behind a proxy, so it is treated as open to other machines although it listens on loopback."""
    with serving(tmp_path_factory.mktemp("exposed"), "--allow-host", "links.test", LINKDIVER_TOKEN=TOKEN) as app:
        yield app


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "links.test"])
def test_listening_beyond_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="needs --token"):
        Access(host)
    assert not Access(host, TOKEN).confine(Options()).trust_start


def test_a_short_token_is_refused():
    result = linkdiver("serve", "--token", "1234")
    assert (result.returncode, "16 or more" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9", 200),
        ("[::1]", 200),
        ("rebound.test", 421),
        ("localhost.a.test", 421),
        ("0.0.0.0", 421),
        ("", 421),
    ],
)
def test_a_foreign_host_is_refused(app, host, status):
    assert app.get("/", {"Host": host}).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Referer": "https://other.test/"},
        {"User-Agent": DEFAULT_USER_AGENT},
    ],
)
def test_another_site_starts_nothing(app, serve, headers):
    site = serve({"/": "<p>Fine"})
    assert app.post("/api/runs", headers, url=site.url).status == 403
    assert app.post("/api/runs/1/cancel", headers).status == 403
    assert app.get("/sitemap", headers, site=site.url, workers=1).status == 403
    assert site.requests == []


def test_a_real_page_of_another_site_starts_nothing(app, serve, tab):
    site = serve({"/": "<p>Fine"})
    other = serve({"/": f'<a rel=noreferrer href="{app.origin}/sitemap?workers=1&site={site.url}">go</a>'})
    page = tab(other.url)
    with page.expect_navigation() as navigation:
        page.click("a")
    assert (navigation.value.status, site.requests) == (403, [])


def test_a_cookie_alone_does_not_show_where_a_request_comes_from():
    access, host = Access("0.0.0.0", TOKEN), {"host": "192.0.2.7:8000"}
    assert access.knows(host["host"])
    assert not access.may_act(host)
    assert access.may_act(host | {"origin": "http://192.0.2.7:8000"})


@pytest.mark.parametrize(
    ("options", "error"),
    [
        *(
            ({name: "x"}, f"a request cannot set '{name}'")
            for name in "start out config cookies storage_state baseline webhook allow_private remap".split()  # noqa: SIM905
        ),
        ({"header": ["X-Key: ${HOME}"]}, "cannot read the server's environment"),
        ({"User-Agent": "${HOME}"}, "cannot read the server's environment"),
        ({"url": "file:///tmp"}, "is not an http or https URL"),
        ({"sitemap": "file:///tmp"}, "is not an http or https URL"),
        ({"max_page": 1}, "did you mean 'max_pages'?"),
    ],
)
def test_a_request_names_nothing_on_the_server(app, serve, options, error):
    answer = app.post("/api/runs", **{"url": serve({}).url} | options)
    assert (answer.status, error in answer.json["error"]) == (400, True)


@pytest.mark.parametrize("path", ["/tmp", "./site", "..", "~"])
def test_a_path_is_no_url(path):
    with pytest.raises(InputError, match="cannot name a folder"):
        options_of({"url": path}, FOR_A_SITE)


@pytest.mark.parametrize("path", ["/api/runs/*", "/api/runs/..%2Fx", "/static/..%2Fserver.py", "/runs/1/base"])
def test_a_path_reaches_no_file(app, path):
    assert app.get(path).status == 404


def test_the_configuration_file_is_not_for_requests(app, serve):
    site = serve({"/": links("/gone")})
    (app.folder / "linkdiver.toml").write_text(f'header = ["X-Key: hush"]\nwebhook = "{site.url}hook"')
    app.run(url=site.url)
    app.run("/api/dives", url=site.url, render="never")
    assert site.hits["/"] == 3, "for the check, as its canary, and for the dive"
    assert not any("x-key" in request.headers or request.method == "POST" for request in site.requests)


@pytest.mark.parametrize("path", ["/", "/api/runs", "/static/app.css", "/nowhere"])
def test_every_reply_has_a_strict_policy(app, path):
    policy = app.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy


def test_an_exposed_server_answers_only_to_its_token(exposed):
    for path in ("/", "/api/runs", "/sitemap", "/runs/1/explorer"):
        assert exposed.get(path).status == exposed.get(path, {"Authorization": "Bearer é"}).status == 401
    assert exposed.get("/api/runs", BEARER | {"Host": "links.test"}).status == 200


def test_signing_in_leads_to_the_page_that_was_asked_for(exposed, tab, expect):
    page = tab(exposed.address)
    for token, result in ("wrong", "[role=alert]:visible"), (TOKEN, "#check"):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator(result)).to_be_visible()
    assert TOKEN not in str(page.context.cookies())


def sign_in(page):
    page.get_by_label("Token").fill(TOKEN)
    button(page, "Sign in").click()


def test_a_lapsed_sign_in_is_renewed_in_place_and_each_server_has_its_own(exposed, tmp_path, held, tab, expect):
    page = tab(exposed.address, **PHONE)
    sign_in(page)
    expect(page.locator("#check")).to_be_visible()
    with serving(tmp_path, "--token", TOKEN) as app:
        run = app.post("/api/runs", BEARER, url=held.url, timeout=600).json["id"]
        page.goto(f"{app.origin}/runs/{run}")
        sign_in(page)
        expect(page.locator("#dead .line")).to_have_count(1)
        page.context.clear_cookies(name=f"linkdiver-session-{app.host.split(':')[1]}")
        expect(page.get_by_role("dialog")).to_contain_text("Sign in again")
        sign_in(page)
        held.released.set()
        expect(page.locator("h1")).to_have_text("1 thing to fix")

        for view in ("", "/explorer", "/graph", "/changes"):
            page.goto(f"{app.origin}/runs/{run}{view}")
            for entry in page.locator(".app-bar :is(a, button), .bar nav a").all():
                expect(entry).to_be_in_viewport(ratio=1)
            expect(page.locator(".app-bar :is(a, button)")).to_have_count(8)

        button(page, "Sign out").click()
        expect(page.locator("h1")).to_have_text("Sign in")
        page.goto(f"{app.origin}/api/runs/{run}/report.xlsx")
        with page.expect_download():
            sign_in(page)
        expect(page.locator("h1")).to_have_text("Signed in")

        for _ in range(3):
            app.run(f"/api/runs/{run}/refresh", BEARER)
        page.goto(f"{app.origin}/runs/{run}")
        expect(page.locator("h1")).to_have_text("This run has been deleted")
        expect(button(page, "Sign out")).to_be_visible()
    page.goto(exposed.address)
    expect(page.locator("#check")).to_be_visible()


def test_an_exposed_server_crawls_no_private_address(exposed, serve):
    site = serve({"/": "<p>Private"})
    for path, url in ("/api/runs", site.url), ("/api/dives", f"http://localhost:{site.port}/"):
        assert "private" in exposed.run(path, BEARER, url=url)["result"]["gaps"][0]
    rows = f"{site.url}a\n{site.url}b\nhttp://localhost:{site.port}/c"
    assert "private" in exposed.run("/api/lists", BEARER, text=rows)["result"]["gaps"][0]
    assert exposed.get("/sitemap", BEARER, site=site.url, workers=1).status == 500
    assert site.requests == []


def test_an_exposed_server_can_be_told_to_crawl_them(tmp_path, serve):
    with serving(tmp_path, "--allow-host", "links.test", "--token", TOKEN, "--allow-private") as app:
        assert app.run(headers=BEARER, url=serve({"/": "<p>Private"}).url)["result"]["pages"] == 1
