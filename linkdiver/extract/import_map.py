"""The modules that an import map names."""

import re
from collections.abc import Iterator

from linkdiver.extract.json_text import load_with_lines, strings_in
from linkdiver.extract.resolver import Reference
from linkdiver.model import Element, LinkType, Role

# Browsers ignore an address of any other form. One that ends in a slash is a prefix, and names no file.
MODULE = re.compile(r"(\.{0,2}/|[a-z][a-z0-9+.-]*:).*(?<!/)", re.IGNORECASE)


def import_map_references(text: str, first_line: int) -> Iterator[Reference]:
    """Each is a guess, since a browser requests a module only once a script imports it."""
    members = load_with_lines(text, first_line)
    if not (isinstance(members, dict) and isinstance(scopes := members.get("scopes", {}), dict)):
        raise ValueError("it and its scopes must be JSON objects")
    for name, modules in ("imports", members.get("imports", {})), *(("scopes", each) for each in scopes.values()):
        if not isinstance(modules, dict):
            raise ValueError(f"its {name} must be JSON objects")
        element = Element("importmap", name, LinkType.SCRIPT, Role.GUESS, visible=False)
        for address in modules.values():
            yield from ((href, element, line, "") for href, line in strings_in(address) if MODULE.fullmatch(href))
