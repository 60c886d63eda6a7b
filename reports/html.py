"""The report: one HTML file that opens from disk with no network."""

from typing import BinaryIO

from jinja2 import Environment, PackageLoader

from linkdiver.problems import find_problems, with_verdict
from linkdiver.store.run import Run
from linkdiver.verdict import BROKEN, UNVERIFIED, WARNING


def write(run: Run, file: BinaryIO) -> None:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    problems = find_problems(run, with_verdict(BROKEN, WARNING, UNVERIFIED), limit=500)
    file.write(templates.get_template("report.html").render(info=run.info, problems=problems).encode())
