"""An HTML file with a template's marks in it. Only the addresses that it spells out in full are links."""

from linkdiver.extract.markdown import TEMPLATED
from linkdiver.extract.read import ParseOrder
from linkdiver.extract.references import references_in
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.sources.page import page_of, text_of
from linkdiver.model import Document
from linkdiver.model.html_tree import landmarks_of, parse
from linkdiver.model.source_files import ANY_NAME


def read_html_template(order: ParseOrder, resolver: Resolver) -> Document:
    tree = parse(order.body)
    found = references_in(tree, landmarks_of(tree), order.url)
    spelled = [reference for reference in found if not TEMPLATED.search(reference[0])]
    return page_of(order, resolver, text_of(order), lambda: spelled, [ANY_NAME])
