"""A made-up alert, to try the receivers with."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from linkdiver.alerts.delivery import Delivery
from linkdiver.alerts.news import heading_of
from linkdiver.alerts.receivers import Receiver, receivers_of
from linkdiver.model import Reason
from linkdiver.options.addresses import Service
from linkdiver.options.check import Options
from linkdiver.store.outbox import Entry, Mailbox, Unsent
from linkdiver.store.output_dir import id_at
from linkdiver.store.run import RunInfo
from linkdiver.version import VERSION

SITE = "https://sample.invalid/"
ENTRY = Entry(SITE + "sourdogh", Reason.NOT_FOUND.value, SITE, f"{SITE} line 12", 1, "Sourdough", SITE + "sourdough")
REMARK = "This is a test. Nothing was checked, and the problem below is made up."
REPORT = b"<!doctype html><title>linkdiver</title><p>In a real alert, this file is the report.</p>"


def send_samples(sites: list[Options]) -> Iterator[tuple[str, str | None]]:
    """Names each receiver, with why its sample did not arrive, or None. One that many sites share gets one sample."""
    now = datetime.now(UTC)
    info = RunInfo(id_at(now), [SITE], now.isoformat(timespec="seconds"), VERSION)
    mailboxes: dict[Receiver, Mailbox] = {}
    for options in sites:
        for receiver in receivers_of(options):
            if not any((each.address.url, each.owner) == (receiver.address.url, receiver.owner) for each in mailboxes):
                receiver = replace(receiver, name=" ".join(filter(None, (options.site, receiver.name))))
                alert = heading_of(options, info, receiver.owner, [])
                alert.site = f"a test of {options.site}" if options.site else "a test"
                alert.new, alert.new_entries, alert.remarks = 1, [ENTRY], [REMARK]
                mailboxes[receiver] = Mailbox(unsent=[Unsent(alert, time.time())])
    delivery = Delivery(info.id, report_for=lambda each, _: REPORT if each.address.service is Service.MAIL else None)
    failures = delivery.deliver(mailboxes)
    return ((receiver.name, failures.get(receiver)) for receiver in mailboxes)
