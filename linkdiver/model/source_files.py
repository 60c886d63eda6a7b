"""The kinds of file that people write in a repository, and the made-up address at which a repository is checked."""

import re
from collections.abc import Collection
from posixpath import splitext
from urllib.parse import unquote

REPOSITORY_URL = "https://repository.invalid/"
REPOSITORY_LINK = re.compile(re.escape(REPOSITORY_URL) + r"(\S*)")

# No server sends these media types, so a Markdown file on a site stays a plain file.
MARKDOWN, MKDOCS, MDX, NOTEBOOK = "text/x.markdown", "text/x.mkdocs", "text/x.mdx", "text/x.notebook"
RST, ASCIIDOC, PLAIN_TEXT, HTML_TEMPLATE = "text/x.rst", "text/x.asciidoc", "text/x.plain", "text/x.html-template"
TYPE_BY_EXTENSION = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".mkdn"), MARKDOWN),
    ".mdx": MDX,
    ".ipynb": NOTEBOOK,
    ".rst": RST,
    **dict.fromkeys((".adoc", ".asciidoc"), ASCIIDOC),
}

# These stand first among a source's anchors, and say what else a fragment may name. No id has a line break.
LINES = "\nlines:"  # The number of lines follows.
ANY_CASE = "\nany case"
ANY_NAME = "\nany name"  # We cannot tell which anchors the file has.
LINE_RANGE = re.compile(r"L([0-9]{1,18})(?:C[0-9]+)?(?:-L?([0-9]{1,18})(?:C[0-9]+)?)?")


def source_type_of(name: str) -> str | None:
    """
    >>> source_type_of("docs/README.MD"), source_type_of("notes.txt")
    ('text/x.markdown', None)
    """
    return TYPE_BY_EXTENSION.get(splitext(name)[1].lower())


def is_in_source(name: str, anchors: Collection[str]) -> bool:
    """Whether a decoded fragment names lines of a source, or one of its anchors as GitHub looks them up.

    >>> [is_in_source(name, [f"{LINES}9", ANY_CASE, "rye"]) for name in ("L2-L9", "L10", "Rye", "wheat")]
    [True, False, True, False]
    """
    if not (first := next(iter(anchors), "")).startswith(LINES):
        return False
    if lines := LINE_RANGE.fullmatch(name):
        return all(0 < int(line) <= int(first.removeprefix(LINES)) for line in filter(None, lines.groups()))
    name = name.removeprefix("user-content-")
    return ANY_NAME in anchors or (ANY_CASE in anchors and (name in anchors or name.lower() in anchors))


def with_file_names(text: str) -> str:
    """Puts its path from the repository's root in place of each made-up URL.

    >>> with_file_names("try https://repository.invalid/docs/caf%C3%A9.md#a or https://repository.invalid/")
    'try docs/café.md#a or /'
    """
    return REPOSITORY_LINK.sub(lambda url: unquote(url[1]) or "/", text) if REPOSITORY_URL in text else text
