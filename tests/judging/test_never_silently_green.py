"""Hides random parts of random sites. What the server gave out is the truth that each run is held to."""

import random

import pytest

from tests.server import Reply, links, redirect

# Each way to hide a page has the words by which a run must name it.
HIDINGS = {
    "bot wall": Reply(status=403, headers={"Cf-Mitigated": "challenge"}),
    "login kept us": Reply(status=401),
    "A login": redirect("/login"),
    "robots.txt": None,
    "server-error": Reply(status=500),
    "connection-failed": lambda _: None,
    "redirect-loop": lambda request: redirect(request.target),
}


def random_site(rng):
    """Each page's links. Every page can be reached from the first."""
    paths = [f"/{rng.choice(['', 'docs/', 'shop/'])}page-{number}" for number in range(rng.randint(2, 14))]
    onward = {path: rng.sample(paths, rng.randint(0, 2)) for path in paths}
    for number, path in enumerate(paths[1:], 1):
        onward[rng.choice(paths[:number])].append(path)
    return onward


@pytest.mark.parametrize("seed", range(30))
def test_no_run_is_silently_green(serve, check, seed):
    rng, shown = random.Random(seed), set()
    onward = random_site(rng)
    first, *others = onward
    ways = rng.sample(list(HIDINGS)[: rng.choice([4, 4, 7])], 2)
    hidden = {path: rng.choice(ways) for path in rng.sample(others, rng.randint(0, len(others)))}

    def page(path):
        return lambda _: shown.add(path) or f"<title>{path}</title>" + links(*onward[path])

    routes = {"/": redirect(first), "/login": "<title>Log in</title><input type=password>"}
    for path in onward:
        reply = HIDINGS[hidden[path]] if path in hidden else page(path)
        is_moved = path not in hidden and rng.random() < 0.2
        routes |= {path: redirect(path + "/", 301), path + "/": reply} if is_moved else {path: reply}
    forbidden = "".join(f"Disallow: {path}$\n" for path in hidden if hidden[path] == "robots.txt")
    routes["/robots.txt"] = Reply(f"User-agent: *\n{forbidden}", type="text/plain")

    checked = check(serve(routes).url, "--retries", 0, "--render", "never")
    linked = {path for holder in shown for path in onward[holder]}
    assert linked - shown <= hidden.keys() and first in shown
    for path in linked - shown:
        assert hidden[path] in checked.stdout + checked.stderr
    is_failing = any(hidden[path] in list(HIDINGS)[4:] for path in linked - shown)
    assert checked.status == (1 if is_failing else 3 if len(linked - shown) > len(linked) / 2 else 0)
