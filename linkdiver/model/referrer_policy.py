"""Referrer policies, and the Referer that a browser sends under each.

A document's `referrer_policies` has the policy of each URL whose element names one, and its own under WHOLE_DOCUMENT.
"""

from collections.abc import Iterable

from linkdiver.model import urls

WHOLE_DOCUMENT = ""
NO_REFERRER, SAME_ORIGIN, DEFAULT = "no-referrer", "same-origin", "strict-origin-when-cross-origin"
# We never tell another origin more than the default does, so the laxer policies count as that.
POLICY_BY_NAME = {NO_REFERRER: NO_REFERRER, SAME_ORIGIN: SAME_ORIGIN} | dict.fromkeys(
    (DEFAULT, "origin", "strict-origin", "origin-when-cross-origin", "no-referrer-when-downgrade", "unsafe-url"),
    DEFAULT,
)


def last_policy(names: Iterable[str]) -> str | None:
    """
    >>> last_policy(["unsafe-url", " No-Referrer", "made-up"]), last_policy([""])
    ('no-referrer', None)
    """
    known = [policy for name in names if (policy := POLICY_BY_NAME.get(name.strip().lower()))]
    return known[-1] if known else None


def referer_for(target: str, page: str, policy: str = DEFAULT) -> str | None:
    """
    >>> [referer_for(url, "https://a.test/b") for url in ("https://a.test/c", "https://d.test/", "http://a.test/")]
    ['https://a.test/b', 'https://a.test/', None]
    """
    root = urls.origin_of(page) + "/"
    if target.startswith(root):
        return None if policy == NO_REFERRER else page
    is_downgrade = page.startswith("https:") and target.startswith("http:") and not urls.is_this_machine(target[7:])
    return root if policy == DEFAULT and not is_downgrade else None
