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
from linkdiver.model.readable import readable
from linkdiver.model.verdict import BROKEN
from linkdiver.options.check import Options
from linkdiver.store.output_dir import SITES, UNJUDGED, OutputDir, moment_of
from linkdiver.web.access import Access
from linkdiver.web.runs.archive import MAPS, PAGES, PREVIEWS, Archive
from linkdiver.web.runs.latest_check import after_latest_check
from linkdiver.web.runs.orders import Order, WaitingOrder

MOST_UNFINISHED = 100
REMEMBERED = 200
MOST_ANSWERS = 10_000
POLL_SECONDS = 0.05
FETCHES_AT_A_TIME = 50
KEPT_DIVES = 10
PAGE_SPIDER = "linkdiver.spiders.page:PageSpider"


class Kind(StrEnum):
    CHECK = auto()
    DIVE = auto()
    MAP = auto()


FOLDERS = {Kind.CHECK: SITES, Kind.MAP: MAPS, Kind.DIVE: PAGES}


class Stage(StrEnum):
    NEEDS_LOGIN = "needs-login"  # It was waiting when the server stopped, and its credentials were not stored.
    QUEUED = auto()
    RUNNING = auto()
    FINISHED = auto()
    CANCELLED = auto()
    FAILED = auto()


class ShownAnswer(Answer):
    readable: str  # the URL, spelled for people


@dataclass(eq=False)
class Crawl:
    id: str
    kind: Kind
    options: Options
    stage: Stage = Stage.QUEUED
    progress: dict[str, int] = field(default_factory=lambda: dict.fromkeys(("pages", "checked", "to_go", "broken"), 0))
    answers: list[ShownAnswer] = field(default_factory=list)
    file: Path | None = None
    error: str | None = None
    cancelled_at: float | None = None
    waiting: WaitingOrder | None = None
    outlives_server: bool = False  # Unless it stores a run, its order is left for the next server.
    held: Order | None = None  # what was asked for, if `options` lacks its credentials
    task: "asyncio.Task[None]" = field(init=False)

    @property
    def is_over(self) -> bool:
        return self.stage not in (Stage.QUEUED, Stage.RUNNING)

    @property
    def unjudged(self) -> Path | None:
        """What a check that died has left behind."""
        file = OutputDir(self.options.out).runs / (self.id + UNJUDGED)
        return file if self.is_over and self.kind is not Kind.DIVE and file.exists() else None

    def cancel(self) -> None:
        if self.stage is Stage.QUEUED:
            self.task.cancel()
        if self.stage in (Stage.QUEUED, Stage.NEEDS_LOGIN):
            self.end(Stage.CANCELLED)
        self.cancelled_at = self.cancelled_at or time.monotonic()

    def end(self, stage: Stage) -> None:
        self.stage = stage
        if self.waiting and (self.file or not self.outlives_server):
            self.waiting.end()

    def catch_up(self, child: ChildCheck) -> None:
        for told in child.progress():
            self.progress |= told["progress"]
            self.progress["broken"] += sum(answer["verdict"] == BROKEN for answer in told["answers"])
            kept = told["answers"][: MOST_ANSWERS - len(self.answers)]
            self.answers += [answer | {"readable": readable(answer["url"])} for answer in kept]


class Crawls:
    def __init__(self, archive: Archive, access: Access, at_a_time: int) -> None:
        self._archive, self._access = archive, access
        sites = asyncio.Semaphore(at_a_time)
        # Someone is waiting for a single page, so it does not queue behind whole sites.
        self._turns = {Kind.CHECK: sites, Kind.MAP: sites, Kind.DIVE: asyncio.Semaphore(at_a_time)}
        self._folders: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()
        self.by_id: dict[str, Crawl] = {}

    def placed(self, kind: Kind, options: Options) -> Options:
        """A request's options, with the folder for their runs and under the server's address rule."""
        options = replace(self._access.confine(options), out=self._archive.folder(FOLDERS[kind], options))
        return replace(options, report=kind is Kind.CHECK)

    def start(self, kind: Kind, options: Options, run_id: str | None = None) -> Crawl:
        """Queues a check or a map whose options are placed or trusted. Only a run that is resumed has an id already."""
        crawl = self._order(kind, options, run_id, told=[BROKEN])
        crawl.waiting = WaitingOrder.save(crawl.id, options)
        return crawl

    def restore(self, kind: Kind, options: Options, waiting: WaitingOrder, held: Order | None) -> None:
        run_id = waiting.path.stem
        if held:
            options = replace(options, ordered=moment_of(waiting.path))
            self.by_id[run_id] = Crawl(run_id, kind, options, Stage.NEEDS_LOGIN, waiting=waiting, held=held)
        else:
            self._order(kind, options, run_id, told=[BROKEN]).waiting = waiting

    def outline(self, options: Options) -> Crawl:
        """The crawl of /sitemap, whose run lies in a temporary folder."""
        return self._order(Kind.MAP, self._access.confine(options))

    def dive(self, options: Options, fetch: bool = False, capture: Capture | None = None) -> Crawl:
        options = replace(options, start=(capture.url,)) if capture else options
        settings = {"CONCURRENT_REQUESTS": FETCHES_AT_A_TIME}
        return self._dive(PAGES, options, settings=settings, told=list(Verdict), fetch=fetch, stand_in=capture)

    def preview(self, options: Options, folder: tuple[Path, str] | None, **order: Any) -> Crawl:
        return self._dive(PREVIEWS, options, stand_in=folder and Folder(*folder), **order)

    def _dive(self, folder: str, options: Options, **order: Any) -> Crawl:
        options = replace(options, out=self._archive.folder(folder, options), fresh=True, report=False, keep=KEPT_DIVES)
        return self._order(Kind.DIVE, self._access.confine(options), spider=PAGE_SPIDER, **order)

    def _unfinished(self) -> list[Crawl]:
        return [crawl for crawl in self.by_id.values() if not crawl.is_over]

    def is_busy(self, out: Path) -> bool:
        return any(crawl.options.out == out for crawl in self._unfinished())

    def under_way(self, options: Options) -> Crawl | None:
        """The check or map with these very options, if there is one that has not been cancelled."""

        def essence(options: Options) -> tuple[Options, object]:
            return replace(options, ordered=None, batch=None, listed=None), options.listed and options.listed.files

        going = (crawl for crawl in self._unfinished() if crawl.kind is not Kind.DIVE and not crawl.cancelled_at)
        return next((crawl for crawl in going if essence(crawl.options) == essence(options)), None)

    def _order(self, kind: Kind, options: Options, run_id: str | None = None, **order: Any) -> Crawl:
        """Takes the options as they are. `order` is for the child."""
        if len(self._unfinished()) >= MOST_UNFINISHED:
            raise HTTPException(429, f"{MOST_UNFINISHED} crawls are waiting already; try again later")
        over = [crawl for crawl in self.by_id.values() if crawl.is_over and crawl.stage is not Stage.NEEDS_LOGIN]
        for crawl in over[:-REMEMBERED]:
            del self.by_id[crawl.id]
        run_id, moment = (run_id, moment_of(Path(run_id))) if run_id else self._archive.reserve(options.out)
        crawl = self.by_id[run_id] = Crawl(run_id, kind, replace(options, ordered=moment))
        crawl.task = asyncio.create_task(self._run(crawl, order))
        return crawl

    async def _run(self, crawl: Crawl, order: dict[str, Any]) -> None:
        async with self._folders.setdefault(crawl.options.out, asyncio.Lock()), self._turns[crawl.kind]:
            crawl.stage = Stage.RUNNING
            try:
                options = crawl.options
                if crawl.kind is Kind.CHECK and not options.site:  # Only now is it known which check is the latest.
                    options = await asyncio.to_thread(after_latest_check, options, self._archive)
                with await asyncio.to_thread(ChildCheck, options, **order) as child:
                    await _follow(crawl, child)
                    crawl.file = child.wait()
            except (InputError, CheckError, OSError) as error:
                crawl.error = None if crawl.cancelled_at else str(error)
            finally:
                crawl.end(Stage.CANCELLED if crawl.cancelled_at else Stage.FINISHED if crawl.file else Stage.FAILED)

    async def close(self) -> None:
        """A crawl under way stores what it has. One that is queued stays so, for those who are following it."""
        for crawl in (unfinished := self._unfinished()):
            crawl.outlives_server = not crawl.cancelled_at
            if crawl.stage is Stage.QUEUED:
                crawl.task.cancel()
            else:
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
