"""The rules of docs/architecture.md about who imports whom, read from the source."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.command import ROOT

OUTER = ("spiders", "pipelines", "reports")
EXPORTER = "linkdiver.reports.exporter"  # the edge: it hands the HTML report to Scrapy's feeds
FILES = {
    ".".join(["linkdiver"] * (folder in OUTER) + [*file.relative_to(ROOT).with_suffix("").parts]): file
    for folder in ("linkdiver", *OUTER)
    for file in (ROOT / folder).rglob("*.py")
}
MODULES = {name.removesuffix(".__init__") for name in FILES}


def run_time_nodes(node):
    """Those in functions too, but not those that only a type checker sees."""
    yield node
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if for_types else ast.iter_child_nodes(node):
        yield from run_time_nodes(child)


def imports_of(name, file):
    for node in run_time_nodes(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
            yield from (inner if (inner := f"{source}.{alias.name}") in MODULES else source for alias in node.names)


IMPORTS = {name.removesuffix(".__init__"): set(imports_of(name, file)) for name, file in FILES.items()}


def is_in(module, package):
    return f"{module}.".startswith(f"{package}.")


def ways_from(package):
    """Each module that the package's own come to import, with a way there."""
    ways = {module: module for module in MODULES if is_in(module, package) and module != EXPORTER}
    waiting = sorted(ways)
    for module in waiting:
        for imported in IMPORTS.get(module, set()) - ways.keys():
            ways[imported] = f"{ways[module]} → {imported}"
            waiting.append(imported)
    return ways


def test_imports_are_seen_whatever_their_form():
    assert {"linkdiver.spiders.site", "linkdiver.options.values"} <= IMPORTS["linkdiver.spiders.page"]
    assert "scrapy.crawler" in ways_from("linkdiver.cli.check")  # by way of two functions
    assert "linkdiver.query" not in IMPORTS["linkdiver.query.formats"]  # for types alone


def test_no_import_goes_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= MODULES  # a CycleError names the modules


@pytest.mark.parametrize("package", ["extract", "judging", "query", "reports"])
def test_the_core_does_not_import_scrapy(package):
    ways = ways_from(f"linkdiver.{package}")
    assert ways
    assert [way for module, way in ways.items() if is_in(module, "scrapy")] == []


def test_linkdiver_does_not_import_the_outer_folders():
    def is_outer(module):
        return any(is_in(module, f"linkdiver.{folder}") for folder in OUTER)

    inner = (module for module in MODULES if not is_outer(module))
    assert [(module, imported) for module in inner for imported in filter(is_outer, IMPORTS[module])] == []
