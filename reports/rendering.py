"""The Jinja environment for linkdiver's pages."""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from inspect import getmembers, isfunction
from pathlib import Path
from traceback import extract_tb

import jinja2
from markupsafe import Markup

from linkdiver.errors import InputError
from linkdiver.options.text_file import read_text
from linkdiver.version import VERSION

from . import commands, wording

LOADER = jinja2.PackageLoader(__package__)
FILTERS = {
    name: value
    for module in (wording, commands)
    for name, value in getmembers(module, isfunction)
    if value.__module__ == module.__name__
}


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling the templates takes longer than filling them in for most sites, so it is done once on a machine."""

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with suppress(OSError):  # a full disk only costs time
            super().dump_bytecode(bucket)


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=LOADER, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(FILTERS)
    with suppress(OSError, RuntimeError):  # The user may have no home folder to write to.
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "linkdiver"
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if folder.stat().st_uid == os.geteuid():  # What is in it gets run.
            templates.bytecode_cache = CompiledTemplates(str(folder), f"templates-{VERSION}-%s.cache")
    return templates


def source(name: str) -> Markup:
    """A stylesheet or script from among the templates, as written."""
    return Markup(LOADER.get_source(environment(), name)[0])


def policy_for(style: str, script: str) -> str:
    """Should a site's text ever get through as markup, this policy for a page in one file keeps it from running."""
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    allowed = f"style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; img-src data:"
    return f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'"


def user_template(file: Path) -> jinja2.Template:
    """It may extend or include our templates, and those in its own folder. Raises InputError."""
    if not (text := read_text(file)).strip():
        raise InputError(f"the template {file} is empty")
    loader = jinja2.ChoiceLoader([LOADER, jinja2.FileSystemLoader(file.parent, "utf-8-sig")])
    with template_errors(file):
        return environment().overlay(loader=loader).from_string(text)


@contextmanager
def template_errors(file: Path) -> Iterator[None]:
    """A template is a program, and can raise any error. Jinja puts its lines into the traceback."""
    try:
        yield
    except Exception as error:
        frames = extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename in ("<template>", "<unknown>")]
        cause = f"there is no template {error}" if isinstance(error, jinja2.TemplateNotFound) else error
        raise InputError(f"{file}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
