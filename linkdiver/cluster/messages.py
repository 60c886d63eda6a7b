"""What a coordinator and its workers tell each other."""

from enum import StrEnum, auto

from msgspec import Struct

from linkdiver.cluster.cookie_log import SetCookie
from linkdiver.cluster.plan import Plan
from linkdiver.model import Reading, Reason


class Note(StrEnum):
    """The kinds of entry in the inbox. A hello and its refusal must stay readable to every version."""

    HELLO = auto()  # with the worker's `version` and `public` key
    DECLINED = auto()  # with `why`
    ALIVE = auto()
    ANSWER = auto()  # with an `encrypted` TaskResult


class Refusal(Struct, tag=True):
    version: str  # This is the coordinator's version.


class Welcome(Struct, tag=True):
    public: bytes
    sealed: bytes  # This is an encrypted Briefing.


class Briefing(Struct):
    key: bytes  # It encrypts the tasks and their results.
    lease: float  # the seconds that a worker may stay silent before its tasks go to others
    plan: Plan


class Task(Struct, array_like=True):
    """A target to request, and what the crawl has learnt so far that bears on it."""

    id: int
    url: str
    need: int
    headers: dict[bytes, list[bytes]]  # those that ask whether it has changed
    login: str | None
    cookies: list[SetCookie]
    moves: list[tuple[str | None, str]]  # These say where the start URLs have been redirected to.


class Reply(Struct, array_like=True, tag=True):
    """A response, and what was read from it."""

    status: int
    headers: dict[bytes, list[bytes]]
    trouble: Reason | None
    body: bytes  # It is empty, except for robots.txt.
    reading: Reading


class NoReply(Struct, array_like=True, tag=True):
    """The arguments of a FetchError."""

    reason: Reason
    detail: str | None = None
    tried: bool = True


class TaskResult(Struct, array_like=True):
    id: int
    result: Reply | NoReply
    seconds: float = 0.0  # since the request was sent
    cookies: list[SetCookie] = []
