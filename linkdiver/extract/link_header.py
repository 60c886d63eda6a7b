"""The links in a page's `Link` headers (RFC 8288)."""

import re
from collections.abc import Iterator

from linkdiver.extract.references import references_of
from linkdiver.extract.resolver import Reference
from linkdiver.model import Role, urls
from linkdiver.model.html_tree import Node

LINK = re.compile(r"""(?:^|,)\s*<([^<>]*)>((?:[^,"]++|"(?:[^"\\]|\\.)*+")*+)""")
PARAMETER = re.compile(r""";\s*([\w*-]+)\s*(?:=\s*(?:"((?:[^"\\]|\\.)*+)"|([^;\s]*)))?""")
RELS_LOADED = {"preload", "modulepreload", "prefetch"}  # Chromium requests no others, not even a stylesheet.
RELS_THAT_NAME = {"type", "profile"}


def header_references(header: str, url: str, base: str) -> Iterator[Reference]:
    """Each means what a <link> with its parameters would, but is relative to the page's URL and not to its `base`."""
    for target, written in LINK.findall(header):
        # Of a parameter that is repeated, the first counts.
        given = {name.lower(): quoted or bare for name, quoted, bare in reversed(PARAMETER.findall(written))}
        # A rel that is a URL belongs to some program's own protocol, as WordPress's https://api.w.org/ does.
        rels = [rel for rel in given.get("rel", "").lower().split() if ":" not in rel and rel not in RELS_THAT_NAME]
        if not (rels and target.strip()):
            continue
        node = Node("link", {"href": target.strip(), "rel": " ".join(rels), "as": given.get("as", "")})
        for href, element, _, _ in references_of(node, visible=False):
            if element.role is not Role.NOT_A_GET:
                role = element.role if RELS_LOADED.intersection(rels) else Role.GUESS
                element = element._replace(tag=f"header/{' '.join(rels)}", attribute="link", role=role)
                yield href if base == url else urls.join(url, href) or href, element, None, ""
