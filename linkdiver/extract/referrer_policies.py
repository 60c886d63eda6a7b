"""The referrer policies that a page's markup names."""

import turbohtml

from linkdiver.extract.references import references_of
from linkdiver.model import urls
from linkdiver.model.html_tree import Landmarks, Node, lowered
from linkdiver.model.referrer_policy import DEFAULT, NO_REFERRER, WHOLE_DOCUMENT, last_policy

OLD_NAMES = {"never": NO_REFERRER, "none": NO_REFERRER, "always": DEFAULT, "default": DEFAULT}  # not in the header
WITH_POLICY = "[referrerpolicy],:is(a,area,form)[rel~=noreferrer i]"


def _name(node: Node, attribute: str) -> str:
    return OLD_NAMES.get(name := lowered(node, attribute), name)


def referrer_policies_in(
    tree: turbohtml.Document, landmarks: Landmarks, markup: str | bytes, base: str
) -> dict[str, str]:
    # Searching the text is much faster than walking the tree, and most pages lack the word.
    if not ("eferrer" in markup if isinstance(markup, str) else b"eferrer" in markup):
        return {}
    of_page = last_policy(_name(node, "content") for node in landmarks["meta"] if lowered(node, "name") == "referrer")
    policies = {WHOLE_DOCUMENT: of_page} if of_page else {}
    for node in tree.select(WITH_POLICY):
        is_withheld = "noreferrer" in lowered(node, "rel").split()
        if policy := NO_REFERRER if is_withheld else last_policy([_name(node, "referrerpolicy")]):
            # An image's policy also holds for the <source> elements of its <picture>.
            holders = picture.select("img,source") if (picture := node.closest("picture")) else [node]
            hrefs = (reference[0] for holder in holders for reference in references_of(holder, True))
            policies |= {urls.split_login(url)[0]: policy for href in hrefs if (url := urls.join(base, href))}
    return policies
