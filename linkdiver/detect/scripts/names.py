"""The names that some code or markup could give an element, each known only by how it begins."""

import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

ANY = ""  # Every name begins with this.
END = " "  # A beginning that ends with this is a whole name.
SPELLED = r"[\w.:-]{0,80}"  # Other characters may be escaped, so a name is compared only up to the first of them.
PLACEHOLDER = re.compile(r"(?<!^)__|^__(?=[A-Za-z_]+__)|[A-Z]{2,}(?![a-z])")  # as in "row-INDEX", which is replaced

# A string that is all of a value, or its beginning. After `"a".repeat` or `"a" == b`, the value may be anything.
LITERAL = re.compile(rf"""\s*(["'`])({SPELLED})(?:\$\{{|(?:(?!\1).){{0,200}}\1(?=\s*[+;,)}}\]]|\s*\n\s*[\w/]|\s*$))""")
NO_STRING = re.compile(r"\s*(?:null|true|false|undefined|\{|\[\s*\]|\"\"|'')\s*[;,)}\n]")
PROPERTY = re.compile(r"\.\s*(?:id|name)\s*(?:(\+=)|(?:\|\||\?\?|&&)?=(?!=))")
KEY = re.compile(r"[{,]\s*(?:id|name)\s*(:|(?=[,}]))")
QUOTED = re.compile(r"""(["'`])(?:id|ID|name)\1\s*(,|:|\]\s*=(?!=))?""")
READS = re.compile(r"(?:(?:get|has|remove)Attribute|\.attr|\.prop|removeAttr)\(\s*$|[=!]=\s*$")
JSON_KEY = re.compile(r'"(?:id|name)"\s*:')
IN_CODE = re.compile(rf"""(?i)(?:id|name)(?:=|(?<=\sid)\s+=\s*(?=\\?["'][^<>;\n]*>))\\*["']?({SPELLED})""")
ATTRIBUTE_STARTS = (" ", "\t", "\n", '"', "'", "`", "}", "\\n", "\\t")

QUOTE = r"""(?:\\*["']|&quot;|&#0*3[49];|&#x0*2[27];|%2[27]|\\u002[27])"""
IN_PAGE = re.compile(rf"(?:id|name|ID|NAME){QUOTE}?\s*(?:=|:|%3[Dd])\s*({QUOTE})?({SPELLED})({QUOTE}|[\s>]|&gt;)?")


def _beginning(spelled: str) -> str:
    return PLACEHOLDER.split(spelled, maxsplit=1)[0].lower()


def _of_value(code: str, start: int) -> Iterator[str]:
    if not NO_STRING.match(code, start):
        literal = LITERAL.match(code, start)
        yield _beginning(literal[2]) if literal else ANY


def set_by(code: str) -> Iterator[str]:
    """Those that it assigns, or passes to anything that may set an attribute.

    >>> list(set_by("a.id = 'row-' + n; b.setAttribute('name', `L${n}`); c.getAttribute('id'); d.id == e"))
    ['row-', 'l']
    >>> list(set_by("make('h2', {id: slug(text)})")) == [ANY]
    True
    """
    for found in PROPERTY.finditer(code):
        yield from [ANY] if found[1] else _of_value(code, found.end())
    for found in KEY.finditer(code):
        yield from _of_value(code, found.end()) if found[1] else [ANY]
    for found in QUOTED.finditer(code):
        if found[2]:
            yield from _of_value(code, found.end())
        elif not READS.search(code, max(0, found.start() - 30), found.start()):
            yield ANY


def held_by(data: str) -> Iterator[str]:
    """Those in JSON, which other code may copy to an element."""
    for found in JSON_KEY.finditer(data):
        yield from _of_value(data, found.end())


def written_by(code: str) -> Iterator[str]:
    """Those in the markup that its strings hold.

    >>> list(written_by('''html = '<p id="note-' + n + '">'; find("[id=a]"); get("/?id=" + n)'''))
    ['note-']
    """
    for found in IN_CODE.finditer(code):
        if code.endswith(ATTRIBUTE_STARTS, 0, found.start()):
            yield _beginning(found[1])


def kept_in(page: str) -> Iterator[str]:
    """Those that a script could copy from a page: from a comment, a data attribute or escaped markup.

    >>> list(kept_in('<p data-id="rye"><!-- <p id="row-{{n}}"> --> id=%d'))
    ['rye ', 'row-']
    """
    for found in IN_PAGE.finditer(page):
        opening, spelled, closing = found.groups()
        if spelled and (opening or closing):
            yield spelled.lower() + (END if closing else "")


def _whole(name: str) -> str:
    return re.split(r"[^\w.:-]", name, maxsplit=1)[0][:80].lower() + END


def may_be_among(fragment: str, beginnings: Collection[str]) -> bool:
    """
    >>> [may_be_among(fragment, {"row-", "rye "}) for fragment in ("Row-7", "rye", "rye-bread")]
    [True, True, False]
    """
    spellings = (_whole(name) for name in (fragment, unquote(fragment), "user-content-" + unquote(fragment)))
    return any(name[:length] in beginnings for name in spellings for length in range(len(name) + 1))
