"""One source file: its text, which can be turned back into the same bytes, and the URLs that it spells."""

import codecs
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from linkdiver.model.page_names import HTML_EXTENSIONS
from linkdiver.source.readers import markdown, markup, notebook, plain, restructured
from linkdiver.source.readers.spelling import Spelling, Use

MARKDOWN = (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".mkdn", ".qmd")
RESTRUCTURED, ASCIIDOC, NOTEBOOK = (".rst", ".rest"), (".adoc", ".asciidoc"), (".ipynb",)
PROSE = (*MARKDOWN, *RESTRUCTURED, *ASCIIDOC, *NOTEBOOK)
TEMPLATES = (
    *HTML_EXTENSIONS,
    ".jinja",
    ".jinja2",
    ".j2",
    ".njk",
    ".liquid",
    ".gohtml",
    ".tmpl",
    ".hbs",
    ".erb",
    ".ejs",
)
TEMPLATES_IN_CODE = (".vue", ".svelte", ".astro", ".php")
STYLES = (".css", ".scss", ".less")
CONFIGURATION = (".yml", ".yaml", ".toml", ".json", ".py", ".js", ".mjs", ".jsx", ".ts", ".mts", ".tsx")

Reader = Callable[[str], Iterator[Spelling]]
AS_CHECKED: dict[str, Reader] = {
    **dict.fromkeys(MARKDOWN, markdown.in_markdown),
    ".mdx": markdown.in_mdx,
    **dict.fromkeys(RESTRUCTURED, restructured.in_restructured),
    **dict.fromkeys(ASCIIDOC, plain.in_asciidoc),
    **dict.fromkeys(NOTEBOOK, notebook.in_notebook),
    **dict.fromkeys(HTML_EXTENSIONS, markup.in_html),
    **dict.fromkeys(STYLES, plain.in_css),
}
AS_BUILT: dict[str, Reader] = {
    **AS_CHECKED,
    **dict.fromkeys(MARKDOWN, markdown.in_generated_markdown),
    ".mdx": markdown.in_mdx,
    **dict.fromkeys((*TEMPLATES, *TEMPLATES_IN_CODE), markup.in_template),
    **dict.fromkeys(CONFIGURATION, plain.in_configuration),
}
MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
LINE_END = re.compile(r"\r\n?|\n")


class SourceFile:
    """`is_built` says that a generator reads the file, and that it was not checked itself."""

    def __init__(self, name: str, content: bytes, is_built: bool) -> None:
        self.name, self.content, self.is_built = name, content, is_built
        self.suffix = PurePosixPath(name).suffix.lower()
        self._mark = next(filter(content.startswith, MARKS), b"")
        try:
            self.encoding = MARKS.get(self._mark, "utf-8")
            self.text = content[len(self._mark) :].decode(self.encoding)
        except UnicodeDecodeError:  # Latin-1 gives back any bytes, and URLs are mostly ASCII.
            self.encoding = "latin-1"
            self.text = content[len(self._mark) :].decode(self.encoding)

    def with_text(self, text: str) -> "SourceFile":
        return SourceFile(self.name, self._mark + text.encode(self.encoding), self.is_built)

    @cached_property
    def spellings(self) -> list[Spelling]:
        read = (AS_BUILT if self.is_built else AS_CHECKED).get(self.suffix, plain.bare_urls)
        return list(read(self.text))

    @cached_property
    def uses(self) -> list[Use]:
        if self.suffix in RESTRUCTURED:
            return list(restructured.uses_in_restructured(self.text))
        return list(markdown.uses_in_markdown(self.text)) if self.suffix in MARKDOWN else []

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in LINE_END.finditer(self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, both counted from 1."""
        line = bisect(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def lines(self, first: int, last: int) -> str:
        starts = self._line_starts
        return self.text[starts[max(first - 1, 0)] : starts[last] if last < len(starts) else None]
