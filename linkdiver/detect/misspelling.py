"""Whether an address that is not http or https is a slip of the pen. Any other scheme may be some app's own."""

import re
from functools import lru_cache
from urllib.parse import parse_qs, unquote

from linkdiver.model import Finding, Reason, Verdict, urls

COMMON = ("https", "http", "mailto")
REAL = ("shttp", "hftp", "htcp", "httpu", "httpq", "httpx", "httpm")  # These are one letter away from a common one.
MEANT = dict.fromkeys(("mail", "email", "e-mail"), "mailto") | dict.fromkeys(("tell", "phone", "telephone"), "tel")
WEB_LETTERS = re.compile(r"(?=.*h)(?=.*t)(?=.*p)[htps]+")
ON_DISK = re.compile(r"file:|[a-z]:[\\/](?!/)")
HOST_AND_PORT = re.compile(r"(localhost|[a-z0-9-]+(\.[a-z0-9-]+)+):[0-9]{2,5}([/?#]|$)")
QUOTED = re.compile(r'"[^"]*"')
ADDRESS = r"[^\s@<>:()]+@([\w-]+(\.[\w-]+)*\.?|\[[^]]+])"
RECIPIENT = re.compile(rf"([^<>@]*<{ADDRESS}>|{ADDRESS})(\s*\([^)]*\))?")
PHONE_NUMBER = re.compile(r"\+?[0-9][0-9 ().-]*")
LONGEST = 2000  # No address that someone typed is longer, and a site could make a pattern slow with one that is.


@lru_cache(256)
def _meant_scheme(scheme: str) -> str | None:
    """
    >>> [_meant_scheme(scheme) for scheme in ("htps", "htpp", "httphttps", "mialto", "ftp", "smtp", "maps")]
    ['https', 'http', 'https', 'mailto', None, None, None]
    """
    if scheme in MEANT:
        return MEANT[scheme]
    if scheme in (*COMMON, *REAL) or not {"t", "m"}.intersection(scheme) or len(scheme) > 10:
        return None
    from rapidfuzz.distance import OSA

    if OSA.distance(scheme, "mailto") == 1:
        return "mailto"
    if WEB_LETTERS.fullmatch(scheme) or any(OSA.distance(scheme, web) == 1 for web in COMMON):
        return "http" if "s" not in scheme and OSA.distance(scheme, "http") == 1 else "https"
    return None


def is_mail(rest: str) -> bool:
    """Whether a mail program can use what follows `mailto:`. A link for sharing has a subject and no recipient.

    >>> [is_mail(rest) for rest in ("a@a.test,%20B%20<b@a.test>", "?subject=Rye", "a.test", "a@", "")]
    [True, True, False, False, False]
    """
    to, _, query = rest.partition("#")[0].partition("?")
    recipients = [name for each in re.split("[,;]", QUOTED.sub("x", unquote(to))) if (name := each.strip())]
    return all(map(RECIPIENT.fullmatch, recipients)) if recipients else bool(parse_qs(query, keep_blank_values=True))


def _mended(scheme: str, rest: str) -> str | None:
    """The address with the scheme that was meant, if the rest of it fits that."""
    if scheme == "mailto":
        return f"mailto:{rest}" if is_mail(rest) else None
    if scheme == "tel":
        return f"tel:{rest}" if PHONE_NUMBER.fullmatch(unquote(rest)) else None
    parsed = urls.parse(f"{scheme}:{rest}")
    return parsed.href if parsed and "." in parsed.hostname else None


def fault_of(url: str) -> Finding | None:
    """What keeps every visitor from following a URL that we do not request.

    >>> fault_of("htps://mill.test/flour").suggestion, fault_of("irc://mill.test/#oven")
    ('https://mill.test/flour', None)
    """
    scheme, _, rest = url.partition(":")
    if ON_DISK.match(url):
        return Finding(Verdict.BROKEN, Reason.LOCAL_FILE)
    if len(url) > LONGEST:
        return None
    if scheme == "tel" and not unquote(rest).strip():
        return Finding(Verdict.WARNING, Reason.EMPTY)
    if scheme == "mailto" and not rest.startswith("//") and not is_mail(rest):  # Mail programs overlook the slashes.
        repaired = re.sub(r"^([^?&]*)&(?=\w+=)", r"\1?", rest.removeprefix("mailto:"))
        return Finding(Verdict.BROKEN, Reason.BAD_MAILTO, _mended(scheme, repaired))
    if HOST_AND_PORT.match(url):  # A browser takes the host for the scheme.
        return Finding(Verdict.BROKEN, Reason.BAD_SCHEME)
    if meant := _meant_scheme(scheme):
        return Finding(Verdict.BROKEN, Reason.BAD_SCHEME, _mended(meant, rest))
    return None
