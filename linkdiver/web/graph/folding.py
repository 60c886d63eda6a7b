"""Fits any number of URLs into so many nodes, by letting a folder stand for all that is in it."""

from collections import deque
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from linkdiver.model.urls import is_web

DEEPEST = 30
# Folders beside the focus get only this share of the nodes, or thousands of other hosts would crowd out the site.
SHARE_BESIDE_FOCUS = 0.2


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


GraphNode = tuple[str | None, list[int]]  # the folder's URL, or None for a single URL; and the index of each URL in it


def folders_of(url: str) -> list[str]:
    """
    >>> folders_of("https://a.test/docs/intro?from=/home")
    ['https://a.test/', 'https://a.test/docs/']
    """
    if not is_web(url):  # A broken link may hold anything.
        return []
    scheme, _, host, *path = url.partition("?")[0].split("/")
    return list(accumulate((f"{name}/" for name in path[:-1][:DEEPEST]), initial=f"{scheme}//{host}/"))


def _origin(url: str) -> str:
    return next(iter(folders_of(url)), "")


def _tree(urls: Sequence[str], indexes: Iterable[int]) -> Folder:
    root = Folder("")
    for index in indexes:
        folder = root
        for url in folders_of(urls[index]):
            folder = folder.children.get(url) or folder.children.setdefault(url, Folder(url))
            folder.size += 1
        folder.members.append(index)
    return root


def fold(urls: Sequence[str], most: int, focus: str = "", apart: Sequence[int] = ()) -> list[GraphNode]:
    """At most `most` nodes, which hold each URL once. Those `apart` get a node each.

    The folder `focus`, or else the first URL's origin, is unfolded level by level, as far as there is room.

    >>> fold(["http://a.test/", "http://a.test/d/1", "http://a.test/d/2", "http://a.test/d/3"], 2)
    [(None, [0]), ('http://a.test/d/', [1, 2, 3])]
    """
    if len(urls) <= most:
        return [(None, [index]) for index in range(len(urls))]
    focus, apart = focus or _origin(urls[0]), list(dict.fromkeys(apart))[: most // 2]
    nodes: list[GraphNode] = [(None, [index]) for index in apart]
    room = most - len(nodes) - 1  # each waiting folder has a node set aside
    waiting = deque([_tree(urls, sorted(set(range(len(urls))).difference(apart)))])
    while waiting:
        folder = waiting.popleft()
        # The folder that holds the focus comes first, then the largest, so that what is left over is small.
        children = sorted(folder.children.values(), key=lambda child: (not focus.startswith(child.url), -child.size))
        parts: list[Folder | int] = [*children, *folder.members]
        if folder.url != focus and focus.startswith(folder.url):
            allowed = min(room, int(room * SHARE_BESIDE_FOCUS) + 1)
        elif folder.url == focus or (
            folder.url.startswith(focus) and (len(parts) <= room + 1 or folder.size > len(urls) / 2)
        ):
            allowed = room
        else:
            allowed = 0
        shown = len(parts) if allowed and len(parts) <= allowed + 1 else allowed
        room -= min(shown, len(parts) - 1)
        waiting += [part for part in parts[:shown] if isinstance(part, Folder)]
        nodes += [(None, [part]) for part in parts[:shown] if isinstance(part, int)]
        if rest := parts[shown:]:
            members = [index for part in rest for index in (part.all_members() if isinstance(part, Folder) else [part])]
            nodes.append((folder.url if len(members) > 1 else None, members))
    return nodes


def fold_by_health(
    urls: Sequence[str], broken: Container[int], most: int, focus: str = "", apart: Sequence[int] = ()
) -> list[GraphNode]:
    """As `fold`, but no node holds both broken and other URLs. The broken ones have first claim on half the nodes.

    >>> fold_by_health([f"http://a.test/{number}" for number in range(6)], {4}, 4)
    [(None, [0]), (None, [1]), ('http://a.test/', [2, 3, 5]), (None, [4])]
    """

    def part(indexes: list[int], room: int) -> list[GraphNode]:
        places = {index: place for place, index in enumerate(indexes)}
        own_apart = [places[index] for index in apart if index in places]
        nodes = fold([urls[index] for index in indexes], room, focus or _origin(urls[0]), own_apart) if indexes else []
        return [(folder, [indexes[place] for place in members]) for folder, members in nodes]

    others = [index for index in range(len(urls)) if index not in broken]
    red = part([index for index in range(len(urls)) if index in broken], max(most // 2, most - len(others)))
    return part(others, most - len(red)) + red
