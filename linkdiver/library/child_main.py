"""The process that `ChildCheck` starts. It reads its pickled order, and answers with the run's file or an error."""

import os
import pickle
import signal
import sys
from pathlib import Path
from threading import Thread
from typing import Any

from linkdiver.errors import InputError
from linkdiver.exception import CheckError
from linkdiver.extract.pool import warm_up
from linkdiver.project.hang_up import stop_on_hang_up
from linkdiver.project.process import run_spider
from linkdiver.scratch import sweep


def _stop_when_orphaned() -> None:
    os.read(0, 1)  # the parent sends nothing more, so this returns when it has gone
    os.kill(os.getpid(), signal.SIGTERM)


def _check(spider: str, settings: dict[str, Any], arguments: dict[str, Any]) -> Path | Exception:
    warm_up()
    try:
        closed: Any = run_spider(spider, {"LOG_FORMAT": "%(message)s", **settings}, **arguments)
    except InputError as error:
        return InputError(str(error))
    if not (run := closed.result.run):
        return CheckError(f"the check stored no run: {closed.result.gaps[0]}")
    return Path(run.path).absolute()


def main() -> None:
    stop_on_hang_up()
    sweep()
    order = pickle.load(sys.stdin.buffer)
    Thread(target=_stop_when_orphaned, daemon=True).start()
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # whatever else is printed goes to the log
        pickle.dump(_check(*order), answer)


if __name__ == "__main__":
    main()
