"""Look-ups and the address rule, with a resolver of our own. Nothing here leaves loopback."""

import asyncio
import errno
import socket

import pytest

from linkdiver.crawl.scope import Scope
from linkdiver.judging.destination import is_offline
from linkdiver.judging.gaps import note_unverified
from linkdiver.model.coverage import Coverage
from linkdiver.model.outcome import Detail, FetchError, Outcome
from linkdiver.model.verdict import Reason
from linkdiver.net.dialer import Route, explain
from linkdiver.net.dns import Names
from linkdiver.net.endpoint import Endpoint
from linkdiver.options.check import Options
from tests.server import links

ZONE = {
    "public.test": ["8.8.8.8"],
    "intranet.test": ["10.0.0.5"],
    "both.test": ["127.0.0.1", "8.8.4.4"],
    "cloud.test": ["169.254.0.9"],
}


def permitted(start, url, allow_private=False):
    names = Names([start], allow_private, ZONE.__getitem__)
    try:
        return asyncio.run(names.permitted(Endpoint.of(url).hostname))
    except FetchError as error:
        return error.reason


@pytest.mark.parametrize(
    "host",
    [
        "intranet.test",
        "cloud.test",
        "localhost",
        "a.localhost.",
        "0x7f.1",
        "2130706433",
        "0",
        "100.64.0.1",
        "[::1]",
        "[::ffff:a00:1]",
        "[64:ff9b::a00:1]",
        "[fd00::1]",
    ],
)
def test_a_public_site_cannot_send_us_to_a_private_address(host):
    assert permitted("public.test", f"http://{host}/") is Reason.PRIVATE_ADDRESS


def test_only_the_permitted_addresses_of_a_name_are_used():
    assert permitted("public.test", "http://both.test/") == ["8.8.4.4"]


@pytest.mark.parametrize(
    ("start", "allow_private"), [("intranet.test", False), ("127.0.0.1", False), ("public.test", True)]
)
def test_private_addresses_can_be_opened_but_link_local_ones_stay_shut(start, allow_private):
    assert permitted(start, "http://192.168.0.1/", allow_private) == ["192.168.0.1"]
    assert permitted(start, "http://cloud.test/", allow_private) is Reason.PRIVATE_ADDRESS


def test_a_start_url_on_a_link_local_address_opens_those():
    assert permitted("cloud.test", "http://169.254.0.10/") == ["169.254.0.10"]


def test_a_name_cannot_change_its_answer_during_the_run():
    answers = iter([["8.8.8.8"], ["10.0.0.5"]])
    names = Names(["rebind.test"], False, lambda hostname: next(answers))

    async def twice():
        return [await names.permitted("rebind.test") for _ in range(2)]

    assert asyncio.run(twice()) == [["8.8.8.8"]] * 2


@pytest.mark.parametrize(
    ("failed", "others", "offline"),
    [
        (5, [], True),
        (4, [], False),
        (5, ["https://alive.test/"], False),
        (5, ["https://own.test/", "http://127.0.0.2/"], True),
    ],
)
def test_the_machine_is_offline_if_five_names_failed_and_none_resolved(failed, others, offline):
    outcomes = [Outcome(f"https://{number}.test/", 0, reason=Reason.NO_SUCH_HOST) for number in range(failed - 1)]
    outcomes += [
        Outcome(f"https://x.test/{path}", 0, reason=Reason.CONNECTION_FAILED, detail=Detail.LOOKUP_FAILED)
        for path in "ab"
    ]
    outcomes += [Outcome(url, 200) for url in others]
    scope = Scope(Options(start=("https://own.test/",)))
    assert is_offline({outcome.url: outcome for outcome in outcomes}, scope) is offline


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (socket.gaierror(socket.EAI_NONAME, ""), Reason.NO_SUCH_HOST),
        (socket.gaierror(socket.EAI_AGAIN, ""), Reason.CONNECTION_FAILED),
        (OSError(errno.EMFILE, ""), Reason.OFFLINE),
    ],
)
def test_only_no_such_name_is_final(monkeypatch, error, reason):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(FetchError) as raised:
        asyncio.run(Names([], False).addresses("a.test"))
    assert raised.value.reason is reason


@pytest.mark.parametrize(("names", "finding", "status"), [(4, "broken no-such-host", 1), (5, "unverified offline", 3)])
def test_names_that_do_not_resolve_are_broken_unless_none_does(serve, check, names, finding, status):
    # A label this long fits in no DNS query, so none is sent.
    checked = check(serve({"/": links(*(f"http://{'x' * 64}.{number}.test/" for number in range(names)))}).url)
    assert (set(checked.findings.values()), checked.status) == ({finding}, status)


@pytest.mark.parametrize(
    ("number", "addresses", "host", "is_ours", "is_gap"),
    [
        (errno.EMFILE, ["192.0.2.1"], "other.test", True, True),
        (errno.ENETUNREACH, ["2001:db8::1"], "other.test", True, False),
        (errno.ENETUNREACH, ["2001:db8::1"], "own.test", True, True),
        (errno.ENETUNREACH, ["2001:db8::1", "192.0.2.1"], "other.test", False, False),
    ],
)
def test_trouble_on_this_machine_is_not_the_fault_of_the_host(number, addresses, host, is_ours, is_gap):
    route = Route(Endpoint.of(url := f"https://{host}/"), None)
    route.addresses = addresses
    error = explain(OSError(number, ""), route)
    assert isinstance(error, FetchError) is is_ours
    if is_ours:
        outcome = Outcome(url, 0, verdict=error.reason.own, reason=error.reason, detail=error.detail)
        assert error.reason is Reason.OFFLINE
        note_unverified(coverage := Coverage(), {url: outcome}, Scope(Options(start=("https://own.test/",))))
        assert coverage.is_complete is not is_gap
