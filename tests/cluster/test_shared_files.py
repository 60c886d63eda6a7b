from tests.test_published_files import PROBLEMS, problems, routes


def test_workers_read_feeds_manifests_and_pdfs(serve, cluster, finish):
    cluster.worker()
    assert problems(finish(cluster.coordinator(serve(routes()).url))) == PROBLEMS
