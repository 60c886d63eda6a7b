"""Sites for shared crawls, and what two runs must have in common."""

import threading

from linkdiver.store.out import Out
from tests.server import Reply, links, redirect

PAGES = 60


def page(request):
    if not request.target[1:].isdigit():
        return Reply(status=404)
    number = int(request.target[1:])
    if number % 17 == 5:
        return redirect(f"/{number + 1}", 301)
    onward = [(number * 3 + step) % PAGES for step in (1, 2, 3)]
    return f"<p id=s{number % 2}>" + links(*onward, f"{onward[0]}#s1", f"gone-{number % 7}")


class Gate:
    """A route that keeps its requests waiting until it is opened."""

    def __init__(self, route=page):
        self._route, self.opened, self.waiting = route, threading.Event(), []

    def __call__(self, request):
        self.waiting.append(request.target)
        self.opened.wait(120)
        return self._route(request)


def result(checked):
    info = Out(checked.out).open().info
    return checked.status, info.gaps, info.notes, [link | {"first_seen": None} for link in checked.links]
