"""Applies the `[[ignore]]` entries, and names those that no longer do anything."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cache
from itertools import product

from linkdiver.judging.memory import problem_url
from linkdiver.model.patterns import Patterns
from linkdiver.options.ignore import Ignore
from linkdiver.store.holding import pages_holding
from linkdiver.store.run import RunInfo
from linkdiver.store.split import split_by_page
from linkdiver.store.writer import Writer

CANDIDATES = "SELECT ref, url, reason FROM findings JOIN refs ON id = ref WHERE reason != 'ok' AND state IS NOT 'fixed'"

Rule = tuple[re.Pattern[str] | None, re.Pattern[str] | None]  # These are an ignore's `url` and `page`.


def apply_ignores(writer: Writer, info: RunInfo, ignores: Sequence[Ignore], today: date, whole: bool) -> None:
    """A run that is not `whole` cannot tell that one matches nothing."""
    info.ignored, info.stale_ignores = {}, []
    rules = {(ignore.url, ignore.page) for ignore in ignores if not ignore.expired(today)}
    covered = _cover(writer, rules) if rules else {}
    for ignore in ignores:
        name = f"The ignore for {ignore.subject} ({ignore.reason})"
        if ignore.expired(today):
            info.stale_ignores.append(f"{name} expired after {ignore.until}.")
        elif refs := covered.get((ignore.url, ignore.page)):
            writer.db.executemany("UPDATE findings SET state = 'ignored' WHERE ref = ?", zip(refs))
            why = f"{ignore.reason} (until {ignore.until})" if ignore.until else ignore.reason
            info.ignored.setdefault(why, []).extend(refs)
        elif whole and not ignore.is_shared:
            info.stale_ignores.append(f"{name} matches nothing.")


def _cover(writer: Writer, rules: set[Rule]) -> dict[Rule, list[int]]:
    """The refs that each rule covers. One that is covered on only some of its pages is split."""
    of_urls = Patterns(url for url, _ in rules if url)
    of_pages = Patterns(page for _, page in rules if page)
    # None stands for the regexp that a rule leaves out, which every link matches.
    by_url = {
        ref: {None, *(pattern for each in {url, problem_url(url, reason)} for pattern in of_urls.matching(each))}
        for ref, url, reason in writer.db.execute(CANDIDATES)
    }
    by_page = cache(lambda page: list(of_pages.matching(page)))
    with_a_page = {url for url, page in rules if page}
    holders = pages_holding(writer.db, [ref for ref, matches in by_url.items() if matches & with_a_page])
    covered, partly = defaultdict(list), {}
    for ref, matches in by_url.items():
        everywhere, pages = rules.intersection(product(matches, [None])), holders.get(ref, [])
        in_places = {page: here for page in pages if (here := rules.intersection(product(matches, by_page(page))))}
        if not everywhere and 0 < len(in_places) < len(pages):
            partly[ref] = list(in_places)
        for rule in everywhere.union(*in_places.values()):
            covered[rule].append(ref)
    split = split_by_page(writer, partly)
    return {rule: list(map(split.get, refs, refs)) for rule, refs in covered.items()}
