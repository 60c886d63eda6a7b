"""Libraries and generators' scripts that look able to do anything, but of their own accord make few anchors or none."""

import re
from typing import NamedTuple

# Statistics, which add nothing to a page. Google's Tag Manager proper can add anything, so it is not among them.
HARMLESS = re.compile(
    r"https://((www|ssl)\.google-analytics\.com/|www\.googletagmanager\.com/gtag/|plausible\.io/js/"
    r"|static\.cloudflareinsights\.com/|gc\.zgo\.at/|cdn\.usefathom\.com/)"
)

COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)|//.*"
TOKEN = re.compile(
    rf"""([{{}}()])|{COMMENT}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`(?:[^`\\]|\\[\s\S])*+`"""
    r"|(?:(?<=[(,=:\[!&|?{;])|(?<=return))\s{0,80}/(?![*/])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,999}+\]){1,999}+/"
)
GOES_ON = re.compile(r"[ \t]*(?:[({]|\.call\()")
# A bundler moves a library's banner to the top of the site's own code, so the library's own wrapper must follow it.
AFTER_BANNER = r"[\s\S]{0,1500}?\*/(?=[\s;]*[!(]\s*function\s*\([\w\s,]+\)\s*\{"
PLUGIN = AFTER_BANNER + r"""[^}]{0,300}define\(\s*\[\s*["']jquery)"""


class Library(NamedTuple):
    start: str
    end: str | None = None  # None if it is one function that calls itself
    makes: tuple[str, ...] = ()  # how the names begin that it gives to elements


LIBRARIES = (
    Library(rf"jQuery (?:JavaScript Library )?v[1-4]\.{AFTER_BANNER}[^}}]{{0,900}}module\.exports\b[^}}]*\.document)"),
    Library(rf"jQuery UI - v1\.{PLUGIN}", makes=("ui-id-",)),
    Library(r'function\([\w,]+\)\{[^{}]{0,80}define\("ui/', makes=("ui-id-",)),  # as Debian builds jQuery UI
    Library(rf"@author Ariel Flesler{PLUGIN}"),  # scrollTo
    Library(rf"SmartMenus jQuery Plugin{PLUGIN}", makes=("sm-",)),
    Library(rf"PowerTip v1\.{PLUGIN}", makes=("powertip",)),
    Library(r"""\(function ?\(\w+, ?\w+\) ?\{[^{}]{0,300}define\(["']underscore["']"""),
    Library(r"""!function\(\w,\w\)\{[^{}]{0,300}define\("underscore",\w\)"""),
    Library(r"""PLURAL_EXPR = new Function\(\s*["']n["']""", end=""),  # Sphinx
    Library(
        r"@licstart[\s\S]{0,300}Dimitri van Heesch",  # Doxygen
        end=r"@license-end",
        makes=("msearch", "searchbox", "main-menu", "nav-", "navtree", "page-nav", "splitbar"),
    ),
    Library(
        r'\A"use strict";(?:window\.RUSTDOC_|function resourcePath\(basename,extension\))',
        end=r"\Z",
        makes=("implementations", "trait-implementations", "help", "search", "settings", "sidebar", "rustdoc-"),
    ),
    Library(r'\A"use strict";const builtinThemes=\["light","dark","ayu"\]', r"\Z", ("themestyle",)),  # also rustdoc's
    Library(r"window\.register_implementors\(", end="", makes=("impl-",)),  # This data has rustdoc add to a trait.
    Library(
        r'\A"use strict";\(\(\)=>\{(?=[\s\S]*data-md-component)',  # Material for MkDocs
        end=r"window\.component\$=\w+;\}\)\(\);",
        makes=("__",),
    ),
)


def _end_of_call(code: str, start: int) -> int | None:
    depth = 0
    for token in TOKEN.finditer(code, start):
        if bracket := token[1]:
            depth += 1 if bracket in "({" else -1
            if depth < 0 or not (depth or GOES_ON.match(code, token.end())):
                return None if depth else token.end()
    return None


def without_libraries(code: str) -> tuple[str, set[str]]:
    """The rest of a script, which may be the site's own code, and the names that its libraries make.

    >>> without_libraries('/*! jQuery UI - v1.13 */(function(f){define(["jquery"],f)})(function(){a.id=b});own()')
    ('/*! jQuery UI - v1.13 */;own()', {'ui-id-'})
    """
    made: set[str] = set()
    for library in LIBRARIES:
        kept, position, starts = [], 0, re.compile(library.start)
        while found := starts.search(code, position):
            start = found.end() if found[0].endswith("*/") else found.start()
            if library.end is None:
                end = _end_of_call(code, start)
            else:
                end = (last := re.compile(library.end).search(code, found.end())) and last.end()
            if not end:
                break
            kept.append(code[position:start])
            position = end
            made.update(library.makes)
        code = "".join([*kept, code[position:]])
    return code, made
