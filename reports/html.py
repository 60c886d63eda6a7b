"""The report: one HTML file that opens from disk with no network."""

from pathlib import Path
from typing import Any, BinaryIO

from linkdiver.model.urls import origin_of
from linkdiver.model.verdict import BROKEN
from linkdiver.query import PageResults, Results, parse
from linkdiver.query.problems import count_problems, with_verdict
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run

from . import charts
from .commands import OwnersOut
from .filter_index import filter_index
from .page_tree import page_tree
from .problem_lists import ProblemList, links_by_address, problem_lists, skipped_links
from .rendering import environment, policy_for, source, template_errors, user_template
from .saved_queries import answers
from .site_health import site_health


def write(run: Run, file: BinaryIO, template: Path | None = None) -> None:
    """Raises InputError, and writes nothing, if the user's template fails."""
    context = {"style": source("style.css"), "script": source("controls.js"), "policy_for": policy_for} | contents(run)
    if template:
        own = user_template(template)
        with template_errors(template):
            html = own.render(
                context,
                query=lambda text: Results(run, parse(text)),
                pages=lambda text="": PageResults(run, parse(text, PageResults.kind)),
            )
    else:
        html = environment().get_template("report.html").render(context)
    file.write(html.encode(errors="replace"))  # a file's name need not be valid UTF-8


def contents(run: Run) -> dict[str, Any]:
    """What report.html shows."""
    home, counts = origin_of(run.info.start[0]), charts.link_counts(run)
    queries, lists, tree = answers(run), problem_lists(run), page_tree(run)
    listed = [problem for each in lists.values() for problem in each.problems]
    return dict(  # noqa: C408
        info=run.info,
        home=home,
        out=OwnersOut(_name_for_queries(run.whole), run.owner) if run.whole and run.owner else _name_for_queries(run),
        owner=run.owner,
        is_whole=not (run.info.gaps or run.info.is_limited),
        link_counts=counts,
        verdicts=charts.verdicts(counts),
        status_codes=charts.status_codes(run),
        depths=charts.depths(run, tree.orphans.total),
        lists=lists,
        links_by_address=links_by_address(run, listed),
        filter_index=filter_index(run, lists, home),
        new=count_problems(run, f"{with_verdict(BROKEN)} AND state = 'new'") if run.info.compared_with else 0,
        anchors=_anchors(lists["broken"]),
        skipped=skipped_links(run),
        health=site_health(run),
        queries=queries,
        limits=[(each.title, each.pages) for each in queries if each.pages is not None],
        tree=tree,
    )


def _anchors(broken: ProblemList) -> dict[int, str]:
    """The first new problem and the first that is still broken, by their first refs, for the history to link to."""
    in_order = [problem for group in broken.groups for problem in group.problems] or broken.problems
    firsts = {problem.state: problem.refs[0] for problem in reversed(in_order)}
    return {ref: state for state, ref in firsts.items() if state}


def _name_for_queries(run: Run) -> str:
    """What to hand `linkdiver query` for this run. During a check, its file does not have its final name yet."""
    out = OutputDir(run.path.parent.parent)
    is_latest = run.path.parent == out.runs and all(file.stem <= run.path.stem for file in out.files())
    return str(out.path if is_latest else run.path)
