"""The http and https URLs of reStructuredText, outside its code and its comments."""

import re

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.extract.sources.plain_text import blanked, spelled_urls
from linkdiver.model import Document
from linkdiver.model.source_files import ANY_NAME

DEEPER_LINES = r"(?:\n[ \t]*(?=\n)|\n(?P=indent)[ \t]+.*)*"
CODE_OR_COMMENT = re.compile(
    rf"""^(?P<indent>[ \t]*)\.\.(?:\ (?:code|code-block|sourcecode|doctest|testcode|math)::.*
                                | \ (?![_\[|]|[\w:+.-]+\ ?::).* | $){DEEPER_LINES}
      | ^[ \t]*>>>\ .*(?:\n.+)* | ``[^`]+``""",
    re.MULTILINE | re.VERBOSE,
)
LITERAL_BLOCK = re.compile(rf"^(?P<lead>(?P<indent>[ \t]*+)(?!\.\. ).*::)[ \t]*(?=\n[ \t]*\n){DEEPER_LINES}", re.M)
WRAPPED_URL = re.compile(r"<(https?://[^<>`\n]*\n[^<>`]*)>`_")


def _prose(text: str) -> str:
    text = LITERAL_BLOCK.sub(lambda block: block["lead"] + "\n" * block[0].count("\n"), blanked(CODE_OR_COMMENT, text))
    return WRAPPED_URL.sub(lambda url: f"<{''.join(url[1].split())}>" + "\n" * url[0].count("\n"), text)


def read_rst(order: ParseOrder, resolver: Resolver) -> Document:
    return page_of(order, resolver, text := text_of(order), lambda: spelled_urls(_prose(text)), [ANY_NAME])
