"""What `check` prints: one entry for each problem, then the totals."""

from collections.abc import Iterator
from typing import TextIO

from linkdiver.model import State, Verdict
from linkdiver.query.problems import Problem, count_problems, find_problems, with_verdict
from linkdiver.query.standing import Standing
from linkdiver.store.run import Run

from .text import COLOURS, Pen
from .wording import count, duration

ENTRIES, PLACES, URL_LENGTH = 50, 3, 300
PROBLEMS = with_verdict(Verdict.BROKEN, Verdict.WARNING, Verdict.UNVERIFIED)


def _entry(problem: Problem, compared: bool, pen: Pen) -> Iterator[str]:
    facts = [problem.reason, problem.detail, "new" if compared and problem.state is State.NEW else None]
    if (problem.status_code or 0) >= 300:
        facts.insert(1, str(problem.status_code))
    url = problem.url if len(problem.url) <= URL_LENGTH else problem.url[:URL_LENGTH] + "…"
    verdict = pen(f"{problem.verdict:10}", COLOURS[problem.verdict], bold=True)
    yield f"{verdict} {pen(url)}  {pen('(' + ', '.join(filter(None, facts)) + ')', COLOURS[problem.verdict])}"
    for place in problem.places:
        yield pen(f"{'':10} on {place.place}" + (f'  "{place.text}"' if place.text else ""), "bright_black")
    if more := problem.links - len(problem.places):
        yield pen(f"{'':10} and {more:,} more, on {count(problem.pages, 'page')} in all", "bright_black")
    if problem.suggestion:
        yield pen(f"{'':10} try {problem.suggestion}", "cyan")


def _lines(run: Run, out: str | None, pen: Pen) -> Iterator[str]:
    info = run.info
    problems = find_problems(run, PROBLEMS, ENTRIES, PLACES)
    for problem in problems:
        yield from _entry(problem, bool(info.compared_with), pen)
    if len(problems) == ENTRIES and (more := count_problems(run, PROBLEMS) - ENTRIES):
        rest = f"linkdiver query {out} verdict:broken,warning,unverified" if out else "list them with --format text"
        yield pen(f"… and {count(more, 'more problem')}: {rest}")
    if problems:
        yield ""
    verdicts = ", ".join(pen(f"{links:,} {name}", COLOURS[name]) for name, links in info.verdicts.items() if links)
    yield f"{count(info.pages, 'page')} and {count(info.links, 'link')} in {duration(info.seconds)}" + (
        verdicts and f": {verdicts}"
    )
    if info.compared_with:
        night = info.trend[-1]
        yield f"Since the last run: {night.new:,} new, {night.broken - night.new:,} still broken, {night.fixed:,} fixed"
    yield from map(pen, info.notes + info.stale_ignores)


def site_line(site: Standing, width: int, stream: TextIO) -> str:
    """The result of one of many sites."""
    pen, night = Pen(stream), site.tonight
    name = pen(site.folder.name.ljust(width), bold=True)
    if site.error or not (site.info and night):
        return f"{name}  {pen('not checked', 'red')}"
    found = f"{night.new:,} new, {night.broken - night.new:,} still broken" if night.broken else "no broken links found"
    facts = [pen(found, "red" if night.broken else "green" if night.is_whole else "yellow")]
    facts += [f"{night.fixed:,} fixed"] * bool(night.fixed) + [pen("partial", "yellow")] * (not night.is_whole)
    facts += [pen("--fail-on matched", "red")] * (site.attempt.failed and not night.broken)
    return f"{name}  {', '.join(facts)}  ({count(site.info.pages, 'page')} in {duration(site.info.seconds)})"


def write(run: Run, out: str | None, stream: TextIO) -> None:
    """`out` is None if the run is not kept."""
    stream.writelines(f"{line}\n" for line in _lines(run, out, Pen(stream)))
