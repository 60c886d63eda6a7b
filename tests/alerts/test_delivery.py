"""Retries, Retry-After and the limits of waiting, for plain webhooks and for Apprise alike."""

import re
import socket
import threading
import time
from email.utils import formatdate

import pytest

from linkdiver.alerts import delivery, webhook
from linkdiver.alerts.delivery import Delivery
from linkdiver.alerts.receivers import Receiver
from linkdiver.options import addresses
from linkdiver.store.outbox import Alert, Mailbox, Unsent
from tests.cluster.processes import eventually
from tests.server import Reply, redirect

DAY = 86400


def receiver_at(url, scheme="http"):
    read = addresses.webhook if scheme == "http" else addresses.notify
    return Receiver(read(url.replace("http", scheme, 1)), url, url)


def mailbox_with(*sites):
    return Mailbox(unsent=[Unsent(Alert(site, [], "1", "", new=1), 0) for site in sites])


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(delivery, "PAUSES", (0.01, 0.01))


@pytest.fixture(params=["http", "json"])
def deliver(request):
    def to(server, mailbox, **options):
        receiver = receiver_at(server.url + "s4lt", request.param)
        return Delivery("1", **options).deliver({receiver: mailbox}).get(receiver)

    return to


def test_passing_trouble_is_retried_and_nothing_is_logged(serve, deliver, caplog):
    caplog.set_level("DEBUG")
    server = serve({"*": lambda request: [None, Reply(status=502), "ok"][request.count - 1]})
    assert (deliver(server, mailbox := mailbox_with("a")), mailbox.unsent, len(server.requests)) == (None, [], 3)
    assert "s4lt" not in caplog.text


@pytest.mark.parametrize(("reply", "tries"), [(Reply(status=500), 3), (Reply(status=403), 1), (redirect("/fine"), 1)])
def test_a_failing_receiver_is_asked_about_its_oldest_alert_alone(serve, deliver, reply, tries):
    server = serve({"/s4lt": reply, "/fine": "ok"})
    assert deliver(server, mailbox := mailbox_with("a", "b")) == f"status {reply.status}"
    assert (len(mailbox.unsent), server.hits["/s4lt"]) == (2, tries)


def test_an_alert_that_is_refused_holds_up_no_other(serve, deliver):
    server = serve({"*": lambda request: Reply(status=400 if b"rye" in request.body else 200)})
    assert deliver(server, mailbox := mailbox_with("rye", "wheat")) == "status 400"
    assert [each.alert.site for each in mailbox.unsent] == ["rye"]


def test_alerts_keep_their_order_unless_a_later_one_has_passed_them(serve, deliver):
    refused = [b"rye", b"wheat"]
    server = serve({"*": lambda request: Reply(status=400 if any(map(request.body.__contains__, refused)) else 200)})
    mailbox = mailbox_with("rye", "wheat")

    def night(*sites):
        server.requests.clear()
        mailbox.unsent += mailbox_with(*sites).unsent
        deliver(server, mailbox)
        return [re.search(rb"rye|wheat|oats|spelt", request.body)[0].decode() for request in server.requests]

    assert night() == ["rye", "wheat"]
    refused.remove(b"wheat")
    assert night("oats") == ["rye", "wheat", "oats"]
    assert night("spelt") == ["spelt", "rye"]


def test_a_receiver_that_always_answers_too_late_still_gets_each_alert(serve, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 0.5)
    release, mailbox = threading.Event(), mailbox_with("rye", "wheat")
    server = serve({"*": lambda _: release.wait() and "ok"})
    for _night in range(2):
        Delivery("1").deliver({receiver_at(server.url): mailbox})
    release.set()
    eventually(lambda: len(server.requests) == 2)
    assert [b"wheat" in request.body for request in server.requests] == [False, True]


def test_a_short_retry_after_is_waited_for(serve, deliver):
    times = []

    def throttle(request):
        times.append(time.monotonic())
        return Reply(status=429, headers={"Retry-After": "0.4"}) if request.count == 1 else "ok"

    assert deliver(serve({"*": throttle}), mailbox_with("a")) is None
    assert times[1] - times[0] >= 0.39


@pytest.mark.parametrize("as_date", [False, True])
def test_a_long_retry_after_holds_for_later_runs(serve, deliver, as_date):
    header = formatdate(time.time() + 2 * DAY, usegmt=True) if as_date else 2 * DAY
    server, mailbox = serve({"*": Reply(status=503, headers={"Retry-After": header})}), mailbox_with("a")
    assert "wait until" in deliver(server, mailbox)
    server.routes["*"] = "ok"
    assert "wait until" in deliver(server, mailbox, clock=lambda: time.time() + DAY)
    assert len(server.requests) == 1
    assert deliver(server, mailbox, clock=lambda: time.time() + 2 * DAY + 1) is None


def test_matrix_s_own_way_to_ask_for_a_wait_is_honoured(serve):
    server = serve({"*": Reply('{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 500000}', 429)})
    receiver = receiver_at(f"http://:s4lt@127.0.0.1:{server.port}/!room:a.test", "matrix")
    assert "wait until" in Delivery("1").deliver({receiver: mailbox_with("a")})[receiver]
    assert len(server.requests) == 1


def test_receivers_that_are_dead_or_never_finish_hold_up_nobody(serve, monkeypatch):
    monkeypatch.setattr(webhook, "TIMEOUT_SECONDS", 600)
    release, sound, saves = threading.Event(), serve({"*": "ok"}), []
    stalling = serve({"*": lambda _: release.wait() and "ok"})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = stalling.url, f"http://127.0.0.1:{closed.getsockname()[1]}/", sound.url
        mailboxes = {receiver_at(url): mailbox_with("a") for url in urls}
        monkeypatch.setattr(delivery, "PATIENCE_SECONDS", 1.5)
        monkeypatch.setattr(delivery, "LAST_TRY_SECONDS", 0.5)
        failures = Delivery("1", save=lambda: saves.append(1)).deliver(mailboxes)
    release.set()
    assert list(failures.values()) == ["no answer in time", "Connection refused"]
    assert [len(mailbox.unsent) for mailbox in mailboxes.values()] == [1, 1, 0] and saves
