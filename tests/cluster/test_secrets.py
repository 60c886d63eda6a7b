from base64 import b64encode

import pytest

from tests.cluster.sites import result
from tests.server import Reply, links

TOKEN, TEAM, SAVED, SESSION, IN_LINK = "token-of-rye", "team-of-oats", "saved-spelt", "session-barley", "link-millet"
LOGIN = b64encode(f"ann:{IN_LINK}".encode()).decode()


@pytest.fixture
def cookies(tmp_path):
    (file := tmp_path / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsaved\t{SAVED}\n")
    return file


def test_secrets_reach_the_site_but_not_redis_the_logs_or_the_run(serve, check, cluster, finish, cookies, tmp_path):
    def needs(*secrets, then="Fine"):
        return lambda request: then if all(each in str(request.headers) for each in secrets) else Reply(status=403)

    other = serve({"/": needs(LOGIN)})
    home = Reply(links("inner", other.url.replace("//", f"//ann:{IN_LINK}@")), headers={"Set-Cookie": f"id={SESSION}"})
    site = serve({"/": needs(TOKEN, TEAM, SAVED, then=home), "/inner": needs(TOKEN, TEAM, SAVED, SESSION)})
    own, env = ("-H", f"X-Team: {TEAM}", "--cookies", cookies), {"TOKEN": TOKEN}
    arguments = site.url, "-H", "Authorization: Bearer ${TOKEN}", *own
    cluster.client.config_set("appendonly", "yes")  # a record of every write
    workers = cluster.workers(2, *own, env=env)
    shared = finish(cluster.coordinator(*arguments, env=env))
    assert set(shared.findings.values()) == {"ok ok"}
    assert result(shared) == result(check(*arguments, env=env))
    assert not any(secret in str(other.requests) for secret in (TOKEN, TEAM))
    for process in (*workers, cluster.server):
        process.stop()
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file() and file != cookies)
    assert b"XADD" in written.upper()
    for secret in (TOKEN, TEAM, SAVED, SESSION, IN_LINK, LOGIN, cluster.PASSWORD):
        assert secret.encode() not in written


def test_a_worker_without_the_secret_says_so_and_leaves_the_run_to_others(serve, cluster, finish):
    site = serve({"/": lambda request: links("/") if request.headers.get("x-key") == TOKEN else Reply(status=403)})
    worker = cluster.worker(env={"TOKEN": "another"})
    coordinator = cluster.coordinator(site.url, "-H", "X-Key: ${TOKEN}", env={"TOKEN": TOKEN})
    message = f"lacks the run's header X-Key for {site.origin}; set TOKEN"
    assert worker.says(message) and coordinator.says(message)
    assert site.requests == []
    cluster.worker(env={"TOKEN": TOKEN})
    assert finish(coordinator).status == 0
