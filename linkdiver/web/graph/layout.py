"""Gives each node of a site's graph a place, by letting its edges pull and all nodes push."""

import cmath
from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise
from math import cos, sin, tau
from statistics import median

import rustworkx

from linkdiver.web.graph.folding import folders_of

STEPS = 40
SPACING = 0.5  # between the ends of an edge at rest, as a share of that in an even spread
EVENNESS = 0.55  # at 0.5, each ring of the picture is as dense as any other
LINK_PULL, FOLDER_PULL, LEAST_PULL = 0.5, 1.0, 0.02


def places(urls: Sequence[str], edges: Sequence[tuple[int, int]], loose: Container[int] = ()) -> list[complex]:
    """The `loose` nodes are not drawn to their folders, which leaves room for their labels."""
    graph: rustworkx.PyGraph[str, float] = rustworkx.PyGraph()
    graph.add_nodes_from(urls)
    # A menu on every page would pull the site into one ball, so an edge counts less the more edges its ends have.
    degrees = Counter(end for edge in edges for end in edge)
    graph.add_edges_from([(a, b, LINK_PULL / (degrees[a] * degrees[b]) ** 0.5) for a, b in edges])
    _add_folders(graph, ["" if node in loose else url for node, url in enumerate(urls)])
    # Few steps will do, since the nodes start on a ring in the order of their URLs, each folder already in one piece.
    ring = sorted(graph.node_indices(), key=graph.__getitem__)
    start = {node: (cos(angle := tau * rank / len(ring)) / 4, sin(angle) / 4) for rank, node in enumerate(ring)}
    layout = rustworkx.spring_layout(
        graph, start, k=SPACING / len(ring) ** 0.5, adaptive_cooling=False, num_iter=STEPS, weight_fn=float
    )
    return _evened([complex(*layout[node]) for node in range(len(urls))])


def _add_folders(graph: "rustworkx.PyGraph[str, float]", urls: Sequence[str]) -> None:
    """An unseen vertex for each folder that several nodes share keeps them together."""
    ways = list(map(folders_of, urls))
    sizes = Counter(folder for way in ways for folder in way)
    vertices = {folder: graph.add_node(folder) for folder, size in sizes.items() if size > 1}
    largest, pulls = max(sizes.values(), default=0), {}
    for node, way in enumerate(ways):
        shared = [folder for folder in way if folder in vertices]
        for folder, ends in zip(shared, pairwise([*(vertices[each] for each in shared), node]), strict=True):
            # A folder that holds most of the site pulls weakly, or it would outweigh the links.
            pulls[ends] = LEAST_PULL + FOLDER_PULL * (1 - sizes[folder] / largest)
    graph.add_edges_from([(*ends, pull) for ends, pull in pulls.items()])


def _evened(points: list[complex]) -> list[complex]:
    """Spreads a crowded middle, and draws in the few nodes that were pushed far out. Directions and order stay."""
    centre = complex(median(point.real for point in points), median(point.imag for point in points))
    by_distance = sorted(range(len(points)), key=lambda index: abs(points[index] - centre))
    radii = {index: ((rank + 0.5) / len(points)) ** EVENNESS for rank, index in enumerate(by_distance)}
    return [cmath.rect(radii[index], cmath.phase(point - centre)) for index, point in enumerate(points)]
