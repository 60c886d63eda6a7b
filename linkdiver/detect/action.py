"""What an address looks like that changes something when it is requested. A run with credentials must not do so."""

import re
from urllib.parse import parse_qsl, unquote

from linkdiver.model import LinkType, type_of_target, urls

# These patterns match a name as `_words` spells it.
VERB = re.compile(
    r"\b(delete|del|remove|destroy|purge|erase|(un)?trash|restore|reset|clear|cancel|close|revoke|unsubscribe|toggle"
    r"|(de)?activate|disable|enable|(un)?approve|reject|(un)?ban|(un)?publish|(un)?follow|(un)?like|(up|down)?vote"
    r"|(add ?(to)?|empty) ?(cart|basket|bag|wishlist)|(cart|basket) add|mark (all )?(as )?(un)?read)\b"
)
COMMAND = re.compile(r"(.* )?(action|act|do|op|operation|cmd|command|task|mode|method|func)[0-9]?")
NONCE = re.compile(r"nonce\b|[cx]srf|sesskey|authenticity token|form key")
WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z0-9]+(?![a-z])|[^\x00-\x7f]+")
RECORD = re.compile(r"[0-9]+|[0-9a-f-]{16,}", re.IGNORECASE)
PROGRAMS = ("php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi", "pl", "cfm")
FILES = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.IMAGE, LinkType.FONT)


def _words(name: str) -> str:
    return " ".join(WORD.findall(name)).lower()


def _is_command(name: str, value: str) -> bool:
    if COMMAND.fullmatch(name):
        return bool(VERB.search(_words(value)))
    return bool(VERB.match(name))


def _ends_in_verb(path: str, names_a_record: bool) -> bool:
    segments = [segment.partition(";")[0] for segment in unquote(path).split("/") if segment]
    while segments and RECORD.fullmatch(segments[-1]):
        segments.pop()
    name, _, extension = (segments or [""])[-1].partition(".")
    is_program = extension.lower() in PROGRAMS
    if extension and not is_program:
        return False
    # More words after the verb make the title of an article, unless a program or a record goes with them.
    matches = VERB.match if is_program or names_a_record else VERB.fullmatch
    return bool(matches(_words(name)) or _words(" ".join([*segments[-2:-1], name])) in ("cart add", "basket add"))


def is_action(url: str) -> bool:
    """Whether a web URL has a nonce, or a verb as a parameter or as its last segment.

    >>> [is_action("https://a.test" + path) for path in ("/7/delete", "/?do=trash", "/delete-a-post", "/?q=delete")]
    [True, True, False, False]
    """
    if type_of_target(url) in FILES:
        return False
    path, _, query = url[len(urls.origin_of(url)) :].partition("?")
    parameters = {_words(name): value for name, value in parse_qsl(query, keep_blank_values=True)}
    # The nonce of an OpenID request only belongs to a login.
    if "client id" not in parameters and any(map(NONCE.search, parameters)):
        return True
    names_a_record = any(name.rpartition(" ")[2] == "id" for name in parameters)
    return any(map(_is_command, parameters, parameters.values())) or _ends_in_verb(path, names_a_record)
