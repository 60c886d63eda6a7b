"""MDX: Markdown with imports, components and comments of its own."""

import re

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.sources.github import read_markdown
from linkdiver.extract.sources.page import text_of
from linkdiver.model import Document

# Code comes first, so that what only looks like MDX inside it is left alone. `{/* #id */}` names a heading.
PART = re.compile(
    r"""(?P<code> ^[ \t]*(?P<fence>`{3,}|~{3,}) (?s:.*?) (?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z) | `[^`\n]+` )
      | \{/\*(?!\ ?\#\S+\ ?\*/) (?s:.*?) (?:\*/\}|\Z)
      | (?:\A|(?<=\n\n)|(?<=---\n)) (?:import|export)\ .+ (?:\n.+)*
      | ^[ \t]*</?[A-Z][\w.]*(?:\s(?:(?!href=|src=|id=)[^<>\n])*)?>[ \t]*$""",
    re.MULTILINE | re.VERBOSE,
)
INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


def as_markdown(text: str) -> str:
    """Keeps each line in its place. In MDX, indenting makes no code, and the inside of a component is Markdown."""
    return INDENT.sub("", PART.sub(lambda part: part["code"] or "\n" * part[0].count("\n"), text))


def read_mdx(order: ParseOrder, resolver: Resolver) -> Document:
    return read_markdown(order, resolver, as_markdown(text_of(order)))
