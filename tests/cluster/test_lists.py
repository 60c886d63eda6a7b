from tests.server import links, redirect


def test_workers_check_a_redirect_map_and_crawl_nothing(serve, cluster, finish, tmp_path):
    site = serve({"/new": links("/never-asked"), "/good": redirect("/new", 301), "/stays": "Stays"})
    (file := tmp_path / "map.txt").write_text("/good /new\n/stays /new")
    cluster.workers(1)
    checked = finish(cluster.coordinator("--list", file, "--base-url", site.url))
    assert checked.findings == {"/good": "ok moved", "/stays": "broken wrong-destination"}
    assert "/never-asked" not in site.hits
