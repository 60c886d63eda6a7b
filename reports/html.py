"""The report: one HTML file that opens from disk with no network."""

from pathlib import Path
from typing import Any, BinaryIO

from linkdiver.model import Verdict
from linkdiver.model.urls import origin_of
from linkdiver.model.verdict import BROKEN
from linkdiver.query import PageResults, Results, parse
from linkdiver.query.problems import count_problems, with_verdict
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import Run

from . import charts
from .page_tree import page_tree
from .problem_lists import problem_lists, skipped_links
from .rendering import environment, policy_for, source, template_errors, user_template
from .saved_queries import answers
from .site_health import site_health
from .wording import OwnersOut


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
    queries = answers(run)
    return dict(  # noqa: C408
        info=run.info,
        home=origin_of(run.info.start[0]),
        out=OwnersOut(_name_for_queries(run.whole), run.owner) if run.whole and run.owner else _name_for_queries(run),
        owner=run.owner,
        verdicts=[charts.Bar(verdict, run.info.verdicts.get(verdict, 0), verdict) for verdict in Verdict],
        status_codes=charts.status_codes(run),
        depths=charts.depths(run),
        lists=problem_lists(run),
        new=count_problems(run, f"{with_verdict(BROKEN)} AND state = 'new'") if run.info.compared_with else 0,
        skipped=skipped_links(run),
        health=site_health(run),
        queries=queries,
        limits=[(each.title, each.pages) for each in queries if each.pages is not None],
        tree=page_tree(run),
    )


def _name_for_queries(run: Run) -> str:
    """What to hand `linkdiver query` for this run. During a check, its file does not have its final name yet."""
    out = OutputDir(run.path.parent.parent)
    is_latest = run.path.parent == out.runs and all(file.stem <= run.path.stem for file in out.files())
    return str(out.path if is_latest else run.path)
