"""Chooses the own pages to render because their scripts could make an anchor that is missing from their HTML."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from msgspec.structs import replace

from linkdiver.crawl.scope import Scope
from linkdiver.detect.scripts.names import may_be_among
from linkdiver.detect.soft_404 import MissingPages
from linkdiver.judging.anchors import missing_anchors
from linkdiver.judging.destination import Destinations
from linkdiver.model import Cause, Coverage, Need
from linkdiver.options.check import Options
from linkdiver.store.outcomes import load_outcomes
from linkdiver.store.script_answers import Answer, load_answers, save_answer
from linkdiver.store.writable_run import WritableRun

RENDERED_IN_VAIN = 50  # Once so many pages' scripts made none of their missing anchors, the rest are taken to be alike.


class Examiner(Protocol):
    async def examine(self, page: str) -> Answer: ...

    async def still_holds(self, answer: Answer) -> bool: ...


class UnconfirmedAnchors:
    """`look` finds the pages whose scripts give evidence, and `pages_to_render` hands them out."""

    def __init__(
        self, run: WritableRun, options: Options, scope: Scope, missing: MissingPages, coverage: Coverage
    ) -> None:
        self._writer, self._rewrites, self._scope = run.writer, options.rewrites, scope
        self._missing, self._coverage = missing, coverage
        self._asked: dict[str, set[str]] = {}  # These are the anchors that each page was rendered for.
        self._waiting: dict[str, set[str]] = {}
        self._outdated: list[str] = []  # The file holds these as a browser showed them, but with other scripts.
        self._in_vain = 0
        self._looking = asyncio.Lock()

    async def look(self, examiner: Examiner) -> None:
        async with self._looking:
            missing, rendered = self._in_scripted_pages()
            answers = load_answers(self._writer)
            self._count_in_vain(missing, answers)
            shown = {page for page, answer in answers.items() if answer.is_rendered}
            pages = sorted((missing.keys() | shown) - rendered - self._asked.keys())
            found = await asyncio.gather(*(self._answer(page, answers.get(page), examiner) for page in pages))
            self._outdated = [page for page, answer in zip(pages, found, strict=True) if not answer]
            self._waiting = {
                page: missing[page]
                for page, answer in zip(pages, found, strict=True)
                if answer and any(may_be_among(name, answer.could_make) for name in missing.get(page, ()))
            }

    def pages_to_render(self, obstacle: Callable[[], str | None], is_last: bool) -> list[tuple[str, int]]:
        """`obstacle` says why no browser can be used, if none can. Only the last call may give up on a page."""
        waiting, self._waiting = self._waiting, {}
        chosen = {page: set[str]() for page in self._outdated}
        self._outdated, room = [], RENDERED_IN_VAIN - self._in_vain
        if why := waiting and obstacle():
            if is_last:
                self._coverage.add(Cause.ANCHORS, *waiting, why=why)
        elif room > 0:
            # Each round costs a pass over the refs, so they grow as long as the browser finds anchors.
            chosen |= list(waiting.items())[: max(room, len(self._asked) - self._in_vain)]
        elif waiting and is_last:
            self._coverage.add(Cause.ANCHORS_BY_HTML, *waiting, count=RENDERED_IN_VAIN)
        self._asked |= chosen
        self._in_vain += len(chosen)  # until the next look shows otherwise
        return [(page, Need.RENDERED) for page in chosen]

    async def _answer(self, page: str, known: Answer | None, examiner: Examiner) -> Answer | None:
        """None if a browser has to show the page again."""
        if known and await examiner.still_holds(known):
            return known
        if known and known.is_rendered:
            return None
        save_answer(self._writer, page, answer := await examiner.examine(page))
        return answer

    def _count_in_vain(self, missing: dict[str, set[str]], answers: dict[str, Answer]) -> None:
        """Those of earlier runs count too, or each night would render as many more."""
        in_vain = {page for page, names in self._asked.items() if names and names <= missing.get(page, set())}
        for page, answer in answers.items():
            if answer.is_rendered and answer.was_in_vain != (page in in_vain) and page in self._asked:
                save_answer(self._writer, page, replace(answer, was_in_vain=page in in_vain))
            elif answer.was_in_vain and page in missing:
                in_vain.add(page)
        self._in_vain = len(in_vain)

    def _in_scripted_pages(self) -> tuple[dict[str, set[str]], set[str]]:
        """The fragments that are missing from each own page with scripts, and the pages that this run has rendered."""
        writer, scope = self._writer, self._scope
        writer.flush()
        missing: dict[str, set[str]] = {}
        if not writer.db.execute("SELECT 1 FROM anchors WHERE has_scripts").fetchone():
            return missing, set()
        outcomes = load_outcomes(writer.db)
        destinations = Destinations(outcomes, scope, self._rewrites, (), self._missing)
        for each in missing_anchors(writer, destinations, self._rewrites):
            page = each.page.outcome.url
            if each.page.has_scripts and scope.is_own(page) and not scope.excludes(each.url):
                missing.setdefault(page, set()).add(each.url.partition("#")[2])
        return missing, {url for url, outcome in outcomes.items() if outcome.need & Need.RENDERED}
