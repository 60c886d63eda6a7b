"""What a way to log out looks like. A run with credentials must not follow one."""

import re

PATH = re.compile(r"(?i:(log|sign)(out|off)|(?<![a-z])(log|sign)[-_](out|off))(?![a-z])")
TEXT = re.compile(
    r"\W*((log|sign)[ -]?(out|off)|abmelden|ausloggen|(se )?déconne(xion|cter)|cerrar sesión)\W*", re.IGNORECASE
)


def is_logout(path: str) -> bool:
    """
    >>> is_logout("/doLogoutNow"), is_logout("/blog-outline")
    (True, False)
    """
    return PATH.search(path) is not None


def says_logout(link_text: str) -> bool:
    return TEXT.fullmatch(link_text) is not None
