"""What a check tells the script that ran it."""

from enum import IntEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from linkdiver.query import Results
    from linkdiver.store.run import Run


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    NOT_CHECKED = 3


def failing(run: "Run", fail_on: str) -> "Results":
    from linkdiver.query import Results, parse

    return Results(run, parse(fail_on), ignored=False)


def exit_status(run: "Run", fail_on: str) -> ExitStatus:
    if run.info.start_failed:
        return ExitStatus.NOT_CHECKED
    if failing(run, fail_on).count:
        return ExitStatus.FAILED
    return ExitStatus.NOT_CHECKED if run.info.gaps else ExitStatus.PASSED
