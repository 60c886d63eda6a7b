"""The #/ and #! routes of a shell are opened within its one rendering."""

import pytest

from tests.browser.browsers import BROWSERS, needs_browser
from tests.render.sites import SHELL, adds, info_of, script
from tests.server import links

ROUTER = """(onhashchange = async () => {
    const reply = await fetch("/views/" + location.hash.replace(/^#!?\\/?|[?#].*/g, ""));
    root.innerHTML = reply.ok ? await reply.text() : "Not found";
})()"""


def app(serve, views, router=ROUTER):
    return serve({"/": SHELL, "/app.js": script(router)} | {f"/views/{name}": view for name, view in views.items()})


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_views_behind_hash_routes_are_checked(serve, check, browser):
    views = {
        "": links("#/menu", "#!about", "/#team", "#/logout", "#/skipped"),
        "menu": '<h2 id="rye">Rye</h2>' + links("#/menu?id=rye", "#/menu#rye", "#/deep", "#/lost", "#!about"),
        "about": '<h2 id="team">Team</h2>',
        "deep": '<img src="/gone.png">',
    }
    site = app(serve, views)
    checked = check(site.url, "--browser", browser, "-H", "X-Token: salt", "--exclude", "skipped", "--timeout", 60)
    broken = [link["href"] for link in checked.links if link["verdict"] == "broken"]
    assert broken == ["/gone.png", site.url + "views/lost"]
    assert [link["href"] for link in checked.links].count("#!about") == 1
    assert (site.hits["/"], site.hits["/views/menu"]) == (2, 1)  # The second request is the canary for the 404s.
    assert not site.hits["/views/logout"] and not site.hits["/views/skipped"]
    assert (checked.status, info_of(checked).gaps, info_of(checked).notes) == (1, [], [])


@needs_browser
@pytest.mark.parametrize("mark", ["", '<div id="swagger-ui">Operations</div>'])
def test_routes_that_show_nothing_new_are_not_all_opened(serve, check, mark):
    site = app(serve, {}, adds(mark + links(*(f"#/{number}" for number in range(500)))))
    checked = check(site.url, "--timeout", 60)
    assert (checked.status, info_of(checked).gaps, len(checked.links)) == (0, [], 501)


@needs_browser
def test_routes_go_on_after_the_time_for_one_page(serve, check):
    chain = """(onhashchange = () => {
        const next = +location.hash.slice(2) + 1;
        setTimeout(() => root.innerHTML = `Part ${next} <a href='${next < 10 ? "#/" + next : "/gone"}'>Next</a>`, 1500)
    })()"""
    checked = check(app(serve, {}, chain).url, "--timeout", 8)
    assert (checked.status, checked.findings["/gone"], info_of(checked).gaps) == (1, "broken not-found", [])


@needs_browser
def test_routes_that_show_the_not_found_view_are_warnings_and_actions_stay_shut(serve, check):
    home = links("#/menu", "#/mneu", "#/orders/7/delete") + '<a href="#/leave" data-confirm="Sure?">x</a>'
    site = app(serve, {"": home, "menu": "Rye"})
    findings = check(site.url, "-H", "Cookie: a=b").findings
    assert (findings["#/menu"], findings["#/mneu"]) == ("ok ok", "warning missing-anchor")
    assert findings["#/orders/7/delete"] == findings["#/leave"] == "skipped action"
    assert not site.hits["/views/leave"] and not site.hits["/views/orders/7/delete"]
    assert not [href for href in findings if "nosuchpage" in href]


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_route_that_leaves_the_app_is_named_and_costs_no_link(serve, check, browser):
    views = {"": links("#/menu", "#/away"), "menu": links("/elsewhere")}
    site = app(
        serve,
        views,
        ROUTER + "; addEventListener('hashchange', () => location.hash == '#/away' && (location = '/out'))",
    )
    site.routes |= {"/elsewhere": "Fine", "/out": links("/not-ours")}
    checked = check(site.url, "--browser", browser)
    assert set(checked.findings) == {"/app.js", "#/menu", "#/away", "/elsewhere"}
    assert checked.status == 3 and site.url + "#/away" in checked.stderr


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_app_that_reads_its_hash_only_as_it_loads_is_loaded_again(serve, check, browser):
    views = {"": links("#/menu", "#/about"), "menu": '<img src="/rye.png">', "about": links("/gone")}
    site = app(serve, views, ROUTER.replace("onhashchange = ", ""))
    checked = check(site.url, "--browser", browser, "--timeout", 60)
    assert checked.findings["/rye.png"] == checked.findings["/gone"] == "broken not-found"
    assert (site.hits["/"], info_of(checked).gaps) == (2, [])  # The second request is the canary for the 404.
