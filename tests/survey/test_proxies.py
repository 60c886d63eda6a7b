"""A survey reads the proxy variables as a check does."""

from linkdiver.survey.results import latest_results, read_results
from tests.browser.browsers import needs_browser
from tests.command import linkdiver
from tests.server import Reply

pytestmark = needs_browser


def survey(folder, sites, **env):
    (folder / "list").write_text("\n".join(site.url for site in sites))
    return linkdiver("survey", "list", cwd=folder, env=env)


def test_all_proxy_serves_every_site_outside_the_ranges_of_no_proxy(serve, tmp_path):
    behind, exempt = serve({"/": "Fine"}), serve({"/": "Fine"}, "127.0.0.2")
    proxy = serve({"*": "Fine"})
    assert survey(tmp_path, [behind, exempt], ALL_PROXY=proxy.url, NO_PROXY="127.0.0.2/31").returncode == 0
    assert (behind.requests, proxy.hits[behind.url]) == ([], 1)
    assert (exempt.hits["/"], proxy.hits[exempt.url]) == (1, 0)


def test_a_proxy_that_asks_for_a_login_is_not_blamed_on_the_site(serve, tmp_path):
    site, locked = serve({}), serve({"*": Reply(status=407)})
    site.url = site.url.replace("http", "https")
    result = survey(tmp_path, [site], https_proxy=locked.url)
    assert (result.returncode, "asks for a login" in result.stderr) == (3, True)
    assert list(read_results(latest_results(tmp_path / "output"))) == []


def test_a_proxy_of_another_kind_is_bad_input_and_nothing_is_written(serve, tmp_path):
    result = survey(tmp_path, [serve({})], ALL_PROXY=serve({}).url.replace("http", "socks5"))
    assert (result.returncode, result.stderr.count("\n"), (tmp_path / "output").exists()) == (2, 1, False)
    assert "the proxy for http is not an http or https URL" in result.stderr
