"""What `state` promises, over several nights of a site that changes at random."""

import random
from collections import Counter
from zlib import crc32

import pytest

from linkdiver.store.output_dir import OutputDir
from tests.command import query
from tests.server import Reply, links

NIGHTS, PAGES, TARGETS = 6, 30, 40
FOOTER = "footer"  # Most pages link to it, and it is always missing.


def cached(html):
    """Unchanged pages answer 304, so that a night also builds on the links that the one before has stored."""
    tag = f'"v{crc32(html.encode())}"'
    return lambda request: (
        Reply(status=304) if request.headers.get("if-none-match") == tag else Reply(html, headers={"ETag": tag})
    )


class Site:
    def __init__(self, dice):
        self.dice = dice
        self.anchors = {f"t{n}": self._any_anchors() for n in range(TARGETS)}  # None for a page that is missing
        self.hrefs = {f"p{n}": [self._any_href() for _ in range(4)] + [FOOTER] * (n < 15) for n in range(PAGES)}

    def _any_anchors(self):
        return self.dice.choice([None, None, "", "a", "ab"])

    def _any_href(self):
        return f"t{self.dice.randrange(TARGETS)}{self.dice.choice(['', '#a', '#b'])}"

    def change(self):
        for target in self.dice.sample(sorted(self.anchors), 8):
            self.anchors[target] = self._any_anchors()
        for page in self.dice.sample(sorted(self.hrefs), 12):
            self.hrefs[page][self.dice.randrange(4)] = self._any_href()
        self.hrefs[self.dice.choice(sorted(self.hrefs))].append(FOOTER)

    def routes(self, hidden):
        routes = {"/": links(*self.hrefs)}
        for page, hrefs in self.hrefs.items():
            routes[f"/{page}"] = Reply(status=401) if page in hidden else cached(f"<h1>{page}</h1>{links(*hrefs)}")
        for target, anchors in self.anchors.items():
            if anchors is not None:
                routes[f"/{target}"] = f"<h1>{target}</h1>" + "".join(f"<p id={name}>" for name in anchors)
        return routes


def address(link):
    return link["url"].partition("#")[0]


def place(link):
    return link["page"], link["url"]


def problem(link):
    return link["url"] if link["reason"] == "missing-anchor" else address(link)


@pytest.mark.parametrize("seed", range(2))
def test_new_still_and_fixed_mean_what_they_say(serve, check, seed):
    site, server = Site(dice := random.Random(seed)), serve({})
    last_seen = {}  # This has each page's broken links, as of the last night that showed the page.
    worked = set()  # These places' targets have worked since then, though the page was hidden.
    seen_states = Counter()
    for night in range(NIGHTS):
        hidden = dice.sample(sorted(site.hrefs), 3 * (night % 2))
        server.routes = site.routes(hidden)
        checked = check(server.url, "--fail-on", "state:new", "--keep", 1, "--render", "never", "--retries", 0)
        broken, fixed = query(checked.out, "verdict:broken"), query(checked.out, "state:fixed")
        before = [link for held in last_seen.values() for link in held]
        for link in broken:
            held = [old for old in last_seen.get(link["page"], ()) if address(old) == address(link)]
            same = [old for old in held if old["url"] == link["url"] or problem(old) == problem(link)]
            if night and link["href"] == FOOTER:
                assert link["state"] == "still", link
            elif not same:
                assert link["state"] == "new", link
            elif not worked.intersection(map(place, same)):
                assert link["state"] == "still", link
        assert {address(link) for link in fixed} <= set(map(address, before))
        assert not {link["url"] for link in fixed} & {link["url"] for link in broken}
        # No problem vanishes without a word.
        waiting = [old for old in before if old["page"].removeprefix(server.url) in hidden or place(old) in worked]
        assert set(map(address, before)) <= set(map(address, broken + fixed + waiting))

        with OutputDir(checked.out).open() as run:
            tonight = run.info.trend[-1]
            assert (run.info.links, run.info.verdicts["broken"]) == (len(checked.links), len(broken))
        problems = Counter(state for _, state in {(problem(link), link["state"]) for link in broken})
        assert (tonight.new, tonight.broken) == (problems["new"], problems.total())
        assert (checked.status == 1) == bool(tonight.new)

        shown = {server.url + page for page in site.hrefs.keys() - hidden}
        last_seen |= {page: [link for link in broken if link["page"] == page] for page in shown}
        mended = set(map(address, fixed)) | {address(link) for link in broken if link["reason"] == "missing-anchor"}
        worked = {place(old) for old in before if old["page"] not in shown and address(old) in mended}
        seen_states.update(link["state"] for link in broken + fixed if night)
        site.change()
    assert seen_states.keys() == {"new", "still", "fixed"}
