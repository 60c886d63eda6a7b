"""What a worker's browser finds out reaches the whole crawl."""

from tests.browser.browsers import needs_browser
from tests.render.sites import running
from tests.server import Reply, links

pytestmark = needs_browser


def test_a_home_page_with_scripts_in_the_place_of_a_missing_one_is_a_soft_404(serve, cluster, finish):
    site = serve({"*": running("", links("/real", "/gone")), "/real": "Rye", "/robots.txt": Reply(status=404)})
    cluster.worker()
    assert finish(cluster.coordinator(site.url)).findings == {"/real": "ok ok", "/gone": "warning soft-404"}
