import pytest

from linkdiver.model import Element, PlacedLink
from linkdiver.model.sought_link import SoughtLink


def page(*texts):
    return [PlacedLink("/", "/", Element("a", "href"), line, text) for line, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("before", "place", "now", "found"),
    [("aa", 1, "aa", 1), ("ab", 1, "cab", 2), ("ab", 0, "b", None), ("ab", 1, "ac", 1), ("aa", 1, "a", None)],
)
def test_a_link_is_found_again_or_not_at_all(before, place, now, found):
    link = SoughtLink(page(*before), place).among(page(*now))
    assert (link and link.line) == found
