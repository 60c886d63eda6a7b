"""What a worker's browser finds out reaches the whole crawl."""

from tests.browser.browsers import needs_browser
from tests.render.sites import cookie_routes, running
from tests.server import Reply, links

pytestmark = needs_browser


def test_a_home_page_with_scripts_in_the_place_of_a_missing_one_is_a_soft_404(serve, cluster, finish):
    site = serve({"*": running("", links("/real", "/gone")), "/real": "Rye", "/robots.txt": Reply(status=404)})
    cluster.worker()
    assert finish(cluster.coordinator(site.url)).findings == {"/real": "ok ok", "/gone": "warning soft-404"}


def test_a_cookie_that_a_script_sets_reaches_every_worker(serve, cluster, finish):
    routes = cookie_routes()
    pages = [f"/{number}" for number in range(30)]
    site = serve(routes | {"/members": links(*pages)} | dict.fromkeys(pages, routes["/members"]))
    cluster.workers(2, "--concurrency", 1)
    assert finish(cluster.coordinator(site.url)).findings == dict.fromkeys(["/members", *pages], "ok ok")


def test_a_worker_renders_the_page_whose_script_could_make_an_anchor(serve, cluster, finish):
    pages = {"/made": running("document.body.id = 'rye-' + 2"), "/idle": running("")}
    site = serve(pages | {"/": links("/made#rye-2", "/idle#rye-2")})
    cluster.worker()
    findings = finish(cluster.coordinator(site.url)).findings
    assert findings == {"/made#rye-2": "ok ok", "/idle#rye-2": "broken missing-anchor"}
    assert (site.hits["/made"], site.hits["/idle"]) == (3, 2)
