"""The table of readers for a <script> that holds data and no code."""

from linkdiver.extract.import_map import import_map_references
from linkdiver.extract.json_ld import json_ld_references
from linkdiver.extract.resolver import Reference
from linkdiver.model import Element, LinkType, Role
from linkdiver.model.html_tree import Node, lowered, tidy

READER_BY_TYPE = {
    "importmap": ("importmap", import_map_references),
    "application/ld+json": ("json-ld", json_ld_references),
}


def data_references(script: Node) -> list[Reference]:
    """Data that cannot be read gives one link to itself, which carries the warning. The page is still read."""
    reader = READER_BY_TYPE.get(lowered(script, "type").partition(";")[0].rstrip())
    if not (reader and script.text.strip()):
        return []
    tag, read = reader
    try:
        return list(read(script.text, script.source_line or 1))
    except (ValueError, RecursionError) as error:
        element = Element(tag, "text", LinkType.OTHER, Role.UNREADABLE, visible=False)
        return [(f"#{tag}", element, script.source_line, tidy(str(error)))]
