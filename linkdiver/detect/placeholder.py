"""Whether an empty `href` or `src` is meant to be empty."""

import re

from linkdiver.model.html_tree import Node, lowered

# Attributes by which a script fills the address in or handles the click, and other sources of the same content.
HANDLED = re.compile(r"data-|on|[:@[(]|(ng|v|x|hx)-|(srcset|srcdoc|download|aria-controls|aria-current)$")
CURRENT = re.compile(r"(?<![a-z])(current|active|selected|this)(?![a-z])")


def is_placeholder(node: Node) -> bool:
    """A script uses the element, it only names a place, or it is a menu's link to the page itself."""
    if any(HANDLED.match(name) and (value or name == "download") for name, value in node.attrs.items()):
        return True
    if node.tag != "a":
        return False
    if lowered(node, "role") in ("button", "tab") or (not node.text.strip() and (node.attr("name") or node.attr("id"))):
        return True
    return any(CURRENT.search(lowered(each, "class")) for each in (node, node.parent) if isinstance(each, Node))
