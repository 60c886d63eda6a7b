"""Recognises a shell: a page that shows next to nothing until its scripts have run."""

from collections.abc import Iterator

import turbohtml

from linkdiver.detect.few_words import WORDS_IN_A_SHELL, WORDS_WHILE_LOADING
from linkdiver.model.html_tree import APP_TAGS, Landmarks, Node, lowered, words_in
from linkdiver.model.link_type import CONTACT_SCHEMES

AROUND_CONTENT = "nav,header,footer,aside"
NOT_TO_A_PAGE = ("#", "javascript:", *CONTACT_SCHEMES)
APP_IDS = {
    *("root", "app", "app-root", "react-root", "react-app", "__next", "__nuxt", "___gatsby", "q-app", "svelte"),
    *("swagger-ui", "redoc-container"),
}
LEFT_TO_THE_CLIENT = "BAILOUT_TO_CLIENT_SIDE_RENDERING"  # Next.js marks the parts that it did not prerender.


def _links_to_a_page(root: turbohtml.Document | Node) -> bool:
    return any(
        not (lowered(node, "href") or lowered(node, "src") or "#").startswith(NOT_TO_A_PAGE)
        and not node.closest("noscript")
        for node in root.iter_elements(("a", "frame", "iframe"))
    )


def _mount_points(tree: turbohtml.Document, landmarks: Landmarks, anchors: list[str]) -> Iterator[Node]:
    """Yields the elements in which frameworks draw an app."""
    for name in APP_IDS.intersection(anchors):
        # A heading or a link's anchor may have such a name too.
        if (node := tree.select_one(f"#{name}")) and node.tag in ("div", "main"):
            yield node
    for tag in APP_TAGS:
        yield from landmarks[tag]


def _is_empty(node: Node) -> bool:
    return not _links_to_a_page(node) and words_in(node) <= WORDS_WHILE_LOADING and not node.select_one("input,canvas")


def is_shell(tree: turbohtml.Document, landmarks: Landmarks, anchors: list[str]) -> bool:
    """A shell has hardly any text, and either an empty mount point or no link to another page."""
    if any(map(_is_empty, _mount_points(tree, landmarks, anchors))):
        return words_in(tree, AROUND_CONTENT) < WORDS_IN_A_SHELL
    if any(node.attr("data-dgst") == LEFT_TO_THE_CLIENT for node in landmarks["template"]):
        return words_in(tree, AROUND_CONTENT) <= WORDS_WHILE_LOADING  # The mark often covers only a small widget.
    return not _links_to_a_page(tree) and words_in(tree) < WORDS_IN_A_SHELL
