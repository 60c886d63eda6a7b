"""The app's templates and static files, which build on those of the report."""

from functools import cache, partial
from importlib.resources import files
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader

from linkdiver.web.advice import LABELS, on_screen

SHARED = ("style.css", "diff.css", "sites.css", "controls.js")


def reports(name: str) -> ModuleType:
    module: ModuleType = resolve_name(f"linkdiver.reports.{name}")
    return module


@cache
def environment(set_in: str | None) -> Environment:
    """`set_in` is that of the run which a page shows."""
    theirs: Environment = reports("rendering").environment()
    ours = theirs.overlay(loader=ChoiceLoader([PackageLoader(__package__), reports("rendering").LOADER]))
    # These two filters spell linkdiver's own messages, which the app puts in its terms.
    meaning, advised = theirs.filters["meaning"], partial(on_screen, set_in=set_in)
    ours.filters = theirs.filters | {"advised": advised, "meaning": lambda reason: advised(meaning(reason))}
    ours.globals = theirs.globals | {"labels": LABELS}
    return ours


def render(template: str, **values: Any) -> bytes:
    set_in = values["info"].set_in if "info" in values else None
    return environment(set_in).get_template(template).render(values).encode(errors="replace")


@cache
def static_files() -> dict[str, str]:
    own = {file.name: file.read_text(encoding="utf-8") for file in files(__package__).joinpath("static").iterdir()}
    return own | {name: str(reports("rendering").source(name)) for name in SHARED}
