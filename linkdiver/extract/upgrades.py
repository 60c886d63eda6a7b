"""A page's <meta> for upgrade-insecure-requests, which holds only for what comes after it."""

from itertools import takewhile

from linkdiver.extract.references import references_of
from linkdiver.extract.resolver import Reference
from linkdiver.model import Role, urls
from linkdiver.model.html_tree import Landmarks, Node, lowered
from linkdiver.model.mixed_content import as_loaded
from linkdiver.model.policy import Policy, asks_for_upgrades, policy_of


def _is_upgrading(meta: Node) -> bool:
    is_policy = lowered(meta, "http-equiv") == "content-security-policy"
    return is_policy and asks_for_upgrades(meta.attr("content")) and meta.closest("head") is not None


def apply_meta(policy: Policy, references: list[Reference], landmarks: Landmarks, url: str, base: str) -> Policy:
    """Returns the page's policy with that of its <meta>, and marks the references that are blocked before that."""
    if policy.upgrades or not (meta := next(filter(_is_upgrading, landmarks["meta"]), None)):
        return policy
    earlier = takewhile(lambda node: node != meta, landmarks["head"][0].iter_elements())
    count = sum(1 for node in earlier for _ in references_of(node, visible=False))
    for index, (href, element, line, text) in enumerate(references[:count]):
        if (loaded := as_loaded(urls.join(base, href) or "", element, policy)[1]).role is Role.MIXED:
            references[index] = href, loaded, line, text
    return policy._replace(upgrades=True, host=policy_of(url, upgrades=True).host)
