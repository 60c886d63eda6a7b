from tests.server import links


def test_workers_send_the_referer(serve, cluster, finish):
    other = serve({"*": "Fine"})
    site = serve({"/": links(other.url + "told") + f"<a href={other.url}untold rel=noreferrer>"})
    cluster.worker()
    finish(cluster.coordinator(site.url))
    assert {each.target: each.headers.get("referer") for each in other.requests} == {"/told": site.url, "/untold": None}
