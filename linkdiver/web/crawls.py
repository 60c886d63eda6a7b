"""The crawls that a server has been asked for: each waits for its turn, runs in a child, and can be cancelled."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from starlette.exceptions import HTTPException

from linkdiver.crawl.folder import Folder
from linkdiver.errors import InputError
from linkdiver.exception import CheckError
from linkdiver.library.child import GRACE_SECONDS, Answer, ChildCheck
from linkdiver.model import Capture, Verdict
from linkdiver.model.verdict import BROKEN
from linkdiver.options.check import Options
from linkdiver.web.access import Access
from linkdiver.web.archive import PAGES, PREVIEWS, SITES, Archive

MOST_UNFINISHED = 100
REMEMBERED = 200
MOST_ANSWERS = 10_000
POLL_SECONDS = 0.05
FETCHES_AT_A_TIME = 50
KEPT_DIVES = 10


class Kind(StrEnum):
    CHECK = auto()
    DIVE = auto()
    MAP = auto()


class Stage(StrEnum):
    QUEUED = auto()
    RUNNING = auto()
    FINISHED = auto()
    CANCELLED = auto()
    FAILED = auto()


@dataclass(eq=False)
class Crawl:
    id: str
    kind: Kind
    options: Options
    stage: Stage = Stage.QUEUED
    progress: dict[str, int] = field(default_factory=lambda: dict.fromkeys(("pages", "checked", "to_go", "broken"), 0))
    answers: list[Answer] = field(default_factory=list)
    file: Path | None = None
    error: str | None = None
    cancelled_at: float | None = None
    task: "asyncio.Task[None]" = field(init=False)

    @property
    def is_over(self) -> bool:
        return self.stage not in (Stage.QUEUED, Stage.RUNNING)

    def cancel(self) -> None:
        if self.stage is Stage.QUEUED:
            self.stage = Stage.CANCELLED
            self.task.cancel()
        self.cancelled_at = self.cancelled_at or time.monotonic()

    def catch_up(self, child: ChildCheck) -> None:
        for told in child.progress():
            self.progress |= told["progress"]
            self.progress["broken"] += sum(answer["verdict"] == BROKEN for answer in told["answers"])
            self.answers += told["answers"][: MOST_ANSWERS - len(self.answers)]


class Crawls:
    def __init__(self, archive: Archive, access: Access, at_a_time: int) -> None:
        self._archive, self._access = archive, access
        sites = asyncio.Semaphore(at_a_time)
        # Someone is waiting for a single page, so it does not queue behind whole sites.
        self._turns = {Kind.CHECK: sites, Kind.MAP: sites, Kind.DIVE: asyncio.Semaphore(at_a_time)}
        self._folders: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()
        self.by_id: dict[str, Crawl] = {}

    def check(self, options: Options) -> Crawl:
        options = replace(options, out=self._archive.folder(SITES, options))
        return self._order(Kind.CHECK, options, told=[BROKEN])

    def map(self, options: Options) -> Crawl:
        return self._order(Kind.MAP, options)

    def dive(self, options: Options, fetch: bool = False, capture: Capture | None = None) -> Crawl:
        options = replace(options, start=(capture.url,)) if capture else options
        settings = {"CONCURRENT_REQUESTS": FETCHES_AT_A_TIME}
        return self._dive(PAGES, options, settings=settings, told=list(Verdict), fetch=fetch, stand_in=capture)

    def preview(self, options: Options, folder: tuple[Path, str] | None, **order: Any) -> Crawl:
        return self._dive(PREVIEWS, options, stand_in=folder and Folder(*folder), **order)

    def _dive(self, folder: str, options: Options, **order: Any) -> Crawl:
        options = replace(options, out=self._archive.folder(folder, options), fresh=True, report=False, keep=KEPT_DIVES)
        return self._order(Kind.DIVE, options, spider="linkdiver.spiders.page:PageSpider", **order)

    def _order(self, kind: Kind, options: Options, **order: Any) -> Crawl:
        over = [crawl for crawl in self.by_id.values() if crawl.is_over]
        if len(self.by_id) - len(over) >= MOST_UNFINISHED:
            raise HTTPException(429, f"{MOST_UNFINISHED} crawls are waiting already; try again later")
        for crawl in over[:-REMEMBERED]:
            del self.by_id[crawl.id]
        run_id, moment = self._archive.reserve(options.out)
        crawl = self.by_id[run_id] = Crawl(run_id, kind, replace(self._access.confine(options), ordered=moment))
        crawl.task = asyncio.create_task(self._run(crawl, order))
        return crawl

    async def _run(self, crawl: Crawl, order: dict[str, Any]) -> None:
        async with self._folders.setdefault(crawl.options.out, asyncio.Lock()), self._turns[crawl.kind]:
            crawl.stage = Stage.RUNNING
            try:
                with await asyncio.to_thread(ChildCheck, crawl.options, **order) as child:
                    await _follow(crawl, child)
                    crawl.file = child.wait()
            except (InputError, CheckError, OSError) as error:
                crawl.error = None if crawl.cancelled_at else str(error)
            finally:
                crawl.stage = Stage.CANCELLED if crawl.cancelled_at else Stage.FINISHED if crawl.file else Stage.FAILED

    async def close(self) -> None:
        for crawl in (unfinished := [crawl for crawl in self.by_id.values() if not crawl.is_over]):
            crawl.cancel()
        await asyncio.gather(*(crawl.task for crawl in unfinished), return_exceptions=True)


async def _follow(crawl: Crawl, child: ChildCheck) -> None:
    while child.process.poll() is None:
        if crawl.cancelled_at:
            child.cancel()
            if time.monotonic() > crawl.cancelled_at + GRACE_SECONDS:
                child.process.kill()
        await asyncio.sleep(POLL_SECONDS)
        crawl.catch_up(child)
    crawl.catch_up(child)
