"""The explorer's buttons and menus for each kind of row, and the query that each of them leads to."""

from enum import StrEnum
from typing import Any

from linkdiver.query import Order, Query
from linkdiver.query.editing import has_filter, with_filter_toggled, with_grouping
from linkdiver.query.fields import LINK_ROWS, MEASURES, PAGE_ROWS, RowKind
from linkdiver.query.vocabulary import vocabulary_of
from linkdiver.store.run import RunInfo

Measure = StrEnum("Measure", [*MEASURES])  # type: ignore[misc]
MOST_FIRST = {"depth": "Deepest", "broken": "Most broken links", "size": "Largest", "time": "Slowest"}
ORDERS = {
    LINK_ROWS: {order.value: order.label for order in Order},
    PAGE_ROWS: {
        **{Order.DOM.value: "Nearest to the start", Order.DOM_REVERSE.value: "Farthest from the start"},
        **{order.value: order.label for order in Order if order.by_url},
        **{key: MOST_FIRST.get(key, f"Most {key}") for key in MEASURES},
    },
}
# These map the key of each grouping to its label, and to what stands between its braces.
GROUPINGS = {
    LINK_ROWS: {
        "page": ("By page", "page"),
        "url": ("By address", "url sort:size-desc"),
        "host": ("By host", "host sort:size-desc"),
        "reason": ("By reason", "reason sort:size-desc"),
        "status_code": ("By status", "status_code"),
        "type": ("By type", "type sort:size-desc"),
    },
    PAGE_ROWS: {"depth": ("By depth", "depth"), "title": ("By title", "title sort:size-desc")},
}


def filters_for(kind: RowKind, info: RunInfo) -> dict[str, str]:
    """The label of each usual filter that can tell something about this run."""
    if kind is PAGE_ROWS:
        offered = [
            ("broken:>0", "With broken links", True),
            ("orphan:true", "Orphans", bool(info.sitemap or info.folder)),
            ("in_sitemap:false", "Not in the sitemap", info.sitemap),
            ("noindex:true", "Noindex", True),
            ("health:duplicate-title", "Same title", True),
            ("depth:>3", "Over 3 clicks deep", True),
        ]
    else:
        as_reported = " not:state:ignored" * bool(info.ignored)
        offered = [
            (f"verdict:broken{as_reported}", "Broken", True),
            (f"verdict:warning{as_reported}", "Warnings", True),
            (f"verdict:unverified{as_reported}", "Unverified", True),
            ("state:new", "New", bool(info.compared_with) and not info.is_dive),
            ("redirects:>0", "Redirected", True),
            ("internal:true", "Internal", True),
            ("internal:false", "External", True),
            ("type:image", "Images", True),
            ("visible:true", "Visible", info.is_dive),
        ]
    return {word: label for word, label, applies in offered if applies}


def controls(kind: RowKind, info: RunInfo) -> dict[str, Any]:
    """What explorer.html shows around the list."""
    filters, in_grouping, values = vocabulary_of(kind)
    return {
        "noun": kind.noun,
        "words": {"filters": [*filters.items()], "inGrouping": [*in_grouping.items()], "values": values},
        "filters": filters_for(kind, info),
        "groupings": GROUPINGS[kind],
        "orders": ORDERS[kind],
    }


def next_queries(query: Query, info: RunInfo) -> dict[str, Any]:
    """The state of the buttons and of the menu of groupings for this query, and where each choice leads."""
    text, kind, grouping = query.text, query.kind, query.grouping
    groupings = {key: with_grouping(text, inside) for key, (_, inside) in GROUPINGS[kind].items()}
    return {
        "pressed": [word for word in filters_for(kind, info) if has_filter(text, word)],
        "toggled": {word: with_filter_toggled(text, word) for word in filters_for(kind, info)},
        "grouping": "" if not grouping else None if grouping.pattern else grouping.field.key,
        "grouped": groupings | {"": with_grouping(text, "")},
    }
