"""Finds the few rules that may be for a URL, however many there are."""

from collections import Counter
from collections.abc import Mapping, Sequence

from linkdiver.crawl.hosting.rule import ANY, Rule


def _keys(rule: Rule) -> list[str]:
    """What each URL that the rule is for must have: a beginning, whole segments, and query parameters."""
    beginning = rule.outline.partition(ANY)[0].removesuffix("/")
    segments = [f"/{segment}" for segment in rule.outline.split("/") if segment and ANY not in segment]
    pairs = [f"?{name}={literal}" for name, _, literal, is_wanted in rule.conditions if literal and is_wanted]
    return [*segments, *pairs, f"^{beginning}"]


class RuleIndex:
    """Files each rule under the key that it shares with the fewest others."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        keys = list(map(_keys, rules))
        counts = Counter(key for some in keys for key in some)
        self._numbers: dict[str, list[int]] = {}
        for number, some in enumerate(keys):
            self._numbers.setdefault(min(some, key=lambda key: (key == "^", counts[key])), []).append(number)
        self._lengths = {len(key) - 1 for key in self._numbers if key.startswith("^")}

    def candidates(self, path: str, facts: Mapping[str, str]) -> set[int]:
        """The places in the list of the rules that may match."""
        keys = [f"^{path[:length]}" for length in self._lengths]
        keys += [f"/{segment}" for segment in path.split("/")]
        keys += [f"?{name}={value}" for name, value in facts.items()]
        return {number for key in keys for number in self._numbers.get(key, ())}
