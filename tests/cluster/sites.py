"""Sites for shared crawls, and what two runs must have in common."""

import threading

from linkdiver.store.output_dir import OutputDir
from tests.tangle import tangle

PAGES = 60
page = tangle(PAGES)


class Gate:
    """A route that keeps its requests waiting until it is opened."""

    def __init__(self, route=page):
        self._route, self.opened, self.waiting = route, threading.Event(), []

    def __call__(self, request):
        self.waiting.append(request.target)
        self.opened.wait(120)
        return self._route(request)


def result(checked):
    info = OutputDir(checked.out).open().info
    return checked.status, info.gaps, info.notes, [link | {"first_seen": None} for link in checked.links]
