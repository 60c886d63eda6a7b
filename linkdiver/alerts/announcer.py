"""Takes a run's alerts from its judged links to their receivers, by way of the outbox."""

import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from io import BytesIO
from pkgutil import resolve_name

from linkdiver.alerts.delivery import Delivery
from linkdiver.alerts.news import News, heading_of, news_of, site_digest
from linkdiver.alerts.receivers import Receiver, receivers_of
from linkdiver.alerts.unheard import add_alert
from linkdiver.errors import InputError
from linkdiver.model import Cause, counted
from linkdiver.model.printable import printable
from linkdiver.options.addresses import Service
from linkdiver.options.check import Options
from linkdiver.store.outbox import Alert, Mailbox, Outbox
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.owners_part import owners_part
from linkdiver.store.run import Run, RunInfo

logger = logging.getLogger(__name__)

KEPT_DAYS = 90
LARGEST_ATTACHMENT = 10_000_000
NOT_STORED = "NOT_STORED"  # This stands for the cause of a run that could not be judged and stored.


class Announcer:
    """`previous` is the run that this one is compared with. The caller holds the lock of OUT."""

    def __init__(
        self, options: Options, info: RunInfo, previous: Run | None, clock: Callable[[], float] = time.time
    ) -> None:
        self._options, self._info, self._clock = options, info, clock
        self._previous = previous.info if previous else None
        self._outbox = Outbox(options.out, options.baseline)
        self._mailboxes = self._open_mailboxes(receivers_of(options))

    def _open_mailboxes(self, receivers: list[Receiver]) -> dict[Receiver, Mailbox]:
        known, now = self._outbox.mailboxes, self._clock()
        last_run = max((box.last_configured for box in known.values()), default=0)
        keys = {each.key for each in receivers}
        replaced = [box for key, box in known.items() if key not in keys and box.last_configured == last_run]
        for each in receivers:
            known[each.key] = known.get(each.key) or self._first_mailbox(each, replaced)
            known[each.key].last_configured = now
        return {each: known[each.key] for each in receivers}

    def _first_mailbox(self, receiver: Receiver, replaced: list[Mailbox]) -> Mailbox:
        """Whoever corrects an address that failed expects what was waiting for it."""

        def is_for_it(alert: Alert) -> bool:
            is_of_site = self._options.site or alert.start == self._info.start
            return bool(is_of_site) and (alert.owner or "").casefold() == (receiver.owner or "").casefold()

        for box in replaced:
            if waiting := [each for each in box.unsent if each.has_news and is_for_it(each.alert)]:
                return Mailbox(dict(box.told), [replace(each, goes_last=False) for each in waiting])
        return Mailbox()

    def store(self, run: Run) -> None:
        """Puts the run's alerts in the outbox. Raises OSError."""
        self.store_news(cache(partial(news_of, run, self._options, previous=self._previous)))

    def store_news(self, news_for: Callable[[str | None], News]) -> None:
        for receiver, mailbox in self._mailboxes.items():
            add_alert(mailbox, news_for(receiver.owner), receiver.always, self._clock())
        self._outbox.save()

    def send(self, run: Run) -> None:
        """Sends all that is waiting, for this run and earlier ones. Whoever stopped a run is not kept waiting."""
        by_mail = [each for each, box in self._mailboxes.items() if box.unsent and each.address.service is Service.MAIL]
        reports = {owner: self._report(run, owner) for owner in {each.owner for each in by_mail}}
        self.deliver(reports, may_pause=Cause.INTERRUPTED.name not in run.info.causes)

    def send_failure(self, why: str) -> None:
        """For a run that could not be judged and stored. Silence would pass for a sound site."""

        def news_for(owner: str | None) -> News:
            heading = heading_of(self._options, self._info, owner, [why])
            heading.is_unchecked = True
            compared_with = self._previous.id if self._previous else None
            return News(heading, site_digest(self._options, self._info), compared_with, [] if owner else [NOT_STORED])

        with suppress(OSError):  # On a full disk, the alert is sent without having been stored.
            self.store_news(news_for)
        self.deliver({})

    def deliver(self, reports: dict[str | None, bytes | None], may_pause: bool = True) -> None:
        """`reports` has the file that a mail carries, for each owner."""

        def report_for(receiver: Receiver, alert: Alert) -> bytes | None:
            is_its_own = receiver.address.service is Service.MAIL and alert.start == self._info.start
            return reports.get(receiver.owner) if is_its_own else None

        delivery = Delivery(self._info.id, self._save, report_for, may_pause, self._clock)
        for receiver, why in delivery.deliver(self._mailboxes).items():
            waiting = counted(len(self._mailboxes[receiver].unsent), "alert")
            kept = f"; the next run will send {waiting}" if self._options.report else ""
            logger.error("%s", printable(f"{receiver.name} failed: {why}{kept}"))
        self._drop_what_is_old()

    def _report(self, run: Run, owner: str | None) -> bytes | None:
        """An alert matters more than its attachment, so it goes without one that cannot be had."""
        file = BytesIO()
        try:
            if owner:
                with owners_part(run, owner) as part:
                    resolve_name("linkdiver.reports.html:write")(part, file)
            elif self._options.report:
                file.write(OutputDir(self._options.out).report.read_bytes())
        except (InputError, OSError, sqlite3.OperationalError):
            return None
        return file.getvalue() if 0 < file.tell() <= LARGEST_ATTACHMENT else None

    def _drop_what_is_old(self) -> None:
        """A receiver that is missing from this run's options may be another site's, or come back."""
        oldest = self._clock() - KEPT_DAYS * 86400
        for receiver, mailbox in self._mailboxes.items():
            if old := sum(each.stored < oldest for each in mailbox.unsent):
                mailbox.unsent = [each for each in mailbox.unsent if each.stored >= oldest]
                logger.error(
                    "%s", printable(f"{receiver.name}: dropped {counted(old, 'alert')} after {KEPT_DAYS} days")
                )
        self._outbox.mailboxes = {
            key: box for key, box in self._outbox.mailboxes.items() if box.last_configured >= oldest
        }
        self._save()

    def _save(self) -> None:
        try:
            self._outbox.save()
        except OSError as error:
            logger.error("%s", printable(f"cannot write {self._outbox.path}: {error.strerror}; alerts may come twice"))
