"""What requesting a target gave, and the reason that this amounts to."""

from collections.abc import Container
from enum import StrEnum

from msgspec import Struct

from linkdiver.model.verdict import Reason, Verdict

REDIRECTS = frozenset({301, 302, 303, 307, 308})
PERMANENT_REDIRECTS = frozenset({301, 308})
NO_CONTENT_TYPE = "none"

REASON_BY_STATUS = {
    401: Reason.NEEDS_LOGIN,
    403: Reason.FORBIDDEN,
    404: Reason.NOT_FOUND,
    407: Reason.NEEDS_LOGIN,
    408: Reason.TIMEOUT,
    410: Reason.NOT_FOUND,
    429: Reason.RATE_LIMITED,
    999: Reason.BOT_WALL,
}
# Trouble that another try may mend.
TRANSIENT = frozenset({Reason.SERVER_ERROR, Reason.TIMEOUT, Reason.CONNECTION_FAILED})
# What a firewall or an expired login says of every target, and a healthy site of some.
REFUSALS = frozenset({Reason.FORBIDDEN, Reason.CLIENT_ERROR, Reason.BOT_WALL, Reason.NEEDS_LOGIN})
# Trouble that says more than the status does, whatever that is.
OVER_STATUS = frozenset({Reason.BOT_WALL, Reason.RATE_LIMITED})


class Detail(StrEnum):
    """The details of an outcome that decide something. Stored runs hold these words, so they must not be reworded."""

    LOOKUP_FAILED = "the host name could not be looked up"
    NO_IPV6 = "the host has only IPv6, which this machine cannot reach"
    WENT_AWAY = "the server no longer accepts connections"
    # A page with one of these works, but may hold more links than we saw.
    SEEN_IN_PART = "not all of its links were seen"
    LOGIN_FORM = "it shows a login form"


class FetchError(Exception):
    """A request gave no reply, or was not made after all."""

    def __init__(self, reason: Reason, detail: str | None = None, tried: bool = True) -> None:
        super().__init__(reason, detail, tried)
        self.reason, self.detail, self.tried = reason, detail, tried and reason.own is not Verdict.SKIPPED


class Outcome(Struct, frozen=True):
    """A row of the `outcomes` table, which describes the fields."""

    url: str
    status_code: int | None = None
    content_type: str | None = None
    location: str | None = None
    verdict: Verdict | None = None
    reason: Reason | None = None  # Until there is a verdict, this is any trouble that the status does not tell.
    detail: str | None = None
    need: int = 0
    etag: str | None = None
    last_modified: str | None = None
    fetched: float = 0.0
    size: int | None = None
    seconds: float | None = None
    content: str | None = None

    @property
    def succeeded(self) -> bool:
        return 200 <= (self.status_code or 0) < 300

    @property
    def leads_on(self) -> str | None:
        """The URL that a visitor ends up at instead of this one."""
        return self.location if (self.status_code or 0) < 400 else None


def reason_for(
    status: int | None, trouble: Reason | None = None, redirects: bool = False, accepted: Container[int] = ()
) -> Reason:
    """
    >>> [str(reason_for(status)) for status in (204, 404, 418, 503)]
    ['ok', 'not-found', 'client-error', 'server-error']
    >>> str(reason_for(301, redirects=True)), str(reason_for(403, accepted={403})), str(reason_for(0, Reason.REFUSED))
    ('moved', 'ok', 'refused')
    """
    if not status:
        return trouble or Reason.CONNECTION_FAILED
    if redirects and status in REDIRECTS:
        return Reason.MOVED if status in PERMANENT_REDIRECTS else Reason.REDIRECTED
    if 200 <= status < 300:
        return trouble or Reason.FINE
    if status in accepted:
        return Reason.FINE
    if trouble in OVER_STATUS:
        return trouble
    if 300 <= status < 400 and status != 304:  # browsers show the body
        return Reason.FINE if status == 300 else Reason.NO_LOCATION  # 300 is meant to be a page of choices
    return REASON_BY_STATUS.get(status, Reason.CLIENT_ERROR if 400 <= status < 500 else Reason.SERVER_ERROR)
