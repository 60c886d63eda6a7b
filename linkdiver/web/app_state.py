"""The state that a server's endpoints share, and the status of a run that is under way or stored."""

from collections.abc import Container
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from linkdiver.model.of_site import OfSite
from linkdiver.store.output_dir import JUDGED
from linkdiver.store.run import CONFIGURATION, Run, RunInfo
from linkdiver.web.access import Access
from linkdiver.web.advice import on_screen
from linkdiver.web.query_pool import QueryPool
from linkdiver.web.runs.archive import MAPS, Archive
from linkdiver.web.runs.configured_sites import ConfiguredSites
from linkdiver.web.runs.crawls import Crawls, Kind, ShownAnswer, Stage
from linkdiver.web.runs.known_runs import KnownRuns
from linkdiver.web.runs.scheduler import Scheduler

if TYPE_CHECKING:
    from linkdiver.web.window import Window

LISTED = 200


@dataclass
class RunTotals:
    pages: int
    links: int
    problems: int  # URLs that are broken
    verdicts: dict[str, int]
    seconds: float
    gaps: list[str]
    partial: bool  # It has gaps, or the user's own limit left pages out.


@dataclass
class RunStatus(OfSite):
    """A run as the API shows it."""

    id: str
    kind: Kind
    start: list[str]
    started: str
    stage: Stage
    folder: str | None = None  # if one was checked
    progress: dict[str, int] | None = None
    answers: list[ShownAnswer] = field(default_factory=list)
    error: str | None = None
    resumable: bool = False
    result: RunTotals | None = None

    def json(self) -> dict[str, Any]:
        return vars(self) | {"result": self.result and asdict(self.result)}


class AppState:
    def __init__(self, out: Path, access: Access, at_a_time: int, config: Path | None = None) -> None:
        self.access, self.archive, self.pool = access, Archive(out), QueryPool()
        self.crawls = Crawls(self.archive, access, at_a_time)
        self.scheduler = Scheduler(ConfiguredSites(config, out), self.crawls, out, at_a_time) if config else None
        self.known_runs = KnownRuns(out)
        self.window: Window | None = None  # with `dive --live`

    def status(self, run_id: str, since: int = 0) -> RunStatus:
        crawl = self.crawls.by_id.get(run_id)
        file = None if crawl and not crawl.is_over else self.archive.find(run_id)
        if file:
            with Run(file) as run:
                return self._status(run_id, run.info, since, self._maps(run_id))
        if not crawl or crawl.file:
            raise HTTPException(404, f"there is no run '{run_id}'; only the latest runs of a site are kept")
        return self._status(run_id, None, since)

    def _status(
        self, run_id: str, info: RunInfo | None, since: int | None = None, maps: Container[str] = ()
    ) -> RunStatus:
        crawl = self.crawls.by_id.get(run_id)
        if info:
            kind = Kind.DIVE if info.is_dive else Kind.MAP if run_id in maps else Kind.CHECK
            stage = Stage.CANCELLED if info.resumable else Stage.FINISHED
            status = RunStatus(run_id, kind, info.start, info.started, stage, info.folder)
            self.known_runs.note(run_id, kind, info)
            status.resumable = info.resumable and not info.is_dive
            problems, partial = (info.trend[-1].broken, not info.trend[-1].is_whole) if info.trend else (0, True)
            gaps = [on_screen(gap, info.set_in) for gap in info.gaps]
            status.result = RunTotals(info.pages, info.links, problems, info.verdicts, info.seconds, gaps, partial)
        else:
            assert crawl and crawl.options.ordered
            started = min(crawl.options.ordered, datetime.now(UTC)).isoformat(timespec="seconds")
            status = RunStatus(run_id, crawl.kind, crawl.options.identity, started, crawl.stage)
            status.resumable = bool(crawl.unjudged)
        if crawl:
            status.error = crawl.error and on_screen(crawl.error, CONFIGURATION if crawl.options.site else None)
            status.progress, status.answers = crawl.progress, [] if since is None else crawl.answers[since:]
        return status

    def statuses(self) -> list[RunStatus]:
        """Lists the stored runs and those under way, newest first."""
        infos: dict[str, RunInfo | None] = dict(self.archive.latest(LISTED))
        for crawl in self.crawls.by_id.values():
            # A run that is being resumed is stored already. The crawl of /sitemap never is.
            if not (crawl.file or crawl.options.outline or (crawl.is_over and crawl.id in infos)):
                infos[crawl.id] = None
        maps = self._maps("*")
        return [self._status(run_id, infos[run_id], maps=maps) for run_id in sorted(infos, reverse=True)]

    def _maps(self, pattern: str) -> set[str]:
        """Only its folder tells a stored map from a check."""
        return {file.stem for file in self.archive.out.glob(f"{MAPS}/*/runs/{pattern}{JUDGED}")}

    def file(self, run_id: str) -> Path:
        status = self.status(run_id)
        if not (status.result and (file := self.archive.find(run_id))):
            raise HTTPException(409, status.error or f"this run is {status.stage}, and has stored no links")
        return file


def state_of(request: Request) -> AppState:
    state: AppState = request.app.state.linkdiver
    return state


def file_of(request: Request) -> Path:
    return state_of(request).file(request.path_params["id"])
