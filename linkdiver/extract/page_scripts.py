"""The scripts of a page, and what else in it they could make an anchor from."""

from typing import NamedTuple

from linkdiver.detect.scripts import names
from linkdiver.extract.elements import runs
from linkdiver.model import urls
from linkdiver.model.html_tree import base_of, landmarks_of, parse

# These handlers run without a visitor's doing anything.
HANDLERS = ("onload", "onerror", "onpageshow", "onhashchange", "ontoggle", "onfocus", "onanimationstart")


class PageScripts(NamedTuple):
    base: str
    inline: str
    sources: list[str]
    spare_names: set[str]  # These are not its anchors, but its HTML holds them.


def scripts_of(body: bytes, charset: str | None, url: str) -> PageScripts:
    tree = parse(body, charset)
    base, landmarks = base_of(tree, url), landmarks_of(tree)  # The latter takes the templates out of the tree.
    templates = [node.serialize() for node in (*landmarks["template"], *tree.select('[id*="{"]'))]
    for node in tree.select("[id]"):
        del node.attrs["id"]
    spare = set(names.kept_in("".join([tree.serialize(), *templates])))
    inline, sources = [], []
    for node in landmarks["script"]:
        if not runs(node):
            templates.append(node.text)
        elif source := node.attr("src") or node.attr("href"):
            sources.append(urls.join(base, source))
        else:
            inline.append(node.text)
    spare.update(*map(names.written_by, templates))
    inline += [node.attr(name) or "" for node in tree.select(f"[{'],['.join(HANDLERS)}]") for name in HANDLERS]
    for node in tree.select("iframe,frame"):
        # The scripts in a frame of the same origin can change the page.
        shown = urls.join(base, node.attr("src") or "about:blank") or ""
        if node.attr("srcdoc") or shown.startswith(urls.origin_of(url) + "/"):
            spare.add(names.ANY)
    return PageScripts(base, ";\n".join(inline), [each.partition("#")[0] for each in sources if each], spare)
