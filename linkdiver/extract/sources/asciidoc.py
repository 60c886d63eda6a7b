"""The http and https URLs of AsciiDoc, outside its code and its comments."""

import re

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.extract.sources.plain_text import blanked, spelled_urls
from linkdiver.model import Document
from linkdiver.model.source_files import ANY_NAME

CODE_OR_COMMENT = re.compile(
    r"(?:\A|(?<=\n\n)|(?<=\]\n)|(?<=\+\n))(-{4,}|\.{4,})\n(?s:.*?)^\1$|^(/{4,}|```).*\n(?s:.*?)^\2$|^//.*|`[^`\n]+`",
    re.MULTILINE,
)
# A URL ends at the bracket that opens its text.
URL = re.compile(r"""(?<![a-zA-Z\\])https?://(?=\w)[^\s<>`"\[\]]+?(?=(?:\+\+)?[\s<>`"\[\]]|\Z)""")


def read_asciidoc(order: ParseOrder, resolver: Resolver) -> Document:
    text = text_of(order)
    return page_of(order, resolver, text, lambda: spelled_urls(blanked(CODE_OR_COMMENT, text), URL), [ANY_NAME])
