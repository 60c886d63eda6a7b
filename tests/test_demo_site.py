"""The bundled site, which a first run checks."""

import pytest

from tests.command import ROOT, check

BASE = "https://site.invalid/"
# Each planted fault: the first file that holds it, its verdict and reason, and the suggested URL.
FAULTS = {
    "jobs.html": ("index.html", "broken not-found", None),
    "recipes/sourdogh.html": ("recipes/starter.html", "broken not-found", BASE + "recipes/sourdough.html"),
    "img/Rye.svg": ("recipes/rye.html", "broken not-found", BASE + "img/rye.svg"),
    "visit.html#opening-hour": ("index.html", "broken missing-anchor", BASE + "visit.html#opening-hours"),
    "recipes/cardamom-buns.html#how-to-knot": ("recipes/cardamom-buns.html", "broken missing-anchor", None),
    "www.tidemill.example.com/flour": ("about.html", "broken not-found", "https://www.tidemill.example.com/flour"),
    "https://[map-link-goes-here]/": ("visit.html", "broken invalid-url", None),
    "img/flour-dust.png": ("css/site.css", "broken not-found", None),
    "img/sourdough-wide.avif": ("recipes/sourdough.html", "broken not-found", None),
    "js/open-now.js": ("menu.html", "broken not-found", None),
    "files/allergens.pdf": ("menu.html", "broken not-found", None),
    "files/": ("journal/index.html", "broken not-found", None),
    "order.html": ("menu.html", "warning not-found", None),
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return check(ROOT / "examples" / "site", "--no-external", out=tmp_path_factory.mktemp("demo"))


def test_the_check_finds_each_planted_fault_and_no_other(demo):
    found = {}
    for link in demo.links:
        if link["verdict"] not in ("ok", "skipped"):
            fault = link["file"], f"{link['verdict']} {link['reason']}", link["suggestion"]
            found.setdefault(link["url"].removeprefix(BASE), fault)
    assert found == FAULTS
    assert demo.status == 1


def test_no_link_needs_the_network(demo):
    assert {link["reason"] for link in demo.links if link["verdict"] == "skipped"} == {"scheme"}


def test_one_link_has_moved_and_one_page_is_an_orphan(demo):
    assert [link["href"] for link in demo.links if link["reason"] == "moved"] == ["../recipes"]
    assert [page for page, depth in demo.pages.items() if depth is None] == [BASE + "winter-specials.html"]
