"""The options of a worker. All else it takes from each run."""

from dataclasses import dataclass
from pathlib import Path

from linkdiver.options import values
from linkdiver.options.declaration import option


@dataclass(frozen=True)
class WorkerOptions:
    redis: str | None = option(
        None, values.redis_url, "URL", "The Redis that `check --redis` uses. ${NAME} is filled in."
    )
    concurrency: int = option(256, values.number(1, 1000), "N", "Targets at a time, over all hosts.")
    header: tuple[tuple[str, str], ...] = option(
        (), values.header, "'Name: value'", "For runs that send this very header. Repeatable.", short="-H"
    )
    cookies: Path | None = option(None, values.path, "FILE", "For runs that start with these very cookies.")
    storage_state: Path | None = option(None, values.path, "FILE", "For runs that start with this very state.")
