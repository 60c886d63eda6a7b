"""Whether a page with scripts is a shell: one that has next to nothing until they have run."""

from collections.abc import Iterator

import turbohtml

from linkdiver.model.html_tree import APP_TAGS, Landmarks, Node, lowered, words_in
from linkdiver.model.link_type import CONTACT_SCHEMES

WORDS_IN_A_SHELL, WORDS_WHILE_LOADING = 30, 8
MARGINS = "nav,header,footer,aside"
NO_WAY_ON = ("#", "javascript:", *CONTACT_SCHEMES)
APP_IDS = {
    *("root", "app", "app-root", "react-root", "react-app", "__next", "__nuxt", "___gatsby", "q-app", "svelte"),
    *("swagger-ui", "redoc-container"),
}
LEFT_TO_THE_CLIENT = "BAILOUT_TO_CLIENT_SIDE_RENDERING"  # Next.js marks with it what it has not prerendered


def _has_way_on(root: turbohtml.Document | Node) -> bool:
    return any(
        not (lowered(node, "href") or lowered(node, "src") or "#").startswith(NO_WAY_ON)
        and not node.closest("noscript")
        for node in root.iter_elements(("a", "frame", "iframe"))
    )


def _mount_points(tree: turbohtml.Document, landmarks: Landmarks, anchors: list[str]) -> Iterator[Node]:
    """The elements that frameworks draw an app in."""
    for name in APP_IDS.intersection(anchors):
        # A heading or a link's anchor may have such a name too.
        if (node := tree.select_one(f"#{name}")) and node.tag in ("div", "main"):
            yield node
    for tag in APP_TAGS:
        yield from landmarks[tag]


def _is_vacant(node: Node) -> bool:
    return not _has_way_on(node) and words_in(node) <= WORDS_WHILE_LOADING and not node.select_one("input,canvas")


def is_shell(tree: turbohtml.Document, landmarks: Landmarks, anchors: list[str]) -> bool:
    """It has hardly a word, and either no way on, or an app that is yet to be drawn between its margins."""
    if any(map(_is_vacant, _mount_points(tree, landmarks, anchors))):
        return words_in(tree, MARGINS) < WORDS_IN_A_SHELL
    if any(node.attr("data-dgst") == LEFT_TO_THE_CLIENT for node in landmarks["template"]):
        return words_in(tree, MARGINS) <= WORDS_WHILE_LOADING  # most mark no more than an unseen widget
    return not _has_way_on(tree) and words_in(tree) < WORDS_IN_A_SHELL
