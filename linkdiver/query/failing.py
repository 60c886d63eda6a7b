"""Whether a stored run passes --fail-on."""

from linkdiver.model import ExitStatus
from linkdiver.query import Results, parse
from linkdiver.store.run import Run


def failing(run: Run, fail_on: str) -> Results:
    return Results(run, parse(fail_on), ignored=False)


def exit_status(run: Run, fail_on: str) -> ExitStatus:
    if run.info.start_failed:
        return ExitStatus.NOT_CHECKED
    if failing(run, fail_on).count:
        return ExitStatus.FAILED
    return ExitStatus.NOT_CHECKED if run.info.gaps else ExitStatus.PASSED
