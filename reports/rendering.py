"""The Jinja environment for linkdiver's pages."""

from base64 import b64encode
from contextlib import suppress
from functools import cache
from hashlib import sha256
from inspect import getmembers, isfunction

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from linkdiver.version import VERSION

from . import wording

LOADER = PackageLoader(__package__)
FILTERS = {name: value for name, value in getmembers(wording, isfunction) if value.__module__ == wording.__name__}


class CompiledTemplates(FileSystemBytecodeCache):
    """Compiling the templates takes longer than filling them in for most sites, so it is done once on a machine."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full disk only costs time
            super().dump_bytecode(bucket)


@cache
def environment() -> Environment:
    templates = Environment(
        loader=LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(FILTERS)
    with suppress(OSError, RuntimeError):  # there is no private temporary folder
        templates.bytecode_cache = CompiledTemplates(pattern=f"linkdiver-{VERSION}-%s.cache")
    return templates


def source(name: str) -> Markup:
    """A stylesheet or script from among the templates, as written."""
    return Markup(LOADER.get_source(environment(), name)[0])


def inlined(style: Markup, script: Markup) -> dict[str, str]:
    """For a page in one file. Should a site's text ever get through as markup, the policy keeps it from running."""
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    allowed = f"style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'; img-src data:"
    return {
        "style": style,
        "script": script,
        "policy": f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'",
    }
