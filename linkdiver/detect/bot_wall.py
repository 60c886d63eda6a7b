"""Recognises the challenge pages that sites show to robots in place of their content."""

import re
from collections.abc import Callable

# Cloudflare, AWS WAF, Vercel and SiteGround mark their challenges with these headers.
HEADERS = (b"Cf-Mitigated", b"X-Amzn-Waf-Action", b"X-Vercel-Mitigated", b"Sg-Captcha")
# Only a whole title counts, since an ordinary page may have one of these phrases in its title.
TITLE = re.compile(
    rb"""<title[^<>]*>\s*(
        just\ a\ moment | attention\ required!\ \|\ cloudflare | one\ moment,\ please | ddos-guard
      | checking\ your\ browser(\ before\ accessing\ [^<]{1,80})? | making\ sure\ you(\S{1,6})re\ not\ a\ bot
      | vercel\ security\ checkpoint | client\ challenge | pardon\ our\ interruption | robot\ check
      | are\ you\ a\ (robot|human) | human\ verification | verify(ing)?\ (that\ )?you\ are\ (a\ )?human
      | access\ to\ this\ page\ has\ been\ denied | radware\ (bot\ manager\ captcha|(captcha\ |block\ )?page)
    )(\.*|[!?]|\xe2\x80\xa6)\s*</title""",
    re.IGNORECASE | re.VERBOSE,
)
# Ordinary pages load some of these too, so they count only with a status that turns us away.
SCRIPT = re.compile(rb"_cf_chl_opt|captcha-delivery\.com|_Incapsula_Resource|px-captcha|/\.well-known/sgcaptcha/")
# Sucuri, Imperva and Akamai send a tiny page with one of these strings, under any status.
STUBS = (b",sucuri_cloudproxy_js=", b">Request unsuccessful. Incapsula incident ID", b'"/_sec/verify?provider=')
LARGEST_WALL, LARGEST_STUB = 64 * 2**10, 4 * 2**10  # Challenges are small, so a larger body is real content.


def is_bot_wall(status: int, has_header: Callable[[bytes], bool], body: bytes) -> bool:
    """
    >>> is_bot_wall(200, lambda name: False, b"<title>Just a moment...</title>")
    True
    >>> is_bot_wall(200, lambda name: False, b"<title>Just a moment of calm</title><p>_cf_chl_opt")
    False
    """
    if any(map(has_header, HEADERS)):
        return True
    if len(body) > LARGEST_WALL:
        return False
    if len(body) <= LARGEST_STUB and any(map(body.__contains__, STUBS)):
        return True
    return bool(TITLE.search(body, 0, 2048) or (status in (403, 429, 503) and SCRIPT.search(body)))
