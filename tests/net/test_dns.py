"""The address rule, with a resolver of our own. Nothing here opens a connection."""

import asyncio

import pytest

from linkdiver.judging.destination import is_offline
from linkdiver.net.dns import Names
from linkdiver.net.endpoint import Endpoint
from linkdiver.options import Options
from linkdiver.outcome import LOOKUP_FAILED, FetchError, Outcome
from linkdiver.scope import Scope
from linkdiver.verdict import Reason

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
        Outcome(f"https://x.test/{path}", 0, reason=Reason.CONNECTION_FAILED, detail=LOOKUP_FAILED) for path in "ab"
    ]
    outcomes += [Outcome(url, 200) for url in others]
    scope = Scope(Options(start=("https://own.test/",)))
    assert is_offline({outcome.url: outcome for outcome in outcomes}, scope) is offline
