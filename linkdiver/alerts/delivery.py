"""Sends the alerts that are waiting: to all receivers at once, and within a bounded time."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from threading import Lock, Thread

from linkdiver.alerts.failure import TIMEOUT_SECONDS, Failure
from linkdiver.alerts.receivers import Receiver
from linkdiver.alerts.webhook import BODIES, post
from linkdiver.store.outbox import Alert, Mailbox, Unsent

PAUSES = (1.0, 2.0)  # These seconds lie between the tries of one alert, unless Retry-After asks for more.
PATIENCE_SECONDS = 30.0  # No try begins later than this.
LAST_TRY_SECONDS = 1.5 * TIMEOUT_SECONDS


def send(receiver: Receiver, alert: Alert, report: bytes | None, reached: set[str]) -> Failure | None:
    """One try."""
    try:
        if receiver.address.service in BODIES:
            return post(receiver.address, alert)
        from linkdiver.alerts.through_apprise import notify

        return notify(receiver.address, alert, report, reached)
    except Exception as error:  # A traceback could show the address.
        return Failure(f"internal error: {type(error).__name__}", is_refusal=True)


class Delivery:
    """Takes each alert that arrives out of its mailbox, and calls `save` after every change.

    Alerts of other runs than `run` say that they are late. `report_for` gives the file that a mail carries.
    """

    def __init__(
        self,
        run: str,
        save: Callable[[], None] = lambda: None,
        report_for: Callable[[Receiver, Alert], bytes | None] = lambda _, __: None,
        may_pause: bool = True,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._run, self._save, self._report_for, self._may_pause, self._clock = run, save, report_for, may_pause, clock
        self._lock, self._is_over = Lock(), False
        self._failures: dict[Receiver, str] = {}
        self._deadline = time.monotonic() + PATIENCE_SECONDS

    def deliver(self, mailboxes: Mapping[Receiver, Mailbox]) -> dict[Receiver, str]:
        """Returns why, for each receiver that still has an alert waiting."""
        # A thread that a receiver keeps busy is left behind, and must not keep the process alive.
        threads = [Thread(target=self._empty, args=each, daemon=True) for each in mailboxes.items() if each[1].unsent]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(0, self._deadline + LAST_TRY_SECONDS - time.monotonic()))
        with self._lock:
            self._is_over = True
            return {
                each: self._failures.get(each, "no answer in time") for each, box in mailboxes.items() if box.unsent
            }

    def _empty(self, receiver: Receiver, mailbox: Mailbox) -> None:
        # Otherwise one alert could hold up the others night after night.
        for unsent in sorted(mailbox.unsent, key=lambda each: each.goes_last):
            if failure := self._send_with_retries(receiver, mailbox, unsent):
                self._failures[receiver] = failure.why
                if failure.may_have_arrived or not (failure.is_refusal or unsent.goes_last):
                    return

    def _send_with_retries(self, receiver: Receiver, mailbox: Mailbox, unsent: Unsent) -> Failure | None:
        failure = None
        for least in (0, *PAUSES):
            asked = mailbox.not_before - self._clock()
            pause = max(least, asked)
            if time.monotonic() + pause > self._deadline or (pause and not self._may_pause):
                if asked <= 0:
                    return failure or Failure("no time was left")
                until = time.strftime("%-d %b, %H:%M:%S UTC", time.gmtime(mailbox.not_before))
                return Failure(f"it asks us to wait until {until}")
            time.sleep(pause)
            failure = self._try(receiver, mailbox, unsent)
            if not (failure and failure.is_transient):
                break
        return failure

    def _try(self, receiver: Receiver, mailbox: Mailbox, unsent: Unsent) -> Failure | None:
        alert, reached = unsent.alert, set(unsent.reached)
        if alert.run != self._run:
            checked = datetime.fromisoformat(alert.started).strftime("%-d %b %Y, %H:%M UTC")
            alert = replace(alert, remarks=[f"This comes late, from the check of {checked}.", *alert.remarks])
        failure = send(receiver, alert, self._report_for(receiver, alert), reached)
        with self._lock:
            if self._is_over:  # By now another run may have the folder.
                return failure
            if failure:
                unsent.reached = reached
                is_refused_again = failure.is_refusal and unsent.goes_last
                unsent.goes_last = is_refused_again or failure.may_have_arrived or bool(reached)
                mailbox.not_before = self._clock() + failure.wait if failure.wait else 0.0
            else:
                # Only now is it clear that the receiver has refused these themselves, and not every alert for a while.
                for passed_over in mailbox.unsent[: mailbox.unsent.index(unsent)]:
                    passed_over.goes_last = True
                mailbox.unsent.remove(unsent)
            self._save()
        return failure
