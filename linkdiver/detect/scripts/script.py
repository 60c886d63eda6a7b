"""What one script could do towards an anchor."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from msgspec import DecodeError, Raw, json

from linkdiver.detect.scripts import names
from linkdiver.detect.scripts.libraries import without_libraries

# After any of these, a name may come from somewhere that we do not see.
OPAQUE = re.compile(
    r"""\b(?:fetch|XMLHttpRequest|WebSocket|WebTransport|EventSource|(?:Shared|service)?Worker|WebAssembly
            |contentDocument|contentWindow|onmessage|XSLTProcessor|importScripts
            |atob|fromBase64|unescape|fromCharCode|fromCodePoint|TextDecoder|DecompressionStream
            |eval|createAttribute|setAttributeN\w+|setNamedItem)\b
      | \b(?:import|Function)\s*\((?!["']return\ this["']\))
      | \.(?:ajax|getJSON|getScript|tabs|template|globalEval)\s*\(
      | (?:\$|jQuery)\.(?:get|post)\s*\( | \.load\s*\((?!\s*(?:\)|function))
      | (?:(?:inner|outer)HTML|\.html\(\))\s*\.\s*(?:replace|split)    # It may change the ids in the page's own markup.
      | (?<![\w)\]])\[\w+\.id\b[^\]\n]{0,80}\]\s*=(?!=)
      | \.reverse\(\)\s*\.join | \(\s*["']message["'] | (?i:<script\b|script\ src\b|/script>|<iframe\b|(?:id|name)%3D)
      | \.(?:setAttribute|attr|prop)\s*\(\s*+(?!\{|["'`](?:data-|aria-|[\w:-]+["'`]\s*[,)]))    # a computed attribute
      | \bObject\.assign\s*\([^()]*\bdataset""",
    re.VERBOSE,
)
COMMENT_LINES = re.compile(r"^[ \t]*(?://.*|/\*[\s\S]*?(?:\*/|\Z))", re.MULTILINE)
JOINED_STRINGS = re.compile(r"""(?<=\w)(["'])\s*\+\s*\1(?=\w)""")
DATA = re.compile(r"\s*(?:(?:var|let|const)\s+)?[\w$.]+\s*=\s*(?=[\[{])")
IMPORT = re.compile(r"""\b(?:import|(?:import|export)\b[\w\s{},*$]{1,2000}?\bfrom)\s*(["'])(.+?)\1""")
MAKES_SCRIPT = re.compile(r"""createElement(?:NS)?\s*\((?!\s*["'`](?!script|iframe|http)[\w-]+["'`]\s*[,)])""", re.I)
SOURCE = re.compile(r"""(?:\.(?:src|text|textContent)\s*=(?!=)|\bsrc["'`]?\s*[,:])([^;\n]{0,200})""")
PLAIN_SOURCE = re.compile(r"""(?:\s*(?:[\w$]+|["'][^"']*\.m?js(?:\?[^"']*)?["'])\s*(?:\+|[,)}].*|$))+""")
ENDS_A_FILE = re.compile(r"""\.m?js["'`?]""")
FILE = re.compile(r"""["'`]([^"'`\s]{0,300}\.m?js(?:\?[^"'`\s]{0,100})?)["'`]""")
NAVIGATES = re.compile(
    r"""\blocation(?:(?:\.href|\.pathname)?\s*=(?!=)|\.(?:replace|assign)\b\(?+)(?!\s*["']\#)|["']refresh["']"""
)
READS_FRAGMENT = re.compile(r"\.hash\b|\blocation\.href\b(?!\s*=[^=])|\bdocument\.URL\b|\blocation\s*[)+]|\.toString\(")


class Script(NamedTuple):
    makes: frozenset[str]  # how the names begin that it could give to elements
    imports: tuple[str, ...] = ()
    adds_scripts: bool = False
    files: tuple[str, ...] = ()  # the scripts that it names, which it or another may add
    navigates: bool = False
    reads_fragment: bool = False


UNKNOWN = Script(frozenset({names.ANY}))
IDLE = Script(frozenset())


def _split_off_data(text: str) -> tuple[str, str]:
    """A search index is megabytes of JSON, in which a word such as `fetch` does nothing."""
    if assignment := DATA.match(text):
        start, end = assignment.end(), max(text.rfind("]"), text.rfind("}")) + 1
        with suppress(DecodeError, RecursionError, UnicodeError):
            json.decode(text[start:end], type=Raw)
            return text[start:end], text[:start] + "0" + text[end:]
    return "", text


def read_script(text: str) -> Script:
    """
    >>> read_script("import {a} from './a.js'; menu.innerHTML = a").imports
    ('./a.js',)
    >>> read_script("fetch('/menu').then(show)") == UNKNOWN
    True
    """
    data, code = _split_off_data(text)
    code, makes = without_libraries(code)
    code = JOINED_STRINGS.sub("", COMMENT_LINES.sub("", code))
    if OPAQUE.search(code):
        return UNKNOWN
    makes.update(names.set_by(code), names.written_by(code), names.held_by(data), names.written_by(data))
    files = [file for part in (code, data) if ENDS_A_FILE.search(part) for file in FILE.findall(part)]
    sources = SOURCE.findall(code) if MAKES_SCRIPT.search(code) else []
    if names.ANY in makes or (sources and not (files and all(map(PLAIN_SOURCE.fullmatch, sources)))):
        return UNKNOWN
    imports = tuple(found[2] for found in IMPORT.finditer(code))
    leaves, reads_fragment = bool(NAVIGATES.search(code)), bool(READS_FRAGMENT.search(code))
    return Script(frozenset(makes), imports, bool(sources), tuple(files), leaves, reads_fragment)


def sends_visitor_on(inline: Script, scripts: Collection[Script]) -> bool:
    """Whether the anchor may be on another page. A menu or a search box also navigates, but drops the fragment."""
    return inline.navigates or any(
        each.navigates and (each.reads_fragment or inline.reads_fragment) for each in scripts
    )
