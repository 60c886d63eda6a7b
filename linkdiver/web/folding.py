"""Fits any number of URLs into so many nodes, by letting a folder stand for all that is in it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

DEEPEST = 30
SHARED_ORIGINS = 0.25  # of the nodes; a site that links to thousands of hosts must still show its own pages


@dataclass(eq=False)
class Folder:
    url: str  # empty for the folder that holds the origins
    children: dict[str, "Folder"] = field(default_factory=dict)
    members: list[int] = field(default_factory=list)  # of the URLs right in it
    size: int = 0

    def all_members(self) -> Iterator[int]:
        yield from self.members
        for child in self.children.values():
            yield from child.all_members()


Node = tuple[str | None, list[int]]  # the folder's URL, or None for a single URL; and the index of each URL in it


def _tree(urls: Sequence[str], indexes: Iterable[int]) -> Folder:
    root = Folder("")
    for index in indexes:
        scheme, _, host, *path = urls[index].partition("?")[0].split("/")
        folder = root
        for name in (f"{scheme}//{host}", *path[:-1][:DEEPEST]):
            if name not in folder.children:
                folder.children[name] = Folder(f"{folder.url}{name}/")
            folder = folder.children[name]
            folder.size += 1
        folder.members.append(index)
    return root


def fold(urls: Sequence[str], most: int, focus: str = "", apart: Sequence[int] = ()) -> list[Node]:
    """At most `most` nodes, which hold each URL once. Those `apart` get a node each, and `focus` opens first.

    >>> fold(["http://a.test/", "http://a.test/d/1", "http://a.test/d/2", "http://a.test/d/3"], 2)
    [(None, [0]), ('http://a.test/d/', [1, 2, 3])]
    """
    if len(urls) <= most:
        return [(None, [index]) for index in range(len(urls))]
    apart = list(dict.fromkeys(apart))[: most // 2]
    nodes: list[Node] = [(None, [index]) for index in apart]
    room = most - len(nodes) - 1  # each waiting folder has a node set aside
    waiting = deque([_tree(urls, sorted(set(range(len(urls))).difference(apart)))])
    while waiting:
        folder = waiting.popleft()
        on_the_way = focus.startswith(folder.url) and focus != folder.url
        # The way to the focus first, then the largest, so that what is left over is small.
        children = sorted(folder.children.values(), key=lambda child: (not focus.startswith(child.url), -child.size))
        parts: list[Folder | int] = [*children, *folder.members]
        allowance = int(room * SHARED_ORIGINS) + 1 if on_the_way or not folder.url else room
        shown = len(parts) if len(parts) <= min(allowance, room) + 1 else min(allowance, room)
        room -= min(shown, len(parts) - 1)
        for part in parts[:shown]:
            if isinstance(part, int):
                nodes.append((None, [part]))
            else:
                (waiting.appendleft if focus.startswith(part.url) else waiting.append)(part)
        if rest := [i for part in parts[shown:] for i in ([part] if isinstance(part, int) else part.all_members())]:
            nodes.append((folder.url, rest))
    return nodes
