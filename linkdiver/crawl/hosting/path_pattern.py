"""Vercel's patterns for paths, which are those of the path-to-regexp library, version 6."""

import re
from urllib.parse import unquote

from linkdiver.crawl.hosting.rule import ANY

NAME = re.compile(r":(\w+)", re.ASCII)
TEXT = re.compile(r"(?:\\.|[^\\:({}*+?])*", re.DOTALL)


def as_python(regex: str) -> str:
    """
    >>> as_python("(?<lang>en|de)(?<!x)")
    '(?P<lang>en|de)(?<!x)'
    """
    return re.sub(r"\(\?<(?=\w)", "(?P<", regex)


def _text(source: str) -> tuple[str, str]:
    """Cuts the plain text off the front."""
    written = found[0] if (found := TEXT.match(source)) else ""
    return unquote(re.sub(r"\\(.)", r"\1", written)), source[len(written) :]


def _variable(source: str) -> tuple[str, str, str]:
    """Cuts `:name`, `(regex)` or `:name(regex)` off the front. Returns its group's opening, its regex and the rest."""
    name = NAME.match(source)
    opening, source = (f"(?P<{name[1]}>", source[name.end() :]) if name else ("(", source)
    if not source.startswith("("):
        return opening, "[^/]+?" if name else "", source
    depth = 0
    for mark in re.finditer(r"\\.|[()]", source):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth:
            return opening, as_python(source[1 : mark.start()]), source[mark.end() :]
    raise ValueError('a ( in "source" is never closed')


def compile_path(source: str) -> tuple[str, str]:
    """The regular expression and the outline for a pattern.

    >>> compile_path("/post/:id([0-9]+)?")[0]
    '/post(?:/(?P<id>[0-9]+))?'
    """
    pattern = outline = ""
    while source:
        text, source = _text(source)
        before = after = ""
        if is_braced := source.startswith("{"):
            before, source = _text(source[1:])
        elif source and text.endswith(("/", ".")):
            text, before = text[:-1], text[-1]
        pattern, outline = pattern + re.escape(text), outline + text
        if not source:
            break
        opening, regex, source = _variable(source)
        if is_braced:
            after, source = _text(source)
        if not (source.startswith("}") if is_braced else regex):
            raise ValueError('"source" is no path pattern; write any path as /:path* or /(.*), and a query under "has"')
        source = source[is_braced:]
        times = source[0] if source.startswith(("?", "*", "+")) else ""
        source = source[len(times) :]
        # A segment before `/:name` stays whole, unless text may take the place of that.
        is_segment = before.startswith("/") and (times in ("", "+") or source[:1] in ("", "/"))
        outline += f"/{ANY}" if is_segment else ANY
        before, after = re.escape(before), re.escape(after)
        if regex and times in ("*", "+") and before + after:
            regex, times = f"(?:{regex})(?:{after}{before}(?:{regex}))*", "?" if times == "*" else ""
        pattern += f"(?:{before}{regex and f'{opening}{regex})'}{after}){times}"
    return pattern, outline
