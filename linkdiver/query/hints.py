"""What a query was probably meant to ask, and why its answer may mislead."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from linkdiver.model import LinkType, Reason, State, Verdict
from linkdiver.query.addresses import address_filter, is_address
from linkdiver.query.editing import split, with_word_replaced
from linkdiver.query.fields import LINK_ROWS, PAGE_ROWS, RowKind
from linkdiver.query.parser import Query, parse
from linkdiver.query.results import PageResults, Results, Rows
from linkdiver.query.tokens import MAX_LENGTH, Token
from linkdiver.store.run import Run, RunInfo

# A bare word is looked for in URLs. These are the filters that people mean by one. Of two, the later one wins.
MEANT = {
    LINK_ROWS: {
        **{word.value: f"reason:{word}" for word in Reason},
        **{word.value: f"type:{word}" for word in LinkType},
        **{word.value: f"state:{word}" for word in State},
        **{word.value: f"verdict:{word}" for word in Verdict},
        **dict.fromkeys(("dead", "error"), "verdict:broken"),
        **{"redirect": "redirects:>0", "hidden": "visible:false"},
        **{"internal": "internal:true", "external": "internal:false"},
    },
    PAGE_ROWS: {"broken": "broken:>0", "orphan": "orphan:true", "noindex": "noindex:true"},
}
STATUS = re.compile("[1-5]([0-9]{2}|xx)")
# No address that was copied has these, and a browser would resolve them to another one.
DOTS = re.compile(r"^[^?#]*/\.\.?(/|$)")
HOST_AND_PATH = re.compile(r"[\w-]+((\.[\w-]+)+(:[0-9]+)?|:[0-9]+)/")
ONLY_IN_QUERIES = re.compile(r"[][()|*^$\\{]|\s[\w-]+:")
FROM_REPLIES = ("status_code", "status_ok", "content_type", "final_url", "redirects", "verdict", "reason", "state")
NOT_FETCHED = "No link has been fetched yet, so none has a status or a verdict."


class Hint(NamedTuple):
    sentence: str
    query: str | None = None  # It is offered after the sentence.


def needs_fetching(query: Query, info: RunInfo) -> bool:
    """Whether the query asks for what a dive does not know before its links are requested."""
    return not info.is_fetched and query.names(*FROM_REPLIES, "health")


def _addresses_for(text: str, may_be_path: bool) -> list[str]:
    """
    >>> _addresses_for("a.test:81/b", False), _addresses_for("c++/intro", True), _addresses_for("old", False)
    (['https://a.test:81/b', 'http://a.test:81/b'], ['/c++/intro'], [])
    """
    if HOST_AND_PATH.match(text):
        return [f"/{text}"] * may_be_path + [f"https://{text}", f"http://{text}"]
    return [text] if is_address(text) else [f"/{text}"] * bool(text and may_be_path)


def _known_filter(text: str, run: Run, kind: RowKind, may_be_path: bool = False) -> str | None:
    """The filter for this text, if it is the address of one of the run's pages, or one that it links to.

    A repository's files are shown by their paths from its root, so there a first slash may always be left out.
    """
    if Token(text, 1).modifier in (*kind.by_modifier, "not", "approx") or text.endswith(":") or DOTS.match(text):
        return None
    kinds: list[type[Rows[Any]]] = [PageResults, Results] if kind is LINK_ROWS else [PageResults]
    for exactly in map(address_filter, _addresses_for(text, may_be_path or run.info.is_of_sources)):
        fits = len(exactly) <= MAX_LENGTH - len(" { page }")
        if fits and any(rows(run, parse(exactly, rows.kind)).count for rows in kinds):
            return exactly
    return None


def read_pasted(text: str, run: Run, kind: RowKind) -> tuple[str, list[Hint]]:
    """The query that a search box means. An address that the run knows asks for exactly that; the rest is a query."""
    pasted, by_page = text.strip(), " { page }" * (kind is LINK_ROWS)
    is_plain = not ONLY_IN_QUERIES.search(pasted)
    if exactly := _known_filter(pasted, run, kind):
        could_be_regexp = is_plain and not re.search(r'[\s"?+#]', pasted)
        offer = Hint("This is for exactly that address. For every URL that contains it, ask", f"regexp:{pasted}")
        return exactly + by_page, [offer] * could_be_regexp
    if "#" in pasted and is_plain and (exactly := _known_filter(pasted.partition("#")[0], run, kind)):
        return text, [Hint(f"No {kind.noun} has exactly that fragment. Without it, ask", exactly + by_page)]
    if is_plain and re.match(r"(https?:/)?/.", pasted):
        return text, [Hint(f"No {kind.noun} has exactly that address, so it was read as a regexp.")]
    return text, []


def hints_for(results: Rows[Any]) -> Iterator[Hint]:
    """For each bare word that names a filter's value or an address."""
    text, kind = results.query.text, results.kind
    for token in split(text)[0]:
        word = token.source.lower()
        meant = MEANT[kind].get(word) or MEANT[kind].get(word.removesuffix("s"))
        if kind is LINK_ROWS and STATUS.fullmatch(word):
            meant = f"status_code:{word}"
        if not meant and not results.count:
            meant = _known_filter(token.value, results.run, kind, may_be_path=True)
        # Many a site has /news or /images, but a few URLs with "broken" in them would pass for the broken links.
        if meant and (not results.count or meant.startswith(("verdict:", "status_code:"))):
            sentence = f"A bare '{token.value}' is a regexp for URLs. You may mean"
            yield Hint(sentence, with_word_replaced(text, token, meant))
