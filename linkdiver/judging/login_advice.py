"""Tells a login that was refused from one that is missing."""

from linkdiver.model import Reason, urls
from linkdiver.options.check import Options
from linkdiver.options.secret_values import TELLING_NAME

MISSING = "The server asks for a login, and none was given. Pass -H or --cookies."
REFUSED = "The server refused the login that was given. Correct it with -H or --cookies."
ELSEWHERE = "The server asks for a login, and the one for {given} is not sent to {asking}."


def login_advice(url: str, options: Options) -> str:
    """`url` is the address that asked for a login."""
    given = [
        origin
        for origin, headers in options.origin_headers.items()
        if any(TELLING_NAME.search(name) or name.lower() == "cookie" for name in headers)
    ]
    if (asking := urls.origin_of(url)) in given or options.cookies or options.storage_state:
        return REFUSED
    own = [origin for origin in map(urls.origin_of, options.start_urls) if origin in given]
    return ELSEWHERE.format(given=own[0], asking=asking) if own else MISSING


def advice_for(reason: Reason, url: str, options: Options) -> str:
    return login_advice(url, options) if reason is Reason.NEEDS_LOGIN else reason.message
