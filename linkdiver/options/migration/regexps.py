"""Turns the regexps of Rust and JavaScript into Python's. Each function raises ValueError if it cannot."""

import re

POSIX_CLASSES = {
    **{"alnum": "0-9A-Za-z", "alpha": "A-Za-z", "ascii": r"\x00-\x7f", "blank": r"\t ", "cntrl": r"\x00-\x1f\x7f"},
    **{"digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~", "space": r"\s"},
    **{"upper": "A-Z", "word": r"\w", "xdigit": "0-9A-Fa-f"},
}
WORD_START, WORD_END = r"\b(?=\w)", r"\b(?<=\w)"
RUST_SPELLINGS = {
    **{r"\z": r"\Z", "(?<": "(?P<"},
    **{r"\<": WORD_START, r"\b{start}": WORD_START, r"\>": WORD_END, r"\b{end}": WORD_END},
}
RUST_TOKEN = re.compile(r"\\[bxuU]\{[^}]*\}|\\.|\(\?<(?![=!])|(?P<set>\[\^?\]?(?:\[:\w+:\]|\\.|[^]\\])*\])")
IN_RUST_SET = re.compile(r"\\[xuU]\{[^}]*\}|\\.|\[:(\w+):\]|(?P<operator>\[|&&|--|~~)")
JAVASCRIPT_SPELLINGS = {"(?<": "(?P<", "[^]": r"[\s\S]", "[]": "(?!)", "{,": r"\{,"}
JAVASCRIPT_TOKEN = re.compile(r"\\k<(?P<name>\w+)>|\\c?.|\(\?<(?![=!])|\{,|(?P<set>\[(?:\\.|[^]\\])*\])")
IN_JAVASCRIPT_SET = re.compile(r"\\.|[\[&~|]")
MEANINGLESS_ESCAPE = re.compile(r"\\[^\WbBcdDfnrsStuvwWx0-9]")
LEADING_FLAGS = re.compile(r"(\^?)\(\?([imsx]+)\)(.*)", re.DOTALL)


def _from_rust(token: re.Match[str]) -> str:
    if token.lastgroup == "set":
        return "[" + IN_RUST_SET.sub(_from_rust, token[0][1:])
    if token.lastgroup == "operator":
        raise ValueError("Python's regexps cannot nest or combine sets of characters")
    if token[0].startswith("[:") and token[1] in POSIX_CLASSES:
        return POSIX_CLASSES[token[1]]
    if code := re.fullmatch(r"\\[xuU]\{([0-9a-fA-F]+)\}", token[0]):
        return rf"\U{code[1]:0>8}"
    return RUST_SPELLINGS.get(token[0], token[0])


def from_rust(pattern: str) -> str:
    r"""
    >>> print(from_rust(r"^(?i)/v(?<n>[[:digit:].]+)\z"))
    (?i:^/v(?P<n>[0-9.]+)\Z)
    """
    pattern = RUST_TOKEN.sub(_from_rust, pattern)
    # Python takes bare flags only at the very start, where they could not stay if the regexp were combined.
    return f"(?{flags[2]}:{flags[1]}{flags[3]})" if (flags := LEADING_FLAGS.fullmatch(pattern)) else pattern


def _from_javascript(token: re.Match[str]) -> str:
    if token[0] in JAVASCRIPT_SPELLINGS:
        return JAVASCRIPT_SPELLINGS[token[0]]
    if token.lastgroup == "name":
        return f"(?P={token['name']})"
    if token.lastgroup == "set":
        return "[" + IN_JAVASCRIPT_SET.sub(_from_javascript, token[0][1:])
    if len(token[0]) == 1:
        return re.escape(token[0])
    return token[0][1] if MEANINGLESS_ESCAPE.fullmatch(token[0]) else token[0]


def from_javascript(pattern: str) -> str:
    r"""Without the flag `u`, an escape that JavaScript does not know stands for its letter.

    >>> print(from_javascript(r"\A(?<n>[[\d])\k<n>"))
    A(?P<n>[\[\d])(?P=n)
    """
    return JAVASCRIPT_TOKEN.sub(_from_javascript, pattern)


def _replacement(template: str, references: str) -> str:
    def spell(token: re.Match[str]) -> str:
        if not token.lastindex:
            return r"\\" if token[0] == "\\" else r"\044"  # This is a dollar sign that --remap leaves alone.
        is_followed_by_digit = template[token.end() : token.end() + 1].isdigit()
        group = token[token.lastindex].replace("&", "0")
        return f"${group}" if group.isdigit() and not is_followed_by_digit else rf"\g<{group}>"

    return re.sub(rf"\\|\$\$|{references}", spell, template)


def replacement_from_rust(template: str) -> str:
    r"""
    >>> print(replacement_from_rust("/$1/${1}0/$name"))
    /$1/\g<1>0/\g<name>
    """
    return _replacement(template, r"\$\{(\w+)\}|\$(\w+)")


def replacement_from_javascript(template: str) -> str:
    r"""
    >>> print(replacement_from_javascript("/$&/$<name>/$name"))
    /$0/\g<name>/$name
    """
    if re.search("[$][`']", template):
        raise ValueError("a replacement can only use the regexp's groups")
    return _replacement(template, r"\$<(\w+)>|\$([0-9]{1,2}|&)")


def unless(pattern: str, exception: str) -> str:
    """A regexp for what `pattern` is found in, and `exception` is not.

    >>> unless("^https://", "^https://a[.]test/"), unless("a|b", "c")
    ('^(?!https://a[.]test/)https://', '^(?!.*(?:c)).*(?:a|b)')
    """

    def from_start(regexp: str) -> str:
        return regexp[1:] if regexp.startswith("^") and "|" not in regexp else f".*(?:{regexp})"

    return f"^(?!{from_start(exception)}){from_start(pattern)}"
