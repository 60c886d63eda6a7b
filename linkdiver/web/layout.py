"""Gives each node of a site's graph a place, by letting its edges pull and all nodes push."""

import cmath
import random
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import igraph  # type: ignore[import-untyped]

from linkdiver.web.folding import folders_of

SEED = 1  # the same run gives the same picture
STEPS = 150
EVENNESS = 0.55  # at 0.5, each ring of the picture is as dense as any other
LINK_PULL, FOLDER_PULL = 0.5, 1.0


def places(urls: Sequence[str], edges: Sequence[tuple[int, int]]) -> list[complex]:
    # A menu on every page would pull the site into one ball, so an edge counts less the more edges its ends have.
    degrees = Counter(end for edge in edges for end in edge)
    pulls = {(a, b): LINK_PULL / (degrees[a] * degrees[b]) ** 0.5 for a, b in edges}
    # An unseen vertex for each folder that several nodes share keeps them together.
    ways = [folders_of(url) if url else [] for url in urls]
    shared = [folder for folder, count in Counter(folder for way in ways for folder in way).items() if count > 1]
    vertices = {folder: vertex for vertex, folder in enumerate(shared, len(urls))}
    for node, way in enumerate(ways):
        pulls |= dict.fromkeys(pairwise([*(vertices[each] for each in way if each in vertices), node]), FOLDER_PULL)
    random.seed(SEED)  # igraph draws from it
    graph = igraph.Graph(len(urls) + len(vertices), list(pulls))
    layout = graph.layout_fruchterman_reingold(weights=list(pulls.values()) or None, niter=STEPS, grid=False)
    return _evened([complex(*place) for place in layout.coords[: len(urls)]])


def _evened(points: list[complex]) -> list[complex]:
    """Spreads a crowded middle, and draws in the few nodes that were pushed far out. Directions and order stay."""
    centre = complex(median(point.real for point in points), median(point.imag for point in points))
    by_distance = sorted(range(len(points)), key=lambda index: abs(points[index] - centre))
    radii = {index: ((rank + 0.5) / len(points)) ** EVENNESS for rank, index in enumerate(by_distance)}
    return [cmath.rect(radii[index], cmath.phase(point - centre)) for index, point in enumerate(points)]
