"""Spells an address so that it stays one link in the place where it stands, whatever a site has put into it."""

import re
from urllib.parse import quote, unquote

from linkdiver.source.readers.spelling import Syntax

HOST = re.compile(r"(?:https?:)?//[^/?#]*|")
PLAIN_HOST = re.compile(r"((https?:)?//([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?)?", re.ASCII)
# These end a link, or start something else, in one language or another. A server reads them the same when encoded.
UNSAFE = re.compile(r"[^A-Za-z0-9._~/:?#@!&+,;=%()-]+")
UNSAFE_IN_TEXT = re.compile(r"[(),;]|_(?=[.:!-]|$)")  # reStructuredText takes `name_` for a reference.
ENDS_A_SENTENCE = re.compile(r"[.:!?~&@-]$")
YAML_MARKS = tuple("!&@%")
BALANCED = re.compile(r"[^()]*(\([^()]*\)[^()]*)*")
MAY_BE_ENTITY = re.compile(r"&(?=#|\w+;)")
DELIMITER = re.compile(r"(\\?/|\?|(?<!&)#)")
ENCODED_LETTERS = re.compile(r"(?:%[89A-F][0-9A-F])+", re.IGNORECASE)
ASCII = "".join(map(chr, range(0x21, 0x7F)))


def _encoded(found: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in found[0].encode(errors="replace"))


def _readable(found: re.Match[str]) -> str:
    return letters if (letters := unquote(found[0])).isalnum() else found[0]


def escaped(href: str, syntax: Syntax, old_href: str = "", old_spelling: str = "") -> str | None:
    r"""The parts that the old address has too keep their bytes. Returns None if it cannot be written safely.

    >>> [escaped("/a_(b)'?c&d.", syntax) for syntax in Syntax]
    ['/a_(b)%27?c&d.', '/a_(b)%27?c&amp;d.', '/a_%28b%29%27?c&d%2E']
    >>> escaped("new/caf%C3%A9_1", Syntax.MARKDOWN, "old/café_1", "old/café\\_1")
    'new/café\\_1'
    """
    host = found[0] if (found := HOST.match(href)) else ""
    if not PLAIN_HOST.fullmatch(host):
        return None
    old_parts, old_bytes = DELIMITER.split(old_href), DELIMITER.split(old_spelling)
    kept = {quote(part, ASCII): spelled for part, spelled in zip(old_parts, old_bytes, strict=False)}
    kept = kept if len(old_parts) == len(old_bytes) else {}
    parts = DELIMITER.split(href[len(host) :])
    spelled = [host.replace("/", kept.get("/", "/"))]
    for number, part in enumerate(parts, 1):
        is_last = not "".join(parts[number:])
        same = kept.get(quote(part, ASCII))
        if same is not None and (not is_last or old_spelling.endswith(same)) and BALANCED.fullmatch(same):
            spelled.append(same)
        else:
            part = _escaped_part(part, syntax, is_last)
            spelled.append(part if old_spelling.isascii() else ENCODED_LETTERS.sub(_readable, part))
    text = "".join(spelled)
    return None if syntax is Syntax.PLAIN and text.startswith(YAML_MARKS) else text


def _escaped_part(part: str, syntax: Syntax, is_last: bool) -> str:
    part = UNSAFE.sub(_encoded, part)
    if syntax is Syntax.PLAIN:
        part = UNSAFE_IN_TEXT.sub(_encoded, part)
        return ENDS_A_SENTENCE.sub(_encoded, part) if is_last else part
    if not BALANCED.fullmatch(part):
        part = re.sub(r"[()]", _encoded, part)
    if syntax is Syntax.HTML:
        return part.replace("&", "&amp;")
    return MAY_BE_ENTITY.sub("&amp;", part)
