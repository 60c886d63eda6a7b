import re
from dataclasses import replace

import msgspec
import pytest

from linkdiver.cluster.options import WorkerOptions
from linkdiver.cluster.plan import Plan
from linkdiver.crawl.opening import shape_of
from linkdiver.errors import InputError
from linkdiver.options.config import load_options

SITE = "https://bakery.test/"


def sent(options):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(Plan.of(options)), type=Plan)


def test_a_worker_gets_the_options_that_shape_a_request():
    given = {"exclude": [re.compile("x", re.I)], "remap": "^a(.) b$1", "strip_param": "sid", "timeout": "2.5"}
    options = load_options({"start": SITE, "no_external": True, "render": "always", "user_agent": "Oven", **given})
    theirs = sent(options).options(WorkerOptions())
    assert (shape_of(theirs), theirs.exclude, theirs.timeout) == (shape_of(options), options.exclude, 2.5)


@pytest.mark.parametrize("allow_private", [False, True])
@pytest.mark.parametrize("trust_start", [False, True])
def test_a_worker_gets_all_that_the_address_rule_is_made_of(allow_private, trust_start):
    options = replace(load_options({"start": SITE}), allow_private=allow_private, trust_start=trust_start)
    theirs = sent(options).options(WorkerOptions())
    assert (theirs.start_urls, theirs.allow_private, theirs.trust_start) == ([SITE], allow_private, trust_start)


def test_a_plan_holds_no_secret_even_unsealed(monkeypatch):
    monkeypatch.setenv("TOKEN", "rye-secret")
    given = {"header": ["X-A: ${TOKEN}", "X-B: oat-secret"], "redis": "redis://:redis-secret@cache.test"}
    options = load_options({"start": "https://ann:url-secret@bakery.test/", **given})
    packed, login = msgspec.msgpack.encode(Plan.of(options)), options.origin_headers[SITE[:-1]]["Authorization"]
    assert b"secret" not in packed and login.encode() not in packed
    own = WorkerOptions(header=(("x-b", "for another site"), ("x-b", "oat-secret"), ("Authorization", login)))
    assert sent(options).options(own).origin_headers == options.origin_headers


def test_a_workers_secrets_go_only_to_runs_that_have_them_too(tmp_path):
    own = WorkerOptions(header=(("X-Key", "ours"),), cookies=tmp_path / "cookies.txt")
    assert not sent(load_options({"start": SITE})).options(own).has_credentials
    with pytest.raises(InputError, match="lacks the run's header X-Key"):
        sent(load_options({"start": SITE, "header": "X-Key: theirs"})).options(own)


@pytest.mark.parametrize("name", ["cookies", "storage_state"])
def test_a_worker_needs_a_file_with_the_same_cookies(tmp_path, name):
    def file(value, blank=""):
        path = tmp_path / f"{value}{len(blank)}.json"
        path.write_text(f'{{"cookies": [{{"name": "id", "value": "{value}", "domain": "bakery.test"}}]}}{blank}')
        return path

    plan = sent(load_options({"start": SITE, name: file("rye")}))
    assert getattr(plan.options(WorkerOptions(**{name: file("rye", "\r\n")})), name) == file("rye", "\r\n")
    for own in ({}, {name: file("oat")}):
        with pytest.raises(InputError, match="lacks the run's --"):
            plan.options(WorkerOptions(**own))
