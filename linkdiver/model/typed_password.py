"""Tells when an address that someone typed holds a password with a bare / ? or #.

A browser ends the host at that character, so it takes the user's name for the host, and the password for a port and a
path. Such an address must be neither requested nor shown.
"""

import re

from linkdiver.model.domains import has_known_suffix

PARTS = re.compile(r"https?:[/\\]*([^/\\?#]*)(.*)", re.IGNORECASE | re.DOTALL)
HOST_AND_PORT = re.compile(r"(\[.*\]|[^:]+)(:[0-9]{1,5})?")
NUMERIC_HOST = re.compile(r"\[.*\]|[0-9]+(\.[0-9]+){3}")
UP_TO_FIRST_VALUE = re.compile(r"/[^?]*\?[^=]*=")
AFTER_AT = re.compile(r"(/?)@(\[[^\]@]*\]|[^/\\?#:@]*)")
PASSWORD_ADVICE = "percent-encode any / ? or # in a password (%2F %3F %23), or else the @ after the host (%40)"


def _is_plainly_a_host(name: str) -> bool:
    return bool(NUMERIC_HOST.fullmatch(name)) or has_known_suffix(name.lower())


def has_bare_password(url: str) -> bool:
    """An @ after the host may end a password if a colon stands before it in the host's part.

    It is taken to, unless the host is plainly one, or the @ stands where addresses have one: in a parameter, before a
    handle as in /@ann, or before a number as in logo@2x.png.

    >>> [has_bare_password(f"https://{each}") for each in ("ann:12/3@a.test", "a.test:12/3@b", "wiki:12/@ann")]
    [True, False, False]
    """
    if not (parts := PARTS.fullmatch(url)) or ":" not in parts[1] or "@" not in parts[2]:
        return False
    login, _, place = parts[1].rpartition("@")
    if not (host := HOST_AND_PORT.fullmatch(place)) or (login and ":" not in login):
        return True
    rest = found[0] if (found := UP_TO_FIRST_VALUE.match(parts[2])) else parts[2]
    return not _is_plainly_a_host(host[1]) and any(
        _is_plainly_a_host(other) or (other[:1].isalpha() and not slash) for slash, other in AFTER_AT.findall(rest)
    )
