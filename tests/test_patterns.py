"""Many regexps at once give what plain searches give."""

import re

from hypothesis import given
from hypothesis import strategies as st

from linkdiver.model.patterns import FEW, Patterns
from linkdiver.model.urls import Rewrites

WORDS = st.sampled_from(["a", "B", "k", "s", "/docs/", "/Docs/old", "7", "é", "\u017f", "\u212a", "\0", " "])
PIECES = WORDS | st.sampled_from([".", r"\d", "[.]", "[ab]", "[^a]", r"\b", "^", "$", "(?<=a)", "(?<!/docs/)"])
FORMS = ["{}{}", "{}{}", "{}|{}", "({}|{})", "({})?{}", "(?:{})*{}", "({})+{}", "(?i:{}){}", "(?!{}){}", "(?={}){}"]
BODIES = st.recursive(
    PIECES, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
).filter(lambda body: len(body) < 200)
REGEXPS = st.builds(re.compile, BODIES, st.sampled_from([0, re.IGNORECASE, re.VERBOSE]))
MANY = [re.compile(f"/section-{number}/") for number in range(FEW + 1)]


@given(st.lists(REGEXPS, min_size=5, max_size=20, unique=True), st.lists(st.lists(WORDS, max_size=5).map("".join)))
def test_it_agrees_with_plain_search(regexps, texts):
    patterns = Patterns(given := regexps + MANY)
    for text in [*texts, *map(str.upper, texts), "/section-7/"]:
        assert list(patterns.matching(text)) == [each for each in given if each.search(text)]


def test_a_regexp_with_very_many_alternatives_still_matches():
    regexps = [re.compile("(ab|cd)" * 20), re.compile("|".join(f"{number}x" for number in range(500)))]
    assert list(Patterns(regexps + MANY).matching("abcd" * 10 + "499x")) == regexps


def test_the_first_of_many_remaps_that_matches_wins():
    rules = [(pattern, f"/{place}/") for place, pattern in enumerate([*MANY, MANY[7], re.compile("section")])]
    assert Rewrites(remaps=tuple(rules)).target("https://a.test/section-7/x") == "https://a.test/7/x"
